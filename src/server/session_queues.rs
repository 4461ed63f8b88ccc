//! Runs each session's requests in the order sent, so that a slow one holds up no other session.
//!
//! A session has a queue, and a worker thread that empties it, only while it has requests outstanding.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use tokio::runtime::Handle;

use super::message::Call;
use super::outbox::Outbox;
use super::response::Response;
use crate::engine::Engine;
use crate::rpc::{Handler, Scheduling};

/// Past this, the connection stops reading until the queues have shrunk.
const MAX_QUEUED_BYTES: usize = 32 << 20;
/// What a queued request costs besides its params.
const REQUEST_OVERHEAD_BYTES: usize = 512;

/// A call, with the handler that will answer it.
pub(super) struct Request {
    pub call: Call,
    pub handler: Arc<Handler>,
}

impl Request {
    fn bytes(&self) -> usize {
        REQUEST_OVERHEAD_BYTES + self.call.params().map_or(0, str::len)
    }
}

/// The outstanding requests of every session.
pub(super) struct SessionQueues {
    state: Mutex<State>,
    shrunk: Condvar,
    engine: Arc<Engine>,
    outbox: Arc<Outbox>,
    runtime: Handle,
}

#[derive(Default)]
struct State {
    queues: HashMap<String, Queue>,
    /// The size of the requests that wait in all the queues.
    bytes: usize,
    workers_started: u64,
}

/// One session's outstanding requests.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<Request>,
    /// The number of the worker that serves this queue. A cancellation gives it to a new one.
    worker: u64,
    /// The id of the running request, while it can still be cancelled.
    cancellable: Option<Value>,
}

impl SessionQueues {
    pub fn new(engine: Arc<Engine>, outbox: Arc<Outbox>, runtime: Handle) -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), shrunk: Condvar::new(), engine, outbox, runtime })
    }

    /// Queues `request`, or answers it on this thread if it is inline and nothing is ahead of it.
    pub fn submit(self: &Arc<Self>, session: String, request: Request) {
        let mut state = self.state.lock();
        self.shrunk.wait_while(&mut state, |state| state.bytes > MAX_QUEUED_BYTES);
        let is_idle = !state.queues.contains_key(&session);
        if is_idle && request.handler.scheduling == Scheduling::Inline {
            drop(state);
            if let Some(response) = self.answer(request) {
                self.outbox.send(&response);
            }
            return;
        }
        state.bytes += request.bytes();
        state.queues.entry(session.clone()).or_default().waiting.push_back(request);
        if is_idle {
            self.start_worker(&mut state, session);
        }
    }

    /// Cancels a request that is waiting, or a background read that is running. Any other is left alone.
    pub fn cancel(self: &Arc<Self>, id: &Value) {
        let mut state = self.state.lock();
        let withdrawn = state.queues.values_mut().find_map(|queue| {
            let position = queue.waiting.iter().position(|request| request.call.id.as_ref() == Some(id))?;
            queue.waiting.remove(position)
        });
        if let Some(request) = withdrawn {
            state.bytes -= request.bytes();
            return self.outbox.send(&Response::cancelled(id.clone()));
        }
        let running = state.queues.iter_mut().find(|(_, queue)| queue.cancellable.as_ref() == Some(id));
        if let Some((session, queue)) = running {
            queue.cancellable = None;
            let session = session.clone();
            self.outbox.send(&Response::cancelled(id.clone()));
            // The old worker finishes the read unheard, and the session does not wait for it.
            self.start_worker(&mut state, session);
        }
    }

    pub fn wait_until_idle(&self) {
        self.shrunk.wait_while(&mut self.state.lock(), |state| !state.queues.is_empty());
    }

    fn start_worker(self: &Arc<Self>, state: &mut State, session: String) {
        state.workers_started += 1;
        let worker = state.workers_started;
        state.queues.entry(session.clone()).or_default().worker = worker;
        let queues = self.clone();
        self.runtime.spawn_blocking(move || queues.work(&session, worker));
    }

    fn work(&self, session: &str, worker: u64) {
        while let Some(request) = self.next_request(session) {
            self.outbox.wait_for_room();
            let response = self.answer(request);
            match self.state.lock().queues.get_mut(session) {
                Some(queue) if queue.worker == worker => queue.cancellable = None,
                _ => return,
            }
            if let Some(response) = response {
                self.outbox.send(&response);
            }
        }
    }

    /// Takes the session's next request, or removes its queue if it has none.
    fn next_request(&self, session: &str) -> Option<Request> {
        let mut state = self.state.lock();
        self.shrunk.notify_all();
        let queue = state.queues.get_mut(session)?;
        let Some(request) = queue.waiting.pop_front() else {
            state.queues.remove(session);
            return None;
        };
        if request.handler.scheduling == Scheduling::Background {
            queue.cancellable.clone_from(&request.call.id);
        }
        state.bytes -= request.bytes();
        Some(request)
    }

    /// Runs the handler. A notification gets no response.
    fn answer(&self, Request { call, handler }: Request) -> Option<Response> {
        let outcome = catch_unwind(AssertUnwindSafe(|| handler.call(&self.engine, call.params())));
        Some(match outcome {
            Ok(outcome) => Response::new(call.id?, outcome),
            Err(_) => Response::panicked(call.id?, &call.method),
        })
    }
}

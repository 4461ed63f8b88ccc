//! Runs each session's requests in the order sent, so that a slow one holds up no other session.
//!
//! This is the only place that orders requests. A queue, and the worker thread that empties it, exist
//! only while there is work in it.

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
use crate::rpc::{AcceptedWrite, Handler, Scheduling};

/// Past this, the connection stops reading until the queues have shrunk.
const MAX_QUEUED_BYTES: usize = 32 << 20;
/// What a queued job costs besides its params.
const JOB_OVERHEAD_BYTES: usize = 512;

/// A call, with the handler that will answer it.
pub(super) struct Request {
    pub call: Call,
    pub handler: Arc<Handler>,
}

/// What waits in a queue.
enum Job {
    Request(Request),
    AcceptedWrite(AcceptedWrite),
}

impl Job {
    fn call(&self) -> Option<&Call> {
        match self {
            Self::Request(request) => Some(&request.call),
            Self::AcceptedWrite(_) => None,
        }
    }

    fn bytes(&self) -> usize {
        JOB_OVERHEAD_BYTES + self.call().and_then(Call::params).map_or(0, str::len)
    }
}

/// Every request enters its session's main queue. Some work then moves to a side queue, where it holds
/// up only the session's later writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum QueueKind {
    Main,
    DetachedReads,
    AcceptedWrites,
}

/// A session's id, and which of its queues is meant.
type QueueKey = (String, QueueKind);

/// The outstanding work of every session.
pub(super) struct SessionQueues {
    state: Mutex<State>,
    shrunk: Condvar,
    engine: Arc<Engine>,
    outbox: Arc<Outbox>,
    runtime: Handle,
}

#[derive(Default)]
struct State {
    queues: HashMap<QueueKey, Queue>,
    /// The size of the jobs that wait in all the queues.
    bytes: usize,
    workers_started: u64,
}

/// Jobs that run one after another.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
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
        let (mut state, key) = (self.state.lock(), (session, QueueKind::Main));
        self.shrunk.wait_while(&mut state, |state| state.bytes > MAX_QUEUED_BYTES);
        if request.handler.scheduling != Scheduling::Inline || state.queues.contains_key(&key) {
            return self.push(&mut state, key, Job::Request(request));
        }
        drop(state);
        if let Some(response) = self.answer(&key.0, request) {
            self.outbox.respond(response);
        }
    }

    /// Cancels a request that is waiting, or a read that is running. Any other is left alone.
    pub fn cancel(self: &Arc<Self>, id: &Value) {
        let mut state = self.state.lock();
        let has_id = |job: &Job| job.call().is_some_and(|call| call.id.as_ref() == Some(id));
        let withdraw = |queue: &mut Queue| queue.waiting.remove(queue.waiting.iter().position(has_id)?);
        if let Some(job) = state.queues.values_mut().find_map(withdraw) {
            state.bytes -= job.bytes();
            self.shrunk.notify_all();
            return self.outbox.respond(Response::cancelled(id.clone()));
        }
        let running = state.queues.iter_mut().find(|(_, queue)| queue.cancellable.as_ref() == Some(id));
        if let Some((key, queue)) = running {
            queue.cancellable = None;
            let key = key.clone();
            self.outbox.respond(Response::cancelled(id.clone()));
            // The old worker finishes the read unheard, and the session does not wait for it.
            self.start_worker(&mut state, key);
        }
    }

    pub fn wait_until_idle(&self) {
        self.shrunk.wait_while(&mut self.state.lock(), |state| !state.queues.is_empty());
    }

    fn push(self: &Arc<Self>, state: &mut State, key: QueueKey, job: Job) {
        let is_new = !state.queues.contains_key(&key);
        state.bytes += job.bytes();
        state.queues.entry(key.clone()).or_default().waiting.push_back(job);
        if is_new {
            self.start_worker(state, key);
        }
    }

    fn start_worker(self: &Arc<Self>, state: &mut State, key: QueueKey) {
        state.workers_started += 1;
        let worker = state.workers_started;
        state.queues.entry(key.clone()).or_default().worker = worker;
        let queues = self.clone();
        self.runtime.spawn_blocking(move || queues.work(&key, worker));
    }

    fn work(self: &Arc<Self>, key: &QueueKey, worker: u64) {
        while let Some(job) = self.next_job(key) {
            let request = match job {
                Job::Request(request) => request,
                Job::AcceptedWrite(write) => {
                    write(&self.engine);
                    continue;
                }
            };
            self.outbox.wait_for_room();
            let response = self.answer(&key.0, request);
            match self.state.lock().queues.get_mut(key) {
                Some(queue) if queue.worker == worker => queue.cancellable = None,
                _ => return,
            }
            if let Some(response) = response {
                self.outbox.respond(response);
            }
        }
    }

    /// Takes the next job once its turn has come, or removes the queue if it is empty.
    fn next_job(self: &Arc<Self>, key: &QueueKey) -> Option<Job> {
        let side_queue = |kind| (key.0.clone(), kind);
        let mut state = self.state.lock();
        loop {
            let has_side_work = [QueueKind::DetachedReads, QueueKind::AcceptedWrites]
                .into_iter()
                .any(|kind| state.queues.contains_key(&side_queue(kind)));
            let queue = state.queues.get_mut(key)?;
            let scheduling = match queue.waiting.front() {
                Some(Job::Request(request)) => Some(request.handler.scheduling),
                Some(Job::AcceptedWrite(_)) | None => None,
            };
            if scheduling == Some(Scheduling::Write) && has_side_work {
                self.shrunk.wait(&mut state);
                continue;
            }
            self.shrunk.notify_all();
            let Some(job) = queue.waiting.pop_front() else {
                state.queues.remove(key);
                return None;
            };
            let moves_aside = scheduling == Some(Scheduling::Detached) && key.1 == QueueKind::Main;
            if !moves_aside && matches!(scheduling, Some(Scheduling::Background | Scheduling::Detached)) {
                queue.cancellable = job.call().and_then(|call| call.id.clone());
            }
            state.bytes -= job.bytes();
            if !moves_aside {
                return Some(job);
            }
            self.push(&mut state, side_queue(QueueKind::DetachedReads), job);
        }
    }

    /// Runs the handler, and queues the write that it has accepted. A notification gets no response.
    fn answer(self: &Arc<Self>, session: &str, Request { call, handler }: Request) -> Option<Response> {
        let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| handler.call(&self.engine, call.params()))) else {
            return Some(Response::panicked(call.id?, &call.method));
        };
        let result = outcome.map(|answer| {
            if let Some(write) = answer.accepted_write {
                let key = (session.to_owned(), QueueKind::AcceptedWrites);
                self.push(&mut self.state.lock(), key, Job::AcceptedWrite(write));
            }
            answer.result
        });
        Some(Response::new(call.id?, result))
    }
}

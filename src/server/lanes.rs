//! One queue for each session that is waiting on a write, so that it holds up nobody else.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use tokio::runtime::Handle;

use super::message::Call;

/// Past this, the connection stops reading until the lanes move.
const MAX_QUEUED_BYTES: usize = 32 << 20;
/// What a queued call costs besides its params.
const CALL_OVERHEAD: usize = 512;

#[derive(Default)]
struct Queues {
    /// A session has an entry for as long as a call of its is queued or running.
    by_session: HashMap<String, VecDeque<Call>>,
    bytes: usize,
}

pub(super) struct Lanes {
    queues: Mutex<Queues>,
    moved: Condvar,
    runtime: Handle,
    answer: Box<dyn Fn(Call) + Send + Sync>,
}

fn weight(call: &Call) -> usize {
    CALL_OVERHEAD + call.params().map_or(0, str::len)
}

impl Lanes {
    pub fn new(runtime: Handle, answer: impl Fn(Call) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { queues: Mutex::default(), moved: Condvar::new(), runtime, answer: Box::new(answer) })
    }

    /// Answers `call` at once, unless it `writes` or its session has earlier calls outstanding.
    pub fn submit(self: &Arc<Self>, call: Call, writes: bool, session_of: impl FnOnce(&Call) -> String) {
        let mut queues = self.queues.lock();
        self.moved.wait_while(&mut queues, |queues| queues.bytes > MAX_QUEUED_BYTES);
        let session = (writes || !queues.by_session.is_empty()).then(|| session_of(&call));
        let Some(session) = session.filter(|session| writes || queues.by_session.contains_key(session))
        else {
            drop(queues);
            return (self.answer)(call);
        };
        queues.bytes += weight(&call);
        match queues.by_session.entry(session.clone()) {
            Entry::Occupied(lane) => lane.into_mut().push_back(call),
            Entry::Vacant(lane) => {
                lane.insert([call].into());
                let lanes = self.clone();
                self.runtime.spawn_blocking(move || lanes.drain(&session));
            }
        }
    }

    /// Withdraws a request that has not started. One that has will be answered as usual.
    pub fn withdraw(&self, id: &Value) -> bool {
        let mut queues = self.queues.lock();
        let withdrawn = queues.by_session.values_mut().find_map(|lane| {
            lane.iter()
                .position(|call| call.id.as_ref() == Some(id))
                .and_then(|position| lane.remove(position))
        });
        withdrawn.inspect(|call| queues.bytes -= weight(call)).is_some()
    }

    pub fn wait_until_idle(&self) {
        self.moved.wait_while(&mut self.queues.lock(), |queues| !queues.by_session.is_empty());
    }

    fn drain(&self, session: &str) {
        while let Some(call) = self.next(session) {
            (self.answer)(call);
        }
    }

    fn next(&self, session: &str) -> Option<Call> {
        let mut queues = self.queues.lock();
        let call = queues.by_session.get_mut(session)?.pop_front();
        match &call {
            Some(call) => queues.bytes -= weight(call),
            None => drop(queues.by_session.remove(session)),
        }
        self.moved.notify_all();
        call
    }
}

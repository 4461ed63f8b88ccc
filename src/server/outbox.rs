//! The queue of outgoing messages, and the thread that writes them.
//!
//! Sending never waits, so it is safe under any lock. The queue stays bounded in two ways: whoever
//! is about to start work first calls [`Outbox::wait_for_room`], and while the queue is full each
//! session's `catalog/changed` notifications are merged into one.

use std::collections::{HashSet, VecDeque};
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use serde_json::json;

use super::framing;
use super::response::Response;
use crate::protocol::{CATALOG_CHANGED, CatalogChanged};
use crate::rpc::EncodedResult;

/// The queue is full when it holds more than this.
const MAX_QUEUED_BYTES: usize = 8 << 20;
/// At exit, a client that reads no message for this long is given up on.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);
/// A message up to this size is written with its header in one call, so that the client wakes once.
const WRITE_BUFFER_BYTES: usize = 64 << 10;

/// The messages that the client has yet to read.
#[derive(Default)]
pub(super) struct Outbox {
    queue: Mutex<Queue>,
    filled: Condvar,
    drained: Condvar,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<EncodedResult>,
    /// The size of `messages` and of the message that is being written.
    bytes: usize,
    /// The changes that came while the queue was full, at most one for each session.
    held_changes: Vec<CatalogChanged>,
}

impl Outbox {
    /// Starts the writer, which ends the process when the client has gone.
    pub fn start(output: File) -> Arc<Self> {
        let outbox = Arc::new(Self::default());
        let writer = outbox.clone();
        std::thread::spawn(move || {
            let Err(error) = writer.write_to(output);
            tracing::info!("the client is gone: {error}");
            std::process::exit(1);
        });
        outbox
    }

    pub fn send(&self, message: &impl Serialize) {
        self.push(EncodedResult::of(message));
    }

    pub fn respond(&self, response: Response) {
        self.push(response.encode());
    }

    fn push(&self, message: EncodedResult) {
        let mut queue = self.queue.lock();
        // A change is always announced before a reply that shows it.
        queue.release_changes();
        queue.push(message);
        self.filled.notify_one();
    }

    /// Sends `catalog/changed`, or holds it back if the client is not reading.
    pub fn announce(&self, change: &CatalogChanged) {
        let mut queue = self.queue.lock();
        match queue.held_changes.iter_mut().find(|held| held.session == change.session) {
            Some(held) => *held = merge_changes(held, change),
            None => queue.held_changes.push(change.clone()),
        }
        if !queue.is_full() {
            queue.release_changes();
            self.filled.notify_one();
        }
    }

    /// Waits while the queue is full, so that a client that stops reading stops being served.
    pub fn wait_for_room(&self) {
        self.drained.wait_while(&mut self.queue.lock(), |queue| queue.is_full());
    }

    /// Waits until everything is written, unless the client has stopped reading.
    pub fn flush(&self) {
        let mut queue = self.queue.lock();
        while queue.bytes > 0 && !self.drained.wait_for(&mut queue, FLUSH_TIMEOUT).timed_out() {}
    }

    fn write_to(&self, output: File) -> io::Result<Infallible> {
        let mut output = BufWriter::with_capacity(WRITE_BUFFER_BYTES, output);
        loop {
            let message = self.next_message();
            let length = message.len();
            output.write_all(framing::header(length).as_bytes())?;
            message.pieces.into_iter().try_for_each(|piece| output.write_all(&piece))?;
            output.flush()?;

            let mut queue = self.queue.lock();
            queue.bytes -= length;
            if !queue.is_full() {
                queue.release_changes();
            }
            self.drained.notify_all();
        }
    }

    fn next_message(&self) -> EncodedResult {
        let mut queue = self.queue.lock();
        loop {
            match queue.messages.pop_front() {
                Some(message) => return message,
                None => self.filled.wait(&mut queue),
            }
        }
    }
}

impl Queue {
    fn is_full(&self) -> bool {
        self.bytes > MAX_QUEUED_BYTES
    }

    fn push(&mut self, message: EncodedResult) {
        self.bytes += message.len();
        self.messages.push_back(message);
    }

    fn release_changes(&mut self) {
        for change in mem::take(&mut self.held_changes) {
            let notification = json!({"jsonrpc": "2.0", "method": CATALOG_CHANGED, "params": change});
            self.push(EncodedResult::of(&notification));
        }
    }
}

/// One notification that stands for two. It tells the client to list again, and loses no revocation.
fn merge_changes(earlier: &CatalogChanged, later: &CatalogChanged) -> CatalogChanged {
    let mut merged = later.clone();
    merged.truncated = Some(true);
    merged.causes.extend(earlier.causes.iter().filter(|cause| !later.causes.contains(cause)));
    let revoked_again: HashSet<_> = later.revoked.iter().collect();
    merged.revoked.extend(earlier.revoked.iter().filter(|id| !revoked_again.contains(id)).cloned());
    let is_decided_later = |id: &&String| revoked_again.contains(id) || later.restored.contains(id);
    merged.restored.extend(earlier.restored.iter().filter(|id| !is_decided_later(id)).cloned());
    merged
}

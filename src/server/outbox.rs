//! The writer, behind a queue that is bounded in bytes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use serde_json::Value;

use super::{framing, platform};
use crate::rpc::Reply;

/// Past this, senders wait: a client that stops reading stops being served.
const MAX_QUEUED_BYTES: usize = 8 << 20;
/// Up to this size a reply is copied behind its header, so that the client wakes once.
const SMALL_REPLY_BYTES: usize = 32 << 10;
const FLUSH_PATIENCE: Duration = Duration::from_secs(5);

struct Frame {
    head: String,
    tail: Option<Reply>,
}

impl Frame {
    fn len(&self) -> usize {
        self.head.len() + self.tail.as_ref().map_or(0, length)
    }
}

fn length(reply: &Reply) -> usize {
    reply.pieces().map(str::len).sum()
}

#[derive(Default)]
struct Queue {
    frames: VecDeque<Frame>,
    /// Includes the frame that is being written.
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Outbox {
    queue: Mutex<Queue>,
    filled: Condvar,
    drained: Condvar,
}

impl Outbox {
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

    pub fn reply(&self, id: &Value, reply: Reply) {
        let opening = format!(r#"{{"jsonrpc":"2.0","id":{id},"#);
        let mut head = framing::header(opening.len() + length(&reply)) + &opening;
        let is_small = length(&reply) <= SMALL_REPLY_BYTES;
        if is_small {
            head.extend(reply.pieces());
        }
        self.push(Frame { head, tail: (!is_small).then_some(reply) });
    }

    pub fn send(&self, message: &impl Serialize) {
        let json = serde_json::to_string(message).expect("messages have only string keys");
        self.push(Frame { head: framing::header(json.len()) + &json, tail: None });
    }

    /// Waits until everything is written, unless the client has stopped reading.
    pub fn flush(&self) {
        let mut queue = self.queue.lock();
        while queue.bytes > 0 && !self.drained.wait_for(&mut queue, FLUSH_PATIENCE).timed_out() {}
    }

    fn push(&self, frame: Frame) {
        let mut queue = self.queue.lock();
        self.drained.wait_while(&mut queue, |queue| queue.bytes > MAX_QUEUED_BYTES);
        queue.bytes += frame.len();
        queue.frames.push_back(frame);
        drop(queue);
        self.filled.notify_one();
    }

    fn write_to(&self, mut output: File) -> io::Result<std::convert::Infallible> {
        loop {
            let mut queue = self.queue.lock();
            let Some(frame) = queue.frames.pop_front() else {
                self.filled.wait(&mut queue);
                continue;
            };
            drop(queue);
            output.write_all(frame.head.as_bytes())?;
            if let Some(reply) = &frame.tail {
                platform::widen_pipe(&output);
                reply.pieces().try_for_each(|piece| output.write_all(piece.as_bytes()))?;
            }
            self.queue.lock().bytes -= frame.len();
            self.drained.notify_all();
        }
    }
}

//! A JSON-RPC child process. A message's time is taken at its last byte, before it is decoded.

use std::collections::VecDeque;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::framing;

#[derive(Clone, Copy)]
pub enum Framing {
    Headers,
    Lines,
}

pub struct Peer {
    pub spawned: Instant,
    /// When the latest message was whole.
    pub arrived: Instant,
    process: Child,
    output: BufReader<ChildStdout>,
    framing: Framing,
    notifications: VecDeque<Value>,
    last_id: u64,
}

impl Peer {
    pub fn spawn(mut command: Command, framing: Framing) -> Self {
        let spawned = Instant::now();
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::with_capacity(1 << 16, process.stdout.take().unwrap());
        Self {
            spawned,
            arrived: spawned,
            process,
            output,
            framing,
            notifications: VecDeque::new(),
            last_id: 0,
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request without waiting. Returns its id, and when its first byte was sent.
    pub fn request(&mut self, method: &str, params: Value) -> (u64, Instant) {
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        (self.last_id, self.send(&request))
    }

    /// The next response, which must be no error.
    pub fn response(&mut self) -> Value {
        loop {
            let message = self.receive();
            if message.get("method").is_none() {
                assert!(message.get("error").is_none(), "{message}");
                return message;
            }
            self.notifications.push_back(message);
        }
    }

    /// The result, and the time from the first byte sent to the last received.
    pub fn timed(&mut self, method: &str, params: Value) -> (Duration, Value) {
        let (_, sent) = self.request(method, params);
        let result = self.response()["result"].take();
        (self.arrived - sent, result)
    }

    pub fn time(&mut self, method: &str, params: Value) -> Duration {
        self.timed(method, params).0
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.timed(method, params).1
    }

    /// The params of the next notification of this method. Those before it are dropped.
    pub fn wait_for(&mut self, method: &str) -> Value {
        loop {
            let mut message = self.notifications.pop_front().unwrap_or_else(|| self.receive());
            if message["method"] == method {
                return message["params"].take();
            }
        }
    }

    pub fn forget_notifications(&mut self) {
        self.notifications.clear();
    }

    /// `VmHWM` is the peak, `VmRSS` the present.
    pub fn megabytes(&self, field: &str) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        Some(status.split_once(field)?.1.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
    }

    /// The processor time of the threads that are alive.
    pub fn processor_time(&self) -> Option<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).ok()?.flatten();
        let nanoseconds = |thread: fs::DirEntry| -> Option<u64> {
            fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
        };
        threads.map(nanoseconds).sum::<Option<u64>>().map(Duration::from_nanos)
    }

    fn send(&mut self, message: &Value) -> Instant {
        let json = message.to_string();
        let frame = match self.framing {
            Framing::Headers => framing::header(json.len()) + &json,
            Framing::Lines => json + "\n",
        };
        let started = Instant::now();
        self.process.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
        started
    }

    fn receive(&mut self) -> Value {
        let mut body = Vec::new();
        match self.framing {
            Framing::Headers => body = framing::read_frame(&mut self.output, usize::MAX).unwrap().unwrap(),
            Framing::Lines => assert!(self.output.read_until(b'\n', &mut body).unwrap() > 0),
        }
        self.arrived = Instant::now();
        serde_json::from_slice(&body).unwrap()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
pub fn count(array: &Value) -> usize {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}")).len()
}

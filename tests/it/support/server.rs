//! A client that speaks plain JSON to `skillcar serve`, so that tests see the wire.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::world::PATIENCE;
use super::{column, framing};

pub struct Server {
    pub process: Child,
    /// The result of `initialize`.
    pub greeting: Value,
    incoming: Receiver<Value>,
    /// Received, but not yet asked for.
    unread: VecDeque<Value>,
    last_id: i64,
}

impl Server {
    /// Not yet initialized.
    pub fn spawn(mut command: Command) -> Self {
        let mut process = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(body)) = framing::read_frame(&mut output, usize::MAX) {
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        Self { process, greeting: Value::Null, incoming, unread: VecDeque::new(), last_id: 0 }
    }

    pub fn initialize(&mut self, params: Value) {
        self.greeting = self.call("initialize", params);
        self.notify("initialized", json!({}));
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: impl AsRef<[u8]>) {
        self.send_bytes(&[framing::header(body.as_ref().len()).as_bytes(), body.as_ref()].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends a request without waiting, and returns its id.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send_body(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
        );
        self.last_id.into()
    }

    /// Takes the oldest message that is `wanted`, waiting for one if need be.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.unread.iter().position(&wanted) {
            return self.unread.remove(position).unwrap();
        }
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) if wanted(&message) => return message,
                Ok(message) => self.unread.push_back(message),
                Err(error) => panic!("{error}; unread: {:?}", self.unread),
            }
        }
    }

    /// The whole response.
    #[track_caller]
    pub fn reply(&mut self, id: &Value) -> Value {
        self.receive(|message| message.get("id") == Some(id) && message.get("method").is_none())
    }

    #[track_caller]
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.request(method, params);
        let mut reply = self.reply(&id);
        reply.get_mut("result").map(Value::take).ok_or_else(|| reply["error"].take())
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        match self.try_call(method, params) {
            Ok(result) => result,
            Err(error) => panic!("{method} failed: {error}"),
        }
    }

    /// The error of a request that must fail.
    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).expect_err("the request should have failed")
    }

    /// The `data.code` of a request that must fail.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        self.error(method, params)["data"]["code"].take()
    }

    /// The params of the next notification of this method.
    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)["params"].take()
    }

    #[track_caller]
    pub fn next_change(&mut self) -> Value {
        self.notification("catalog/changed")
    }

    /// Every `catalog/changed` sent so far. It also waits until the watches are in place.
    pub fn changes(&mut self) -> Vec<Value> {
        self.call("server/status", json!({}));
        let (changes, rest): (Vec<_>, Vec<_>) =
            self.unread.drain(..).partition(|it| it["method"] == "catalog/changed");
        self.unread = rest.into();
        changes.into_iter().map(|mut change| change["params"].take()).collect()
    }

    /// The references of the default list.
    #[track_caller]
    pub fn references(&mut self) -> Vec<String> {
        column(&self.call("catalog/list", json!({}))["skills"], "reference")
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    /// Lists after each notification until the default list is `expected`.
    #[track_caller]
    pub fn await_references(&mut self, expected: &[&str]) {
        while self.references() != expected {
            self.next_change();
        }
    }

    /// Returns the root.
    #[track_caller]
    pub fn add_root(&mut self, path: &Path) -> Value {
        self.call("root/add", json!({"path": path}))["root"].take()
    }

    /// The loaded skill, or the reason why `caller` may not have it.
    #[track_caller]
    pub fn load(&mut self, skill: &str, caller: &str) -> Result<Value, String> {
        match self.try_call("invocation/load", json!({"skill": skill, "caller": caller})) {
            Ok(mut result) => Ok(result["skill"].take()),
            Err(error) => {
                Err(error["data"]["reason"].as_str().unwrap_or_else(|| panic!("{error}")).to_owned())
            }
        }
    }

    /// Resolves one message from the user.
    #[track_caller]
    pub fn resolve(&mut self, text: &str) -> Value {
        self.call("invocation/resolve", json!({"messages": [{"source": "user", "text": text}]}))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

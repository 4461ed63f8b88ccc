//! A plain MCP client: one JSON message to a line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::support::{PATIENCE, World, column};

pub struct Agent {
    child: Child,
    messages: Receiver<Value>,
    notifications: Vec<Value>,
    last_id: u64,
}

impl Agent {
    /// A server on the workspace, after the `initialize` handshake.
    pub fn start(world: &World) -> Self {
        Self::start_with(world, &[])
    }

    pub fn start_with(world: &World, options: &[&str]) -> Self {
        Self::start_as(world, "test", options).0
    }

    /// Also gives the server's instructions to a client of this name.
    pub fn start_as(world: &World, name: &str, options: &[&str]) -> (Self, String) {
        let mut agent = Self::spawn(world, options);
        let client = json!({"name": name, "version": "0"});
        let handshake = agent.call(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        agent.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        (agent, handshake["instructions"].as_str().unwrap().to_owned())
    }

    pub fn spawn(world: &World, options: &[&str]) -> Self {
        let mut command = world.command();
        // rmcp logs each refusal as a warning.
        command.env("SKILLCAR_LOG", "error");
        let mut child =
            command.arg("mcp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).try_for_each(|it| sender.send(it))
        });
        Self { child, messages, notifications: Vec::new(), last_id: 0 }
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
        );
    }

    /// The whole reply to the last request.
    #[track_caller]
    pub fn reply(&mut self) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap();
            if message["id"] == self.last_id {
                return message;
            }
            self.notifications.push(message);
        }
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        let reply = self.reply();
        reply.get("result").unwrap_or_else(|| panic!("{method} failed: {reply}")).clone()
    }

    /// The error of a request that must be refused as invalid.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        let reply = self.reply();
        assert_eq!(reply["error"]["code"], -32602, "{reply}");
        reply["error"].clone()
    }

    /// The text of a tool's result, or of its refusal.
    #[track_caller]
    pub fn tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result = self.call("tools/call", json!({"name": name, "arguments": arguments}));
        let text = column(&result["content"], "text").join("\n");
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The description of `search_skills`.
    pub fn listing(&mut self) -> String {
        self.call("tools/list", json!({}))["tools"][0]["description"].as_str().unwrap().to_owned()
    }

    /// One field of each row of `prompts`, `resources` or `skills`, page by page.
    pub fn pages(&mut self, list: &str, field: &str) -> Vec<Vec<String>> {
        let (mut pages, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.call(&format!("{list}/list"), params);
            pages.push(column(&page[list], field).into_iter().map(str::to_owned).collect());
            let Some(cursor) = page.get("nextCursor") else { return pages };
            params = json!({"cursor": cursor});
        }
    }

    /// The methods of the notifications not yet taken, up to and including the first `last`.
    #[track_caller]
    pub fn notifications_until(&mut self, last: &str) -> Vec<String> {
        loop {
            if let Some(at) = self.notifications.iter().position(|it| it["method"] == last) {
                let taken = self.notifications.drain(..=at);
                return taken.map(|it| it["method"].as_str().unwrap().to_owned()).collect();
            }
            self.notifications.push(self.messages.recv_timeout(PATIENCE).unwrap());
        }
    }

    /// Ends the server's input and waits for it.
    pub fn hang_up(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Runs a command that must succeed, as another process.
#[track_caller]
pub fn run(world: &World, arguments: &[&str]) {
    let output = world.run(arguments);
    assert!(output.status.success(), "{output:?}");
}

/// `params` as protocol 2026-07-28 sends them, with no handshake behind them.
pub fn self_contained(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "0"},
    });
    params
}

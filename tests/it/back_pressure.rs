//! Clients that send requests and stop reading the answers. They are watched through Linux's `/proc`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::World;
use crate::support::framing;
use crate::support::process::await_condition;

/// The answers to this many loads of `big` come to 100 MB.
const LOADS: u64 = 100;

/// A process whose output is read only when the test says so.
struct SlowClient(Child);

impl SlowClient {
    fn spawn(world: &World, command: &str) -> Self {
        world.write("app/.agents/skills/big/SKILL.md", format!("Big\n{}", "x".repeat(1_000_000)));
        Self(world.command().arg(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// A server that has loaded `pdf`, and has then been asked for more than it can write.
    fn with_full_queue(world: &World) -> Self {
        world.skill("app", "pdf");
        let mut client = Self::spawn(world, "serve");
        client.request(0, "initialize", json!({"capabilities": {}, "rootUri": world.uri("app")}));
        client.request(1, "invocation/load", json!({"skill": "pdf", "caller": "user"}));
        for id in 2..=LOADS {
            client.request(id, "invocation/load", json!({"skill": "big", "caller": "user"}));
        }
        client.await_stall();
        client
    }

    fn write(&mut self, text: &str) {
        self.0.stdin.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn request(&mut self, id: u64, method: &str, params: Value) {
        let body = request(id, method, params);
        self.write(&(framing::header(body.len()) + &body));
    }

    fn megabytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let kibibytes = status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap();
        kibibytes.parse::<u64>().unwrap() >> 10
    }

    /// Waits until answers have piled up and every thread sleeps, which only a full pipe explains.
    fn await_stall(&self) {
        let is_asleep = || {
            std::thread::park_timeout(Duration::from_millis(1));
            let mut threads = std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
            threads
                .all(|it| std::fs::read_to_string(it.path().join("stat")).is_ok_and(|it| it.contains(") S ")))
        };
        await_condition(|| self.megabytes() >= 8 && (0..10).all(|_| is_asleep()));
    }

    /// Reads up to the answer to the last load. It returns each answer's id and each notification's params.
    fn catch_up(&mut self) -> (Vec<u64>, Vec<Value>) {
        let mut output = BufReader::new(self.0.stdout.as_mut().unwrap());
        let (mut ids, mut notifications) = (Vec::new(), Vec::new());
        while ids.last() != Some(&LOADS) {
            let body = framing::read_frame(&mut output, usize::MAX).unwrap().unwrap();
            let mut message: Value = serde_json::from_slice(&body).unwrap();
            assert_eq!(message.get("error"), None);
            match message["id"].as_u64() {
                Some(id) => ids.push(id),
                None => notifications.push(message["params"].take()),
            }
        }
        (ids, notifications)
    }
}

impl Drop for SlowClient {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn request(id: u64, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

#[test]
fn a_client_that_stops_reading_costs_bounded_memory_and_misses_no_answer() {
    let world = World::new();
    let mut client = SlowClient::with_full_queue(&world);
    assert!(client.megabytes() < 40, "{} MB", client.megabytes());
    assert_eq!(client.catch_up().0, Vec::from_iter(0..=LOADS));

    drop(client.0.stdout.take());
    client.request(0, "catalog/list", Value::Null);
    await_condition(|| client.0.try_wait().unwrap().is_some());
    assert_eq!(client.0.wait().unwrap().code(), Some(1), "nobody is left to answer");
}

#[test]
fn a_client_that_stops_reading_blocks_no_other_process_and_misses_no_revocation() {
    let world = World::new();
    let mut client = SlowClient::with_full_queue(&world);
    world.ok("disable pdf");
    for round in 0..10 {
        world.skill("app", &format!("new{round}"));
        world.ok(&format!("disable new{round}"));
    }
    let (_, changes) = client.catch_up();
    assert!(changes.len() < 10, "changes that pile up are merged: {changes:?}");
    assert_eq!(changes.iter().filter(|change| change["revoked"] == json!(["pdf"])).count(), 1, "{changes:?}");
}

#[test]
fn an_mcp_client_that_stops_reading_costs_bounded_memory_and_misses_no_answer() {
    let world = World::new();
    let mut client = SlowClient::spawn(&world, "mcp");
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}});
    client.write(&(request(0, "initialize", greeting) + "\n"));
    for id in 1..=LOADS {
        let load = json!({"name": "load_skill", "arguments": {"skill": "big"}});
        client.write(&(request(id, "tools/call", load) + "\n"));
    }
    client.await_stall();
    assert!(client.megabytes() < 90, "{} MB", client.megabytes());

    let lines = BufReader::new(client.0.stdout.take().unwrap()).lines().skip(1).take(LOADS as usize);
    assert_eq!(lines.filter(|line| line.as_ref().unwrap().len() > 1_000_000).count() as u64, LOADS);
}

//! Framing, bad messages, order, cancellation and the ways in which a server ends.

use serde_json::{Value, json};

use crate::support::framing;
use crate::support::process::{await_exit, hold_lock};
use crate::support::{Server, World};

fn frame(id: impl Into<Value>, method: &str, params: Value) -> Vec<u8> {
    let body = json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params}).to_string();
    (framing::header(body.len()) + &body).into()
}

fn next_response(server: &mut Server) -> Value {
    server.receive(|message| message.get("method").is_none())
}

fn add_root(world: &World, server: &mut Server, folder: &str) -> Value {
    server.request("root/add", json!({"path": world.folder(folder)}))
}

#[test]
fn a_bad_message_gets_an_error_and_the_session_goes_on() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let call = |method: &str, params: &str| {
        format!(r#"{{"jsonrpc": "2.0", "id": "x", "method": "{method}", "params": {params}}}"#).into_bytes()
    };
    let cases: [(Vec<u8>, Value, i32); 13] = [
        (b"{not json".into(), Value::Null, -32700),
        (b"".into(), Value::Null, -32700),
        (b"{\"method\": \"\xff\"}".into(), Value::Null, -32700),
        (br#"[{"jsonrpc": "2.0", "id": 1, "method": "catalog/list"}]"#.into(), Value::Null, -32600),
        (deep.clone().into(), Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": {}, "method": "catalog/list"}"#.into(), Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": "x"}"#.into(), json!("x"), -32600),
        (br#"{"id": "x", "method": "catalog/list"}"#.into(), json!("x"), -32600),
        (call("catalog/list", &format!(r#"{{"all": {deep}}}"#)), json!("x"), -32602),
        (call("textDocument/hover", &deep), json!("x"), -32602),
        (call("catalog/list", r#"{"colour": 1}"#), json!("x"), -32602),
        (call("no/such", "{}"), json!("x"), -32601),
        (call("$/noSuch", "{}"), json!("x"), -32601),
    ];
    for (index, (body, id, code)) in cases.into_iter().enumerate() {
        server.send_body(body);
        let response = next_response(&mut server);
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "case {index}");
        assert_eq!(server.references(), ["/pdf"]);
    }
}

#[test]
fn notifications_and_stray_responses_get_no_answer() {
    let world = World::new();
    let mut server = world.serve();
    for method in ["no/such", "catalog/list", "$/cancelRequest", "textDocument/didOpen"] {
        server.notify(method, json!({}));
    }
    server.send_body(r#"{"jsonrpc": "2.0", "id": 99, "result": null}"#);
    let id = server.request("catalog/list", Value::Null);
    assert_eq!(next_response(&mut server)["id"], id);
}

#[test]
fn lost_framing_gets_an_error_and_a_failing_exit() {
    let streams = [
        "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"catalog/list\"}\n",
        "Content-Type: text/plain\r\n\r\n",
        "Content-Length: -1\r\n\r\n",
        "Content-Length: 99999999999999999999999\r\n\r\n",
        "Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
        &"x".repeat(10_000),
    ];
    let world = World::new();
    for stream in streams {
        let mut server = world.serve();
        server.send_bytes(stream.as_bytes());
        assert_eq!(next_response(&mut server)["error"]["code"], -32700, "{stream}");
        assert_eq!(await_exit(&mut server).code(), Some(1));
    }
}

#[test]
fn frames_may_be_split_anywhere_and_joined() {
    let world = World::new();
    let mut server = Server::spawn(world.command());
    let initialize = frame(-1, "initialize", json!({"capabilities": {}, "rootUri": world.uri("app")}));
    let typed = b"content-type: application/vscode-jsonrpc; charset=utf-8\r\n".to_vec();
    server.send_bytes(&[initialize, typed, frame("two", "catalog/list", Value::Null)].concat());
    frame("处理", "catalog/search", json!({"query": "🎉"}))
        .chunks(1)
        .for_each(|byte| server.send_bytes(byte));
    for id in [json!(-1), json!("two"), json!("处理")] {
        let response = next_response(&mut server);
        assert!(response["id"] == id && response["result"].is_object(), "{response}");
    }
}

#[test]
fn a_read_sent_behind_a_write_sees_it() {
    let world = World::new();
    let mut server = world.serve();
    let lock = hold_lock(&world);
    add_root(&world, &mut server, "b");
    let read = server.request("root/list", json!({}));
    drop(lock);
    assert_eq!(server.reply(&read)["result"]["roots"][0]["aliasId"], "b");
}

#[test]
#[cfg(debug_assertions)]
fn cancelling_withdraws_a_waiting_request_but_never_one_that_has_begun() {
    let world = World::new();
    let mut server = world.serve();
    world.inject("lock", "pause");
    let (begun, waiting) = (add_root(&world, &mut server, "b"), add_root(&world, &mut server, "c"));
    world.await_arrival("lock");
    for id in [&begun, &waiting] {
        server.notify("$/cancelRequest", json!({"id": id}));
    }
    assert_eq!(server.reply(&waiting)["error"]["code"], -32800);
    world.lift("lock");
    assert_eq!(server.reply(&begun)["result"]["changed"], true);
    assert_eq!(crate::support::column(&server.call("root/list", json!({}))["roots"], "aliasId"), ["b"]);
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_a_handler_is_an_error_under_its_id_and_the_session_goes_on() {
    let world = World::new();
    let mut server = world.serve();
    let add = json!({"path": world.folder("b")});
    for (point, method, params) in [("request", "catalog/list", json!({})), ("write.fill", "root/add", add)] {
        world.inject(point, "panic");
        assert_eq!(server.error(method, params.clone())["code"], -32603);
        world.lift(point);
        server.call(method, params);
    }
}

#[test]
fn the_lifecycle_has_the_errors_and_exit_codes_of_lsp() {
    let world = World::new();
    let mut server = Server::spawn(world.command());
    assert_eq!(server.error("catalog/list", json!({}))["code"], -32002);
    server.initialize(json!({"capabilities": {}}));
    assert_eq!(server.error("initialize", json!({"capabilities": {}}))["code"], -32600);
    assert_eq!(server.call("shutdown", Value::Null), Value::Null);
    assert_eq!(server.error("catalog/list", json!({}))["code"], -32600);
    server.notify("exit", Value::Null);
    assert_eq!(await_exit(&mut server).code(), Some(0));

    for mut server in [Server::spawn(world.command()), world.serve()] {
        server.notify("exit", Value::Null);
        assert_eq!(await_exit(&mut server).code(), Some(1));
    }
}

#[test]
fn at_the_end_of_input_what_was_asked_is_still_done_and_answered() {
    let world = World::new();
    let mut server = world.serve();
    let lock = hold_lock(&world);
    let write = add_root(&world, &mut server, "b");
    drop((server.process.stdin.take(), lock));
    assert_eq!(server.reply(&write)["result"]["changed"], true);
    assert_eq!(await_exit(&mut server).code(), Some(0));
}

#[test]
fn input_that_ends_inside_a_message_is_a_failing_exit() {
    let world = World::new();
    let mut server = world.serve();
    server.send_bytes(b"Content-Length: 50\r\n\r\n{");
    drop(server.process.stdin.take());
    assert_eq!(await_exit(&mut server).code(), Some(1));
}

#[test]
#[cfg(unix)]
fn sigterm_ends_a_server_even_while_it_waits_for_the_lock() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::Signal;

    let world = World::new();
    let (mut server, _lock) = (world.serve(), hold_lock(&world));
    add_root(&world, &mut server, "b");
    crate::support::process::signal(&server, Signal::TERM);
    assert_eq!(await_exit(&mut server).signal(), Some(Signal::TERM.as_raw()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_ends_with_its_parent_though_its_input_stays_open() {
    let world = World::new();
    let parent = Server::spawn(world.command());
    let mut server = Server::spawn(world.command());
    server.initialize(json!({"capabilities": {}, "processId": parent.process.id()}));
    server.call("server/status", json!({}));
    drop(parent);
    assert_eq!(await_exit(&mut server).code(), Some(1));
}

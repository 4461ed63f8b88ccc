//! What a slow request holds up, and what cancelling it does. A fault point makes it slow.

use serde_json::{Value, json};

use crate::support::{Server, World, column};

/// A server with the skill `pdf`, and the id of a load of it that cannot finish until `load` is lifted.
fn serve_with_slow_load(world: &World) -> (Server, Value) {
    world.skill("app", "pdf");
    let mut server = world.serve();
    world.inject("load", "pause");
    let load = server.request("invocation/load", json!({"skill": "pdf", "caller": "user"}));
    world.await_arrival("load");
    (server, load)
}

fn next_response(server: &mut Server) -> Value {
    server.receive(|message| message.get("method").is_none())
}

#[test]
fn a_slow_read_holds_up_no_other_session() {
    let world = World::new();
    world.skill("web", "lint");
    let (mut server, load) = serve_with_slow_load(&world);
    let other = server.open_session(&world.path("web"));
    let offered = server.call("catalog/complete", json!({"session": other, "text": "/"}));
    assert_eq!(column(&offered["items"], "reference"), ["/lint"]);
    world.lift("load");
    assert_eq!(server.reply(&load)["result"]["skill"]["name"], "pdf");
}

#[test]
fn what_a_session_sends_behind_a_slow_read_takes_effect_and_is_answered_after_it() {
    let world = World::new();
    let (mut server, load) = serve_with_slow_load(&world);
    let switch =
        server.request("settings/setSkills", json!({"skills": [{"name": "pdf", "state": "disabled"}]}));
    let complete = server.request("catalog/complete", json!({"text": "/"}));
    // Once this is answered, the server has read the two requests before it.
    server.open_session(&world.folder("web"));
    world.lift("load");

    let responses = [(); 3].map(|()| next_response(&mut server));
    assert_eq!(responses.each_ref().map(|it| &it["id"]), [&load, &switch, &complete]);
    assert_eq!(responses[0]["result"]["skill"]["name"], "pdf");
    assert_eq!(responses[2]["result"]["items"], json!([]));
}

#[test]
fn a_cancelled_read_is_answered_at_once_and_only_once_and_its_session_goes_on() {
    let world = World::new();
    let (mut server, load) = serve_with_slow_load(&world);
    let behind = server.request("root/list", json!({}));
    server.notify("$/cancelRequest", json!({"id": load}));
    assert_eq!(server.reply(&load)["error"]["code"], -32800);
    assert_eq!(server.reply(&behind)["result"]["roots"], json!([]));

    world.lift("load");
    let again = server.request("invocation/load", json!({"skill": "pdf", "caller": "user"}));
    assert_eq!(next_response(&mut server)["id"], again);
    let shutdown = server.request("shutdown", Value::Null);
    assert_eq!(next_response(&mut server)["id"], shutdown);
}

#[test]
fn a_slow_search_holds_up_the_sessions_writes_but_not_its_reads() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    world.inject("request", "pause");
    let search = server.request("catalog/search", json!({"query": "pdf"}));
    world.await_arrival("request");
    // The search stays paused while the file is there, and later requests pass.
    world.inject("request", "count");
    assert_eq!(server.offers("/"), ["/pdf"]);

    let switch =
        server.request("settings/setSkills", json!({"skills": [{"name": "pdf", "state": "disabled"}]}));
    server.open_session(&world.folder("web"));
    world.lift("request");
    let responses = [(); 2].map(|()| next_response(&mut server));
    assert_eq!(responses.each_ref().map(|it| &it["id"]), [&search, &switch]);
    assert_eq!(column(&responses[0]["result"]["skills"], "reference"), ["/pdf"]);
}

#[test]
#[should_panic = "skillcar panicked"]
fn a_panic_that_a_test_did_not_ask_for_fails_it() {
    let world = World::new();
    world.write("faults/request", "panic");
    world.run(&["call", "catalog/list"]);
}

//! What `catalog/list` and `catalog/complete` give.

use serde_json::json;

use crate::support::{World, column};

#[test]
fn a_root_skill_is_listed_completed_resolved_and_followed() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(server.references(), ["/b:deploy", "/review"]);

    let offered = server.call("catalog/complete", json!({"text": "run /b:"}));
    assert_eq!(column(&offered["items"], "insertText"), ["/b:deploy "]);
    assert_eq!(server.resolve("run /b:deploy now")["skills"][0]["body"], "Body of deploy in b.");

    server.changes();
    world.skill("b", "rollback");
    server.await_references(&["/b:deploy", "/b:rollback", "/review"]);
}

//! Searches that run in the background. A fault point keeps one from finishing.

use serde_json::{Value, json};

use super::editor::{Editor, app, world};
use crate::support::World;

/// Starts `method` on `/review` in `a.md`, and returns the id of the request.
fn begin(world: &World, editor: &mut Editor, method: &str) -> Value {
    let mut params = editor.open(&app("a.md"), "/review");
    params["context"] = json!({"includeDeclaration": false});
    params["newName"] = json!("check");
    world.inject("references", "pause");
    let id = editor.server.request(method, params);
    world.await_arrival("references");
    id
}

#[test]
fn a_search_holds_up_no_keystroke_and_sees_the_text_as_it_was_when_asked() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let id = begin(&world, &mut editor, "textDocument/rename");
    editor.edit(&app("a.md"), [0, 0, 0, 0], "Now ");
    assert_eq!(editor.labels(&app("b.md"), "/rev"), ["/review"]);
    assert_eq!(editor.server.offers("/rev"), ["/review"]);

    world.lift("references");
    let changes = editor.server.reply(&id)["result"]["documentChanges"].take();
    let in_buffer = changes.as_array().unwrap().iter().find(|it| it["textDocument"]["version"] == 1).unwrap();
    assert_eq!(in_buffer["edits"][0]["range"]["start"], json!({"line": 0, "character": 1}));
}

#[test]
fn a_cancelled_search_is_answered_at_once() {
    for method in ["textDocument/references", "textDocument/rename"] {
        let world = world();
        let mut editor = Editor::with_root(&world);
        let id = begin(&world, &mut editor, method);
        editor.server.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(editor.server.reply(&id)["error"]["code"], -32800);
    }
}

#[test]
fn a_search_is_answered_before_a_shutdown_and_a_panic_in_one_is_an_error() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let mut params = editor.open(&app("a.md"), "/review");
    params["context"] = json!({"includeDeclaration": false});
    world.inject("references", "panic");
    assert_eq!(editor.server.error("textDocument/references", params.clone())["code"], -32603);

    world.inject("references", "pause");
    let id = editor.server.request("textDocument/references", params);
    editor.server.request("shutdown", Value::Null);
    world.lift("references");
    assert_eq!(editor.server.receive(|it| it.get("method").is_none())["id"], id);
}

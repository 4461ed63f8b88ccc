//! Completion of references and of header fields, over incrementally synced text.

use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, crlf, edited, skill_file, world};
use crate::support::column;

/// The buffer after the first item is accepted.
fn accept(editor: &mut Editor, file: &str, marked: &str) -> String {
    let list = editor.ask("completion", file, marked);
    edited(&editor.text(file), &[list["items"][0]["textEdit"].clone()])
}

#[test]
fn an_item_shows_its_source_description_and_hint_and_replaces_the_whole_token() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let list = editor.ask("completion", &app("a.md"), "😀\n好😀 /b:de‸");
    let item = &list["items"][0];
    assert_eq!((&list["isIncomplete"], &item["label"]), (&json!(true), &json!("/b:deploy")));
    assert_eq!(item["detail"], "[env] · root b");
    assert_eq!(item["documentation"]["value"], "About deploy");
    assert_eq!(accept(&mut editor, &app("a.md"), "😀\n好😀 /b:de‸pxx\nz"), crlf("😀\n好😀 /b:deploy \nz"));
}

#[test]
fn the_editor_and_the_host_are_offered_the_same_and_a_prefix_filter_drops_none_of_it() {
    let world = world();
    world.skill_with(APP, "hidden", "user-invocable: false");
    let mut editor = Editor::with_root(&world);
    for typed in ["/", "/r", "/b:", "/dep", "/b:DPL"] {
        let list = editor.ask("completion", &app("a.md"), typed);
        let offered = editor.server.call("catalog/complete", json!({"text": typed}));
        assert_eq!(column(&list["items"], "label"), column(&offered["items"], "reference"));
        let filters = column(&list["items"], "filterText");
        assert!(
            !filters.is_empty() && filters.iter().all(|it| it.starts_with(typed)),
            "{typed}: {filters:?}"
        );
        assert!(column(&list["items"], "sortText").is_sorted());
    }
}

#[test]
fn a_path_at_the_end_of_a_line_gets_no_match_that_enter_would_accept() {
    let world = world();
    for name in ["ethical-hacking-methodology", "template", "manage-users", "users-guide", "optimize"] {
        world.skill(APP, name);
    }
    let mut editor = Editor::with_root(&world);
    for text in
        ["/tmp", "/etc", "Look in /etc", "Install it in /opt", "GET /users", "**POST** /users", "GET /"]
    {
        assert_eq!(editor.labels(&app("a.md"), text), [""; 0], "{text}");
    }
    for (text, offered) in [("/opt", "/optimize"), ("Now /opti", "/optimize"), ("Get /USERS", "/users-guide")]
    {
        assert_eq!(editor.labels(&app("a.md"), text), [offered], "{text}");
    }
}

#[test]
fn nothing_is_offered_in_paths_code_or_prose() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    for text in ["a/‸", "/usr/‸", "```\n/‸\n```", "well-‸", "note:‸", "---\nna‸\n---"] {
        assert_eq!(editor.labels(&app("README.md"), text), [""; 0], "{text}");
    }
}

#[test]
fn incremental_and_whole_changes_are_followed() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    let mut at = editor.open(&file, "one\n😀 two\nthree");
    editor.edit(&file, [0, 3, 1, 0], " ");
    editor.edit(&file, [0, 7, 0, 10], "x\r\n😀 /b:ro");
    at["position"] = json!({"line": 1, "character": 8});
    let list = editor.server.call("textDocument/completion", at.clone());
    let accepted = edited(&editor.text(&file), &[list["items"][0]["textEdit"].clone()]);
    assert_eq!(accepted, crlf("one 😀 x\n😀 /b:rollback \nthree"));

    let document = json!({"uri": at["textDocument"]["uri"], "version": 9});
    let whole = json!({"textDocument": document, "contentChanges": [{"text": "\r/rev"}]});
    editor.server.notify("textDocument/didChange", whole);
    assert_eq!(editor.server.call("textDocument/completion", at.clone())["items"][0]["label"], "/review");

    editor.server.notify("textDocument/didClose", json!({"textDocument": at["textDocument"]}));
    assert_eq!(editor.server.call("textDocument/completion", at), Value::Null);
}

#[test]
fn a_switch_saved_by_someone_else_binds_the_very_next_completion() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    assert_eq!(editor.labels(&app("a.md"), "/b:"), ["/b:deploy", "/b:rollback"]);
    world.write("own/settings.json", r#"{"skills": {"disabled": ["deploy"]}}"#);
    assert_eq!(editor.labels(&app("a.md"), "/b:"), ["/b:rollback"]);
}

#[test]
fn a_header_is_offered_the_keys_that_it_lacks() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), skill_file(ROOT, "new"));
    let keys = editor.labels(&file, "---\nName: new\n‸\ndescription: 😀\nuserInvocable: no\n---\n");
    assert_eq!(keys, ["when_to_use", "argument-hint", "arguments", "paths", "disable-model-invocation"]);
    assert_eq!(
        accept(&mut editor, &file, "\u{feff}---\nargument-‸\n---"),
        crlf("\u{feff}---\nargument-hint: \n---")
    );
    assert_eq!(accept(&mut editor, &file, "---\nde‸sc: x"), crlf("---\ndescription: x"));
    for elsewhere in
        ["---\nname: x\n---\nna‸", "---\nname: x\n‸---", "---\nmetadata:\n  na‸\n---", "-‸--\n---"]
    {
        assert_eq!(editor.labels(&file, elsewhere), [""; 0], "{elsewhere}");
    }
}

#[test]
fn a_header_is_offered_values_and_references() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), skill_file(APP, "new"));
    assert_eq!(editor.labels(&file, "---\nuser-invocable: ‸\n---"), ["false", "true"]);
    assert_eq!(
        accept(&mut editor, &file, "---\nuser-invocable:‸\n---"),
        crlf("---\nuser-invocable: false\n---")
    );
    assert_eq!(accept(&mut editor, &file, "---\nname: n‸o # 😀\n---"), crlf("---\nname: new # 😀\n---"));
    assert_eq!(editor.labels(&file, "---\ndescription: 😀 After /b:de‸\n---"), ["/b:deploy"]);
}

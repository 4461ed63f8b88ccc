//! `initialize`, and which session a document uses.

use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, raw_uri, skill_file, world};
use crate::support::{Server, World, column};

fn folders(world: &World, names: &[&str]) -> Value {
    names.iter().map(|name| json!({"uri": raw_uri(world, name)})).collect()
}

#[test]
fn another_folder_has_its_own_session_until_it_is_a_root() {
    let world = world();
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders(&world, &[APP, ROOT])}));
    let in_second = format!("{ROOT}/a.md");
    assert_eq!(editor.labels(&app("a.md"), "/"), ["/review"]);
    assert_eq!(editor.labels("temporary/prompt.md", "/"), ["/review"]);
    assert_eq!(editor.labels(&in_second, "/"), ["/deploy", "/rollback"]);
    assert_eq!(editor.server.call("root/list", json!({}))["roots"], json!([]));

    editor.server.add_root(&world.path(ROOT));
    assert_eq!(editor.labels(&in_second, "/dep"), ["/id-b:deploy"]);
}

#[test]
fn folders_come_and_go() {
    let world = world();
    let mut editor = Editor::start(&world, json!({"rootUri": raw_uri(&world, APP)}));
    let (file, second) = (format!("{ROOT}/a.md"), folders(&world, &[ROOT]));
    let change = "workspace/didChangeWorkspaceFolders";
    editor.server.notify(change, json!({"event": {"added": second, "removed": []}}));
    assert_eq!(editor.labels(&file, "/"), ["/deploy", "/rollback"]);
    editor.server.notify(change, json!({"event": {"added": [], "removed": second}}));
    assert_eq!(editor.labels(&file, "/"), ["/review"]);
    assert_eq!(editor.server.call("server/status", json!({}))["sessions"], 1);
}

#[test]
fn every_folder_follows_the_windows_trust() {
    let world = world();
    let params = json!({"workspaceFolders": folders(&world, &[APP, ROOT]), "initializationOptions": {"trusted": false}});
    let (mut editor, file) = (Editor::start(&world, params), format!("{ROOT}/a.md"));
    assert_eq!(editor.labels(&file, "/"), [""; 0]);
    editor.server.call("session/update", json!({"trusted": true}));
    assert_eq!(editor.labels(&file, "/"), ["/deploy", "/rollback"]);
    editor.server.call("session/update", json!({"trusted": false}));
    assert_eq!(editor.labels(&file, "/"), [""; 0]);
}

#[test]
fn without_a_usable_folder_documents_get_user_skills_and_extensions() {
    let world = world();
    world.skill("home", "mine");
    let suite = world.path("home/suite");
    world.extension("suite", &["pdf"], json!({}));
    world.rename("suite", "home/suite");
    world.serve().call("extension/add", json!({"path": suite}));
    let unusable =
        [raw_uri(&world, "gone"), "vscode-vfs://github/a/b".into(), "no uri at all".into(), String::new()];
    let starts = unusable.map(|uri| json!({"rootUri": uri}));
    for params in [Value::Null, json!({"rootUri": null, "workspaceFolders": null})].into_iter().chain(starts)
    {
        let mut editor = Editor::start(&world, params.clone());
        assert_eq!(editor.server.greeting["capabilities"]["experimental"]["skillcar"].get("session"), None);
        assert_eq!(editor.labels(&app("a.md"), "/"), ["/mine", "/suite:pdf"], "{params}");
        assert_eq!(editor.server.refusal("catalog/list", json!({})), "no_session");
    }
}

#[test]
fn a_buffer_that_is_no_file_uses_the_default_session() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let document =
        json!({"uri": "untitled:Untitled 1", "languageId": "plaintext", "version": 1, "text": "/rev"});
    editor.server.notify("textDocument/didOpen", json!({"textDocument": document}));
    let at = json!({"textDocument": document, "position": {"line": 0, "character": 4}});
    assert_eq!(column(&editor.server.call("textDocument/completion", at)["items"], "label"), ["/review"]);
}

#[test]
fn malformed_options_are_refused_by_name_and_initialize_can_be_tried_again() {
    let world = World::new();
    let mut server = Server::spawn(world.command());
    for (options, field) in [
        (json!({"trusted": "no"}), "initializationOptions.trusted:"),
        (json!({"reservedNames": [1]}), "initializationOptions.reservedNames[0]:"),
        (json!({"trustd": false}), "initializationOptions.trustd:"),
        (json!([false, null]), "initializationOptions:"),
    ] {
        let error = server.error("initialize", json!({"initializationOptions": options}));
        assert_eq!((&error["code"], &error["data"]["code"]), (&json!(-32602), &json!("invalid_params")));
        assert!(error["message"].as_str().unwrap().starts_with(field), "{error}");
    }
    server.initialize(json!({"initializationOptions": []}));
    let capabilities = server.greeting["capabilities"].as_object().unwrap();
    assert_eq!(capabilities["completionProvider"]["triggerCharacters"], json!(["/", ":", "-"]));
    assert!(
        !capabilities.contains_key("semanticTokensProvider")
            && !capabilities.contains_key("documentLinkProvider")
    );
}

#[test]
fn a_host_that_opens_no_document_hears_only_of_the_catalog() {
    let world = world();
    let mut server = Editor::with_root(&world).server;
    world.write(&skill_file(APP, "broken"), "---\n");
    world.skill(APP, "new");
    server.await_references(&["/b:deploy", "/b:rollback", "/new", "/review"]);
    let id = server.request("shutdown", Value::Null);
    assert_eq!(server.receive(|it| it["method"] != "catalog/changed")["id"], id);
}

#[test]
fn unsaved_text_never_reaches_invocation() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), skill_file(APP, "review"));
    editor.open(&file, "---\nname: draft\ndescription: d\n---\nUnsaved.");
    editor.diagnostics(&file);
    assert_eq!(editor.server.load("/review", "user").unwrap()["body"], format!("Body of review in {APP}."));
    assert_eq!(editor.server.load("/draft", "user").unwrap_err(), "not_found");
}

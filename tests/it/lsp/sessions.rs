//! `initialize`, and which session a document uses.

use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, folders, raw_uri, skill_file, world};
use crate::support::{Server, World, column};

#[test]
fn another_folder_has_its_own_session_even_when_it_is_a_root() {
    let world = world();
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders(&world, &[APP, ROOT])}));
    let in_second = format!("{ROOT}/a.md");
    assert_eq!(editor.labels(&app("a.md"), "/"), ["/review"]);
    assert_eq!(editor.labels("temporary/prompt.md", "/"), ["/review"]);
    assert_eq!(editor.labels(&in_second, "/"), ["/deploy", "/rollback"]);
    assert_eq!(editor.server.call("root/list", json!({}))["roots"], json!([]));

    editor.server.add_root(&world.path(ROOT));
    assert_eq!(editor.labels(&app("a.md"), "/dep"), ["/id-b:deploy"]);
    assert_eq!(editor.labels(&in_second, "/"), ["/deploy", "/rollback"]);
    world.write(&format!("{ROOT}/.skillcar/settings.json"), r#"{"skills": {"disabled": ["deploy"]}}"#);
    assert_eq!(editor.labels(&in_second, "/"), ["/rollback"]);
}

#[test]
fn a_folder_inside_the_first_adds_the_skills_between_them() {
    let world = world();
    world.skill(&app("web"), "style");
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders(&world, &[APP, &app("web")])}));
    assert_eq!(editor.labels(&app("web/a.md"), "/"), ["/review", "/style"]);
    assert_eq!(editor.labels(&app("a.md"), "/"), ["/review"]);
}

#[test]
fn when_the_first_folder_is_removed_the_next_takes_its_place() {
    let world = world();
    world.skill("home", "mine");
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders(&world, &[APP, ROOT])}));
    let change = |editor: &mut Editor, added: &[&str], removed: &[&str]| {
        let event = json!({"added": folders(&world, added), "removed": folders(&world, removed)});
        editor.server.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    };
    change(&mut editor, &[], &[APP]);
    assert_eq!(editor.labels(&app("a.md"), "/"), ["/deploy", "/mine", "/rollback"]);
    assert_eq!(editor.server.references(), ["/deploy", "/mine", "/rollback"]);

    change(&mut editor, &[], &[ROOT]);
    assert_eq!(editor.labels(&app("a.md"), "/"), ["/mine"]);
    assert_eq!(editor.server.refusal("catalog/list", json!({})), "no_session");

    change(&mut editor, &[APP], &[]);
    assert_eq!(editor.server.references(), ["/mine", "/review"]);
}

#[test]
fn what_this_server_does_not_know_of_in_initialize_is_passed_over() {
    let world = world();
    let capabilities = json!({
        "textDocument": {
            "hover": {"contentFormat": ["asciidoc", "plaintext"]},
            "completion": {"completionItem": {"documentationFormat": ["asciidoc", "markdown"]}},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["future"]}, "rangeLimit": -1},
        },
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy", "rename"], "failureHandling": "x"}},
        "window": [],
    });
    let params = json!({"rootUri": raw_uri(&world, APP), "capabilities": capabilities, "trace": "compact",
                        "clientInfo": {}, "processId": -1});
    let mut editor = Editor::start(&world, params);
    assert_eq!(editor.ask("hover", &app("a.md"), "/review")["contents"]["kind"], "plaintext");
    assert_eq!(editor.ask("completion", &app("a.md"), "/r")["items"][0]["documentation"]["kind"], "markdown");
}

#[test]
fn a_document_over_the_limit_is_left_alone_and_the_others_are_still_served() {
    let world = world();
    let (mut editor, log) = (Editor::with_root(&world), "2026-01-01 a line of a log\n".repeat(650_000));
    assert_eq!(editor.ask("completion", &app("log.txt"), &log), Value::Null);

    // The server missed the edit, so it must not answer from the text as it was before.
    let at = editor.open(&app("a.md"), "/review");
    editor.edit(&app("a.md"), [0, 0, 0, 0], &log);
    assert_eq!(editor.server.call("textDocument/hover", at), Value::Null);
    assert_eq!(editor.labels(&app("b.md"), "/rev"), ["/review"]);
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
    assert_eq!(
        capabilities["completionProvider"]["triggerCharacters"],
        json!(["/", ":", "-", "／", "：", "、", "・"])
    );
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

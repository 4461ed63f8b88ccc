//! Renaming a skill, and the refusals to.

use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, crlf, raw_uri, skill_file, world};

pub fn try_rename(editor: &mut Editor, file: &str, marked: &str, name: &str) -> Result<Value, Value> {
    let mut params = editor.open(file, marked);
    params["newName"] = json!(name);
    editor.server.try_call("textDocument/rename", params)
}

#[track_caller]
pub fn rename(editor: &mut Editor, file: &str, marked: &str, name: &str) {
    let edit = try_rename(editor, file, marked, name).unwrap();
    editor.apply(&edit);
}

#[track_caller]
pub fn assert_refused(editor: &mut Editor, reference: &str, name: &str, cause: &str) {
    let error = try_rename(editor, &app("a.md"), reference, name).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
}

fn warning(editor: &mut Editor) -> String {
    editor.server.notification("window/showMessage")["message"].as_str().unwrap().to_owned()
}

#[test]
fn one_edit_changes_the_folder_the_name_and_every_reference_but_no_namesake() {
    let world = world();
    world.skill(APP, "deploy");
    let own = |name: &str| {
        crlf(&format!("---\ndescription: 😀 /b:{name}\nname: \"{name}\" # 😀\n---\nSee /b:{name}."))
    };
    let notes = |name: &str| crlf(&format!("😀\n😀 /b:{name}处理 `/b:{name}` /deploy /b:deploy-all"));
    world.write(&skill_file(ROOT, "deploy"), own("deploy"));
    world.write(&app("AGENTS.md"), notes("deploy"));
    world.write(&format!("{ROOT}/AGENTS.md"), notes("deploy"));
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "😀 /‸b:DEPLOY", "/b:ship");

    assert_eq!(world.read(&skill_file(ROOT, "ship")), own("ship"));
    assert_eq!(world.read(&app("AGENTS.md")), notes("ship"));
    assert_eq!(world.read(&format!("{ROOT}/AGENTS.md")), notes("ship"));
    assert_eq!(world.read(&app("a.md")), "😀 /b:ship");
    editor.server.await_references(&["/b:rollback", "/b:ship", "/deploy", "/review"]);
}

#[test]
fn a_roots_bare_names_are_its_own() {
    let world = world();
    world.skill(APP, "deploy");
    let instructions = format!("{ROOT}/AGENTS.md");
    world.write(&instructions, "/deploy /rollback /review");
    let mut editor = Editor::with_root(&world);
    for (reference, name) in [("/deploy", "ship"), ("/b:rollback", "undo"), ("/review", "check")] {
        rename(&mut editor, &app("a.md"), reference, name);
    }
    assert_eq!(world.read(&instructions), "/deploy /undo /check");
}

#[test]
fn open_documents_are_edited_at_their_version_and_before_the_move() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let text = "---\ndescription: unsaved 😀\nname: rev‸iew\n---";
    let edit = try_rename(&mut editor, &skill_file(APP, "review"), text, "null").unwrap();
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], 1);
    assert_eq!(edit["documentChanges"][1]["kind"], "rename");
    editor.apply(&edit);
    assert_eq!(
        world.read(&skill_file(APP, "null")),
        crlf("---\ndescription: unsaved 😀\nname: \"null\"\n---")
    );
}

#[test]
fn a_shadowed_skill_is_renamed_without_the_winners_references() {
    let world = world();
    world.skill("home", "review");
    world.write(&app("AGENTS.md"), "/review");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &skill_file("home", "review"), "---\nname: ‸review\ndescription: d\n---", "mine");
    assert_eq!(world.read(&app("AGENTS.md")), "/review");
    editor.server.await_references(&["/b:deploy", "/b:rollback", "/mine", "/review"]);
}

#[test]
fn a_skill_without_a_name_or_without_a_folder_is_renamed_too() {
    let world = world();
    world.write(&skill_file(APP, "plain"), "No header.");
    world.write(&app(".agents/skills/loose.md"), "---\nname: loose\ndescription: d\n---\n");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "/pl‸ain处理", "简单");
    assert_eq!(world.read(&app("a.md")), "/简单 处理");
    rename(&mut editor, &app("a.md"), "/loose", "single");
    assert_eq!(world.read(&skill_file(APP, "简单")), "No header.");
    assert_eq!(world.read(&app(".agents/skills/single.md")), "---\nname: single\ndescription: d\n---\n");
}

#[test]
fn preparing_gives_the_name_or_the_refusal() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    for (marked, covered) in [("😀\n😀 /b:de‸ploy", "deploy"), ("😀 /‸b:deploy", "/b:deploy")] {
        let prepared = editor.ask("prepareRename", &file, marked);
        assert_eq!(
            (editor.covered(&file, &prepared["range"]), &prepared["placeholder"]),
            (covered.into(), &json!("deploy"))
        );
    }
    assert_eq!(editor.ask("prepareRename", &file, "/tmp"), Value::Null);
    editor.server.call("root/update", json!({"root": "b", "access": "read-only", "skillsEnabled": true}));
    let params = editor.open(&file, "/b:deploy");
    let error = editor.server.error("textDocument/prepareRename", params);
    assert_eq!((&error["code"], &error["data"]["code"]), (&json!(-32803), &json!("rename_refused")));
}

#[test]
fn a_read_only_root_is_never_edited() {
    let world = world();
    world.write(&format!("{ROOT}/AGENTS.md"), "/review");
    let mut editor = Editor::with_root(&world);
    editor.server.call("root/update", json!({"root": "b", "access": "read-only", "skillsEnabled": true}));
    assert_refused(&mut editor, "/b:deploy", "ship", "read-only");
    rename(&mut editor, &app("a.md"), "/review", "check");
    assert_eq!(world.read(&format!("{ROOT}/AGENTS.md")), "/review");
    assert!(warning(&mut editor).contains("AGENTS.md keeps the old name"));
}

#[test]
fn an_extensions_skill_and_an_untrusted_workspace_are_refused() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    editor.server.call("extension/add", json!({"path": world.extension("suite", &["pdf"], json!({}))}));
    assert_refused(&mut editor, "/suite:pdf", "doc", "belongs to the extension suite");
    editor.server.call("session/update", json!({"trusted": false}));
    assert_refused(&mut editor, "/b:deploy", "ship", "trusted workspace");
}

#[test]
fn a_rename_that_would_lift_a_restriction_is_refused() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    for (file, skills, cause) in [
        ("system/settings.json".into(), json!({"disabled": ["Deploy"]}), "\"deploy\" in skills.disabled"),
        (
            "own/settings.json".into(),
            json!({"defaultDisabled": ["b:deploy"], "enabled": ["deploy"]}),
            "\"b:deploy\"",
        ),
        (app(".skillcar/settings.json"), json!({"disabled": ["/b:deploy"]}), "\"/b:deploy\""),
        (app(".skillcar/settings.json"), json!({"disabled": 1}), "must be a list"),
        (format!("{ROOT}/.skillcar/settings.json"), json!({"disabled": ["/deploy"]}), "\"/deploy\""),
    ] {
        world.write(&file, json!({"skills": skills}).to_string());
        assert_refused(&mut editor, "/b:deploy", "ship", cause);
        world.write(&file, "{}");
    }
    world.write("own/settings.json", r#"{"skills": {"disabled": ["/deploy", "other:deploy"]}}"#);
    assert!(try_rename(&mut editor, &app("a.md"), "/b:deploy", "ship").is_ok());
}

#[test]
fn a_name_that_is_unusable_or_taken_is_refused() {
    let world = world();
    world.skill("home", "mine");
    world.folder(&app(".agents/skills/assets"));
    let options = json!({"reservedNames": ["help"]});
    let mut editor =
        Editor::start(&world, json!({"rootUri": raw_uri(&world, APP), "initializationOptions": options}));
    for (name, cause) in [
        ("", "newName"),
        ("../up", "newName"),
        ("two words", "newName"),
        ("b:review", "cannot move"),
        ("MINE", "already has that name"),
        ("assets", "already exists"),
        ("help", "the host keeps"),
    ] {
        assert_refused(&mut editor, "/review", name, cause);
    }
}

#[test]
fn an_editor_that_cannot_move_files_gets_the_text_edits_and_is_told() {
    let world = world();
    let mut editor = Editor::with_capabilities(&world, json!({"workspace": {"workspaceEdit": {}}}));
    let edit = try_rename(&mut editor, &app("a.md"), "/review", "check").unwrap();
    assert_eq!(edit.get("documentChanges"), None);
    editor.apply(&edit);
    assert!(warning(&mut editor).contains("this editor cannot move files"));
    editor.server.await_references(&["/b:deploy", "/b:rollback", "/check"]);
}

#[cfg(unix)]
#[test]
fn a_folder_that_a_link_leads_to_stays_where_it_is() {
    let world = world();
    world.link(&app(".claude/skills/review"), "../../.agents/skills/review");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "/review", "check");
    assert!(world.read(&app(".claude/skills/review/SKILL.md")).contains("name: check"));
    assert!(warning(&mut editor).contains(".claude/skills/review leads to it"));
}

//! Quick fixes, and switching a skill on.

use serde_json::{Value, json};

use super::editor::{APP, Editor, app, crlf, raw_uri, skill_file, world};
use crate::support::column;

fn actions(editor: &mut Editor, file: &str, marked: &str) -> Value {
    let mut params = editor.open(file, marked);
    params["range"] = json!({"start": params["position"], "end": params["position"]});
    params["context"] = json!({"diagnostics": [{"from": "another server"}]});
    editor.server.call("textDocument/codeAction", params)
}

/// Runs the one action on `reference`, checks that it then loads, and returns the action's title.
#[track_caller]
fn switch_on(editor: &mut Editor, file: &str, reference: &str) -> String {
    let offered = actions(editor, file, &format!("😀\n😀 {reference}"));
    assert_eq!((offered.as_array().unwrap().len(), editor.marks(file).len()), (1, 1), "{offered}");
    editor.server.call("workspace/executeCommand", offered[0]["command"].clone());
    assert_eq!(editor.marks(file), [""; 0]);
    offered[0]["title"].as_str().unwrap().to_owned()
}

#[test]
fn did_you_mean_replaces_the_reference_under_the_cursor() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    let offered = actions(&mut editor, &file, "/b:rolback\n😀 /b:dep‸oly.");
    assert_eq!(column(&offered, "title"), ["Change to /b:deploy"]);
    editor.apply(&offered[0]["edit"]);
    assert_eq!(world.read(&file), crlf("/b:rolback\n😀 /b:deploy."));
    assert_eq!(actions(&mut editor, &file, "/b:rolback he‸re"), json!([]));
}

#[test]
fn header_and_settings_fixes_are_offered() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let header = |description: &str| format!("\u{feff}---\nname: new\ndescription: {description}\n---\n");
    for (file, marked, fixed) in [
        (skill_file(APP, "new"), header("😀 Use ‸when: asked"), header("\"😀 Use when: asked\"")),
        (
            app(".skillcar/settings.json"),
            r#"{"skills": {"enab‸eld": []}}"#.into(),
            r#"{"skills": {"enabled": []}}"#.into(),
        ),
    ] {
        let offered = actions(&mut editor, &file, &marked);
        editor.apply(&offered[0]["edit"]);
        assert_eq!(world.read(&file), crlf(&fixed));
    }
}

#[test]
fn switching_on_changes_the_setting_that_decided_and_no_namesake() {
    let world = world();
    world.skill(APP, "deploy");
    world.write("own/settings.json", r#"{"skills": {"defaultDisabled": ["deploy"]}}"#);
    world.write(&app(".skillcar/settings.json"), r#"{"skills": {"disabled": ["review", "b:rollback"]}}"#);
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    assert_eq!(switch_on(&mut editor, &file, "/b:deploy"), "Switch on /b:deploy");
    assert_eq!(
        switch_on(&mut editor, &file, "/b:rollback"),
        "Switch on /b:rollback, in .skillcar/settings.json"
    );
    assert_eq!(switch_on(&mut editor, &file, "/review"), "Switch on /review, in .skillcar/settings.json");
    assert_eq!(editor.server.references(), ["/b:deploy", "/b:rollback", "/review"]);
}

#[test]
fn roots_extensions_and_their_skills_can_be_switched_on() {
    let world = world();
    let suite = world.extension("suite", &["pdf", "xls"], json!({"skillStates": {"pdf": false}}));
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    editor.server.call("extension/add", json!({"path": suite}));
    editor.server.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));
    assert_eq!(switch_on(&mut editor, &file, "/suite:xls"), "Switch on the extension suite");
    assert_eq!(switch_on(&mut editor, &file, "/suite:pdf"), "Switch on /suite:pdf");
    editor.server.call("root/update", json!({"root": "b", "skillsEnabled": false}));
    assert_eq!(switch_on(&mut editor, &file, "/b:deploy"), "Switch on the root b");
    editor.server.call("settings/setAdditionalRoots", json!({"enabled": false}));
    assert_eq!(switch_on(&mut editor, &file, "/b:deploy"), "Switch on additional roots, in every workspace");
}

#[test]
fn a_switch_in_another_folder_is_written_to_that_folder() {
    let world = world();
    world.skill("second", "lint");
    world.write("own/settings.json", r#"{"skills": {"defaultDisabled": ["lint"]}}"#);
    let folders = [APP, "second"].map(|folder| json!({"uri": raw_uri(&world, folder)}));
    switch_on(&mut Editor::start(&world, json!({"workspaceFolders": folders})), "second/a.md", "/lint");
    let stored = world.stored_state()["workspaces"].take();
    assert_eq!(stored, json!({world.shown("second"): {"skills": {"enabled": ["/lint"]}}}));
}

#[test]
fn no_switch_is_offered_against_a_lock_or_without_a_trusted_workspace() {
    let world = world();
    world.skill("home", "mine");
    world.write("system/settings.json", r#"{"skills": {"disabled": ["review"], "additionalRoots": false}}"#);
    world.write("own/settings.json", r#"{"skills": {"defaultDisabled": ["mine"]}}"#);
    let untrusted = json!({"rootUri": raw_uri(&world, APP), "initializationOptions": {"trusted": false}});
    for (mut editor, reference) in [
        (Editor::with_root(&world), "/review"),
        (Editor::with_root(&world), "/b:deploy"),
        (Editor::start(&world, untrusted), "/mine"),
        (Editor::start(&world, json!({})), "/mine"),
    ] {
        assert_eq!(actions(&mut editor, &app("a.md"), reference), json!([]));
        assert_eq!(editor.marks(&app("a.md")).len(), 1);
    }
}

#[test]
fn the_command_runs_nothing_but_switches() {
    let world = world();
    let mut server = Editor::with_root(&world).server;
    for params in [
        json!({"command": "skillcar.applySwitch", "arguments": ["root/remove", {"root": "b"}]}),
        json!({"command": "skillcar.applySwitch"}),
        json!({"command": "other", "arguments": ["root/update", {"root": "b"}]}),
    ] {
        assert_eq!(server.error("workspace/executeCommand", params)["code"], -32602);
    }
}

#[cfg(debug_assertions)]
#[test]
fn a_switch_that_waits_for_the_lock_holds_up_no_keystroke() {
    let world = world();
    world.write("own/settings.json", r#"{"skills": {"defaultDisabled": ["review"]}}"#);
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    let command = actions(&mut editor, &file, "/review")[0]["command"].take();
    world.inject("lock", "pause");
    let id = editor.server.request("workspace/executeCommand", command);
    world.await_arrival("lock");
    assert_eq!(editor.labels(&file, "/rev"), [""; 0]);
    world.lift("lock");
    assert_eq!(editor.server.reply(&id)["result"]["changed"], true);
    assert_eq!(editor.labels(&file, "/rev"), ["/review"]);
}

//! What is marked in a document, and when.

use serde_json::json;

use super::editor::{APP, Editor, ROOT, app, raw_uri, skill_file, world};

#[test]
fn a_misspelling_is_marked_only_in_a_known_namespace() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    editor.open(&file, "/tmp /reveiw /other:deploy /usr/bin /b:deploy\n```\n/b:nope\n```\n😀 /b:depoly.");
    let found = editor.diagnostics(&file);
    let range = json!({"start": {"line": 4, "character": 3}, "end": {"line": 4, "character": 12}});
    let message = "b has no skill named depoly; did you mean /b:deploy?";
    let expected =
        json!({"range": range, "severity": 2, "code": "not_found", "source": "skillcar", "message": message});
    assert_eq!(found, [expected]);
}

#[test]
fn marks_follow_the_buffer_and_go_when_it_closes() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    let at = editor.open(&file, "😀 /b:deploy");
    assert_eq!(editor.marks(&file), [""; 0]);
    editor.edit(&file, [0, 12, 0, 12], "s");
    assert_eq!(editor.marks(&file), ["not_found: /b:deploys"]);
    editor.server.notify("textDocument/didClose", json!({"textDocument": at["textDocument"]}));
    assert_eq!(editor.server.notification("textDocument/publishDiagnostics")["diagnostics"], json!([]));
}

#[test]
fn marks_follow_each_generation_without_an_edit() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    editor.open(&file, "/b:later /review");
    assert_eq!(editor.marks(&file), ["not_found: /b:later"]);
    world.skill("staging", "later");
    world.rename("staging/.agents/skills/later", &format!("{ROOT}/.agents/skills/later"));
    assert_eq!(editor.marks(&file), [""; 0]);
    let mut other = world.serve_in(APP, json!({}));
    other.call("settings/setSkills", json!({"skills": [{"name": "review", "state": "disabled"}]}));
    assert_eq!(editor.marks(&file), ["hard: /review"]);
}

#[test]
fn a_suggestion_does_not_outlive_the_skill_that_it_names() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    editor.open(&file, "/b:depoly");
    assert_eq!(
        editor.diagnostics(&file)[0]["message"],
        "b has no skill named depoly; did you mean /b:deploy?"
    );
    editor.server.call("settings/setSkills", json!({"skills": [{"name": "deploy", "state": "disabled"}]}));
    assert_eq!(editor.diagnostics(&file)[0]["message"], "b has no skill named depoly");
}

#[test]
fn a_reference_that_would_not_load_is_marked_with_its_reason() {
    let world = world();
    world.skill(APP, "help");
    world.skill_with(APP, "inner", "user-invocable: false");
    world.write(&skill_file(APP, "broken"), "---\n");
    let options = json!({"reservedNames": ["help"]});
    let mut editor =
        Editor::start(&world, json!({"rootUri": raw_uri(&world, APP), "initializationOptions": options}));
    editor.server.call("root/add", json!({"path": world.path(ROOT), "aliasId": "b"}));
    editor.server.call("root/add", json!({"path": world.folder("off"), "access": "read-only"}));
    editor.server.call("extension/add", json!({"path": world.extension("b", &["pdf"], json!({}))}));
    editor.open(&app("a.md"), "/help /inner /broken /off:any /b:pdf");
    let expected =
        ["not_user_invocable: /inner", "invalid_skill: /broken", "root_off: /off:any", "shadowed: /b:pdf"];
    assert_eq!(editor.marks(&app("a.md")), expected);
}

#[test]
fn header_problems_are_marked_in_skills_and_in_no_other_document() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let text = "\u{feff}---\nname: new\ndescription: 😀 Use when: asked\nuser-invocable: maybe\n---\n";
    for file in [skill_file(ROOT, "new"), app(".claude/skills/new.md"), "anywhere/new/SKILL.md".into()] {
        editor.open(&file, text);
        assert_eq!(
            editor.marks(&file),
            ["unquoted_value: 😀 Use when: asked", "invalid_policy: maybe"],
            "{file}"
        );
    }
    for (file, text) in [
        ("README.md", text),
        ("docs/skill.md", text),
        (".agents/skills/review/notes.md", text),
        (".agents/skills/README.md", "# Our skills\n[gone](gone.md)"),
    ] {
        editor.open(&app(file), text);
        assert_eq!(editor.marks(&app(file)), [""; 0], "{file}");
    }
}

#[test]
fn a_shadowed_skill_is_told_so_in_its_own_file() {
    let world = world();
    world.skill("home", "review");
    let (mut editor, file) = (Editor::with_root(&world), skill_file("home", "review"));
    editor.open(&file, &world.read(&file));
    assert_eq!(editor.marks(&file), ["shadowed: review"]);
}

#[test]
fn settings_are_checked_as_their_scope_reads_them() {
    let world = world();
    let mut editor = Editor::with_root(&world);
    let text = "{\n/* 😀 /b:nope */ \"skills\": {\"watch\": \"poll\", \"disabled\": 1}}";
    for (file, expected) in [
        (app(".skillcar/settings.json"), &["ignored_setting: \"watch\"", "settings_unreadable: 1"][..]),
        ("own/settings.json".into(), &["settings_unreadable: 1"]),
    ] {
        editor.open(&file, text);
        assert_eq!(editor.marks(&file), expected);
    }
    editor.open(&app(".vscode/settings.json"), r#"{"skills": 1}"#);
    assert_eq!(editor.marks(&app(".vscode/settings.json")), [""; 0]);
}

#[test]
fn a_dead_relative_link_in_a_skill_is_marked_until_its_file_is_saved() {
    let world = world();
    let beside = |name: &str| format!("{ROOT}/.agents/skills/deploy/{name}");
    world.write(&beside("参考 [1].md"), "");
    let (mut editor, file) = (Editor::with_root(&world), beside("SKILL.md"));
    let body = "[a](<参考 [1].md>) [b](./参考%20%5B1%5D.md#top) [c](../rollback/) [d](https://example.com/x.md)\n\
                [e](#top) [f](/etc/x.md) [g](url) [h]({file}.md) `[i](code.md)` <a@example.com>\n\
                😀 [gone.md](gone.md) ![k](${SKILL_DIR}/x.png)";
    editor.open(&file, &format!("---\nname: deploy\ndescription: d\n---\n{body}"));
    assert_eq!(editor.marks(&file), ["dead_link: gone.md", "dead_link: ${SKILL_DIR}/x.png"]);

    world.write(&beside("gone.md"), "");
    let saved = json!({"textDocument": {"uri": raw_uri(&world, &beside("gone.md"))}});
    editor.server.notify("textDocument/didSave", saved);
    assert_eq!(editor.marks(&file), ["dead_link: ${SKILL_DIR}/x.png"]);
}

#[test]
fn a_document_full_of_misspellings_costs_a_bounded_number_of_searches() {
    let world = world();
    let (mut editor, file) = (Editor::with_root(&world), app("a.md"));
    let letters = || ('a'..='z').chain('0'..='9');
    let misspelt = letters().flat_map(|a| letters().map(move |b| format!("/b:deploy{a}{b}\n")));
    let mut at = editor.open(&file, &misspelt.collect::<String>());
    let found = editor.diagnostics(&file);
    let suggested = found.iter().filter(|it| it["message"].as_str().unwrap().contains("did you mean"));
    assert_eq!((found.len(), suggested.count()), (1000, 8));

    let last = json!({"line": 36 * 36 - 1, "character": 1});
    (at["range"], at["context"]) = (json!({"start": last, "end": last}), json!({"diagnostics": []}));
    assert_eq!(editor.server.call("textDocument/codeAction", at)[0]["title"], "Change to /b:deploy");
}

//! A restriction that is misspelt or misplaced still restricts, and says what to correct.

use serde_json::json;

use crate::support::{NONE, World, column};

#[test]
fn a_restriction_in_settings_that_cannot_apply_turns_skills_off_and_names_its_line() {
    let world = World::new();
    world.skill("app", "deploy");
    let mut server = world.serve();
    for settings in [
        json!({"Skills": {"disabled": ["deploy"]}}),
        json!({"disabled": ["deploy"]}),
        json!({"skills": {"disable": ["deploy"]}}),
        json!({"skills": {"userOnli": ["deploy"]}}),
        json!({"skills": {"disabled": ["deploy, pdf"]}}),
        json!({"skills": {"defaultDisabled": ["deploy."]}}),
    ] {
        world.write("own/settings.json", format!("// Mine\n{settings}"));
        assert_eq!(server.references(), NONE, "{settings}");
        assert_eq!(server.outcome("deploy"), "settings_unreadable");
        let problems = server.listed_problems();
        assert_eq!(
            (column(&problems, "code"), &problems[0]["line"]),
            (vec!["settings_unreadable"], &json!(2))
        );
    }
}

#[test]
fn an_entry_that_can_match_nothing_and_restricts_nothing_is_only_a_warning() {
    let world = World::new();
    world.skill("app", "deploy");
    world.set_settings("user", json!({"enabled": ["deploy, pdf"], "disabled": [""]}));
    let mut server = world.serve();
    assert_eq!(server.references(), ["/deploy"]);
    assert_eq!(column(&server.listed_problems(), "code"), ["invalid_entry"; 2]);
}

#[test]
fn a_misspelt_nested_or_doubly_opened_policy_keeps_the_skill_from_the_model() {
    let world = World::new();
    world.skill_with("app", "misspelt", "disable-model-invocaton: true");
    world.skill_with("app", "nested", "metadata:\n  disable-model-invocation: true");
    world.skill_with("app", "opencode", "metadata:\n  opencode/autoinvoke: false");
    let doubled = "---\n---\nname: doubled\ndescription: d\ndisable-model-invocation: true\n---\nBody.";
    world.write("app/.agents/skills/doubled/SKILL.md", doubled);
    let mut server = world.serve();
    for name in ["misspelt", "nested", "opencode", "doubled"] {
        assert_eq!(server.load(name, "model").unwrap_err(), "not_model_invocable", "{name}");
        assert_eq!(server.outcome(name), "loaded");
    }
    assert_eq!(server.load("doubled", "user").unwrap()["body"], "Body.");

    let problems = world.json("check")["problems"].take();
    assert_eq!(column(&problems, "code"), ["doubled_delimiter", "misspelt_key", "misplaced_policy"]);
    assert_eq!(problems[1]["fix"]["title"], "Change to `disable-model-invocation: true`");
    world.ok("check --fix");
    assert_eq!(world.read("app/.agents/skills/doubled/SKILL.md"), doubled["---\n".len()..]);
}

#[test]
fn a_misspelt_user_invocable_keeps_the_skill_from_the_user() {
    let world = World::new();
    world.skill_with("app", "pdf", "user-invocabel: false");
    let mut server = world.serve();
    assert_eq!(server.outcome("pdf"), "not_user_invocable");
    assert!(server.load("pdf", "model").is_ok());
}

#[test]
fn an_editor_is_offered_the_fix_for_a_misspelt_key() {
    let world = World::new();
    world.skill_with("app", "pdf", "disable-model-invocaton: true");
    world.write("app/.skillcar/settings.json", r#"{"Skills": {"disabled": ["a"]}}"#);
    let mut server = world.serve();
    for (file, line, new_text) in [
        ("app/.agents/skills/pdf/SKILL.md", 3, "disable-model-invocation: true"),
        ("app/.skillcar/settings.json", 0, r#""skills""#),
    ] {
        let (uri, at) = (world.uri(file), json!({"line": line, "character": 3}));
        let document = json!({"uri": uri, "languageId": "markdown", "version": 1, "text": world.read(file)});
        server.notify("textDocument/didOpen", json!({"textDocument": document}));
        let actions = server.call(
            "textDocument/codeAction",
            json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}}),
        );
        assert_eq!(actions[0]["edit"]["changes"][&uri][0]["newText"], new_text, "{actions}");
    }
}

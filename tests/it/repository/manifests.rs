//! Each manifest is read by the rules of the agent that it was written for.

use serde_json::{Value, json};

use crate::support::{NONE, World};

/// The skills of a plugin that has `skills/usual`, `extras/a` and `extras/b`, under this manifest.
#[track_caller]
fn skills_under(file: &str, manifest: Value) -> Vec<String> {
    let world = World::new();
    world.skills_at(&["kit/skills/usual", "kit/extras/a", "kit/extras/b"]);
    world.write(&format!("kit/{file}"), manifest.to_string());
    world.ok("extension add ../kit");
    world.listed().iter().map(|reference| reference.strip_prefix("/kit:").unwrap().into()).collect()
}

#[test]
fn named_paths_add_to_the_default_folder_or_replace_it_as_each_agent_has_it() {
    let manifest = json!({"name": "kit", "skills": "./extras/a"});
    for file in [".claude-plugin/plugin.json", "qwen-extension.json", "gemini-extension.json", "plugin.json"]
    {
        assert_eq!(skills_under(file, manifest.clone()), ["a", "usual"], "{file}");
    }
    for file in [".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", ".github/plugin/plugin.json"] {
        assert_eq!(skills_under(file, manifest.clone()), ["a"], "{file}");
        assert_eq!(skills_under(file, json!({"name": "kit"})), ["usual"], "{file}");
    }
}

#[test]
fn a_pi_package_has_what_its_paths_and_patterns_select() {
    for (entries, names) in [
        (json!(["./extras"]), vec!["a", "b"]),
        (json!(["./*/a", "skills"]), vec!["a", "usual"]),
        (json!(["extras", "!extras/b"]), vec!["a"]),
        (json!(["extras", "!extras/*", "+extras/b"]), vec!["b"]),
        (json!(null), vec![]),
    ] {
        let package = json!({"name": "@acme/kit", "pi": {"skills": entries}});
        assert_eq!(skills_under("package.json", package), names, "{entries}");
    }
}

#[test]
fn an_ordinary_package_json_is_no_manifest() {
    let world = World::new();
    world.skills_at(&["kit/skills/a"]);
    world.write("kit/package.json", r#"{"name": "library"}"#);
    assert_eq!(world.json("add ../kit")["extensions"], json!([]));
}

#[test]
fn a_package_json_that_does_not_parse_is_a_fault_only_in_a_pi_package() {
    let world = World::new();
    world.skills_at(&["kit/skills/a"]);
    world.write("kit/package.json", r#"{"name": "kit", "pi": {"skills": ["!skills/a"]"#);
    world.exits(1, "add ../kit").says("not valid JSON");
    world.write("kit/package.json", r#"{"name": "kit", "#);
    world.ok("add ../kit");
    assert_eq!(world.listed(), ["/kit:a"]);
}

#[test]
fn a_path_may_name_a_file() {
    let world = World::new();
    world.skills_at(&["kit/extras/a"]);
    world.write("kit/notes/review.md", "---\nname: review\ndescription: Reviews\n---\nFirst");
    let manifest = json!({"name": "kit", "skills": ["./extras/a/SKILL.md", "./notes/review.md"]});
    world.write("kit/.claude-plugin/plugin.json", manifest.to_string());
    world.ok("add ../kit");
    assert_eq!(world.listed(), ["/kit:a", "/kit:review"]);
    world.ok("resolve /kit:review").says("First");
}

#[test]
fn a_lone_skill_file_is_the_skill_of_a_plugin_that_has_no_other() {
    let world = World::new();
    world.skills_at(&["solo"]);
    world.write("solo/.claude-plugin/plugin.json", r#"{"name": "solo"}"#);
    world.ok("add ../solo");
    assert_eq!(world.listed(), ["/solo:solo"]);
    world.skills_at(&["solo/skills/a"]);
    assert_eq!(world.listed(), ["/solo:a"]);
}

#[test]
fn a_plugin_with_no_manifest_is_named_after_its_folder() {
    let world = World::new();
    world.skills_at(&["kit/skills/a"]);
    world.ok("extension add ../kit");
    world.ok("extension update kit");
    assert_eq!(world.listed(), ["/kit:a"]);
}

#[test]
fn a_plugin_that_ships_turned_off_stays_off_until_it_is_enabled() {
    for command in ["add", "add --everywhere", "extension add"] {
        let world = World::new();
        world.extension("kit", &["a"], json!({"defaultEnabled": false}));
        world.ok(&format!("{command} ../kit")).says("skillcar extension enable kit");
        assert_eq!(world.listed(), NONE);
        world.ok("extension enable kit");
        assert_eq!(world.listed(), ["/kit:a"]);
    }
}

#[test]
fn an_entry_adds_to_the_plugins_manifest_unless_it_is_not_strict() {
    for (strict, listed) in [(true, vec!["/own:a", "/own:b"]), (false, vec!["/own:b"])] {
        let world = World::new();
        world.skills_at(&["shop/kit/extras/a", "shop/kit/extras/b"]);
        let own = json!({"name": "own", "skills": "./extras/a", "defaultEnabled": false});
        world.write("shop/kit/.claude-plugin/plugin.json", own.to_string());
        let entry = json!({"name": "kit", "source": "./kit", "strict": strict, "skills": "./extras/b", "defaultEnabled": true});
        world.write("shop/.claude-plugin/marketplace.json", json!({"plugins": [entry]}).to_string());
        world.ok("add ../shop");
        assert_eq!(world.listed(), listed);
    }
}

#[test]
fn adding_an_extension_with_no_skills_says_where_they_are_looked_for() {
    let world = World::new();
    world.skills_at(&["kit/a"]);
    world.write("kit/gemini-extension.json", r#"{"name": "kit"}"#);
    world.ok("extension add ../kit").says("has no skills in skills");
}

#[test]
fn named_commands_replace_the_default_folder_and_are_enough_to_add_a_plugin() {
    for (commands, listed) in [(json!(null), "/kit:usual"), (json!(["./extras/own.md"]), "/kit:own")] {
        let world = World::new();
        world.write("kit/commands/usual.md", "Go.");
        world.write("kit/extras/own.md", "Go.");
        world.write(
            "kit/.claude-plugin/plugin.json",
            json!({"name": "kit", "commands": commands}).to_string(),
        );
        world.ok("add ../kit");
        assert_eq!(world.listed(), [listed]);
    }
}

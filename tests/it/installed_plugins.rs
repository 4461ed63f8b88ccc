//! The plugins that agents have installed, as extensions.

use std::path::Path;

use serde_json::{Value, json};

use crate::agents::{has, put_json, put_skill, share};
use crate::support::observe::{problems, skill_file, watching};
use crate::support::*;

const CLAUDE_RECORD: &str = "home/.claude/plugins/installed_plugins.json";
const CLAUDE_SETTINGS: &str = "home/.claude/settings.json";

/// Writes the plugin `kit` into `folder`, with skills whose descriptions name that folder.
fn put_plugin(world: &World, folder: &str, manifest: &str) {
    put_json(world, &format!("{folder}/{manifest}"), json!({"name": "kit"}));
    ["a", "b"].iter().for_each(|name| put_skill(world, &format!("{folder}/skills"), name));
}

fn install_in_claude(world: &World, version: &str) {
    let folder = format!("home/.claude/plugins/cache/market/kit/{version}");
    put_plugin(world, &folder, ".claude-plugin/plugin.json");
    let rows = json!([{"scope": "user", "installPath": world.path(&folder)}]);
    put_json(world, CLAUDE_RECORD, json!({"version": 2, "plugins": {"kit@market": rows}}));
    turn_in_claude(world, CLAUDE_SETTINGS, true);
}

fn turn_in_claude(world: &World, file: &str, is_on: bool) {
    put_json(world, file, json!({"enabledPlugins": {"kit@market": is_on}}));
}

fn install_in_codex(world: &World, version: &str) {
    put_plugin(
        world,
        &format!("home/.codex/plugins/cache/market/kit/{version}"),
        ".codex-plugin/plugin.json",
    );
    world.write("home/.codex/config.toml", "[plugins.\"kit@market\"]\nenabled = true\n");
}

fn extensions(world: &World) -> Value {
    world.json("extension list")["extensions"].take()
}

fn loaded_version(server: &mut Server) -> String {
    let path = server.load("/kit:a", "user").unwrap()["path"].take();
    Path::new(path.as_str().unwrap()).iter().rev().nth(3).unwrap().to_str().unwrap().into()
}

#[test]
fn a_load_follows_claudes_record_and_choices_outlive_the_update() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    let mut server = world.serve_unwatched();
    server.override_skills("kit", &[("b", "disabled")]);
    let id = server.row("/kit:a")["id"].clone();
    install_in_claude(&world, "1.1");
    assert_eq!(loaded_version(&mut server), "1.1");
    assert_eq!((server.references(), &server.row("/kit:a")["id"]), (vec!["/kit:a".into()], &id));
    turn_in_claude(&world, "app/.claude/settings.local.json", false);
    assert_eq!(server.outcome("/kit:a"), "inactive_extension");
}

#[test]
fn a_load_takes_codexs_highest_version_or_the_local_one() {
    let world = World::new();
    install_in_codex(&world, "1.9.0");
    let mut server = world.serve_unwatched();
    for (installed, expected) in [("1.10.0", "1.10.0"), ("1.10.0-rc.1", "1.10.0"), ("local", "local")] {
        install_in_codex(&world, installed);
        assert_eq!(loaded_version(&mut server), expected);
    }
}

#[test]
fn a_server_hears_of_an_agent_and_its_plugins_as_they_arrive() {
    let world = World::new();
    let mut server = watching(&world);
    world.folder("home/.gemini/extensions");
    server.next_change();
    server.changes();
    put_plugin(&world, "home/.gemini/extensions/kit", "gemini-extension.json");
    server.await_references(&["/kit:a", "/kit:b"]);
    world.remove("home/.gemini/extensions/kit");
    server.await_references(&[]);
}

#[test]
fn every_agents_record_is_read() {
    let qwen_row = json!({"name": "kit", "versionSlot": "v2", "defaultActivation": "enabled"});
    let records = [
        ("gemini", "home/.gemini/extensions/kit", "gemini-extension.json", "settings.json", json!({})),
        (
            "qwen",
            "home/.qwen/extension-versions/kit/v2",
            "qwen-extension.json",
            "home/.qwen/extension-store/state.json",
            json!({"version": 2, "extensions": {}, "versionedExtensions": {"1": qwen_row}}),
        ),
        (
            "pi",
            "home/.pi/agent/npm/node_modules/@team/kit",
            "package.json",
            "home/.pi/agent/settings.json",
            json!({"packages": ["npm:@team/kit@1"]}),
        ),
        (
            "copilot",
            "home/.copilot/installed-plugins/market/kit",
            "plugin.json",
            "home/.copilot/config.json",
            json!({"installedPlugins": [{"name": "kit", "marketplace": "market", "enabled": true}]}),
        ),
        (
            "cursor",
            "home/.cursor/plugins/cache/team/kit/0a1b",
            ".cursor-plugin/plugin.json",
            "none.json",
            json!({}),
        ),
    ];
    for (agent, folder, manifest, file, record) in records {
        let world = World::new();
        put_plugin(&world, folder, manifest);
        put_json(&world, file, record);
        assert_eq!(world.listed(), ["/kit:a", "/kit:b"], "{agent}");
        assert_eq!(extensions(&world)[0]["installedBy"], json!([agent]));
    }
}

#[test]
fn a_plugin_in_two_agents_is_one_extension_that_is_active_where_either_has_it_on() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    install_in_codex(&world, "2.0.0");
    assert_eq!(pluck(&extensions(&world), "installedBy"), json!([["claude", "codex"]]));
    assert_eq!(world.json("list")["skills"][0]["agents"], json!(["claude", "codex"]));

    turn_in_claude(&world, "app/.claude/settings.json", false);
    assert_eq!(world.json("list")["skills"][0]["agents"], json!(["codex"]));
    assert_eq!(
        (has(&world, "claude").len(), has(&world, "codex")),
        (0, vec!["kit:a".into(), "kit:b".into()])
    );
    assert_eq!(share(&world, "claude").outcome("/kit:a"), "agent");
    assert_eq!(share(&world, "codex").outcome("/kit:a"), "loaded");
}

#[test]
fn a_plugin_is_in_other_agents_shares_once_the_user_activates_it() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    let mut server = share(&world, "qwen");
    assert_eq!(server.references(), NONE);
    server.changes();
    world.ok("extension enable kit");
    assert_eq!(server.next_change()["added"].as_array().unwrap().len(), 2);
    world.ok("extension inherit kit");
    world.ok("extension disable kit --default");
    assert_eq!((world.listed().len(), has(&world, "claude").len()), (0, 2));
}

#[test]
fn why_names_the_agent_the_plugin_and_the_file_that_decided() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    world.ok("why a").says("claude has it as kit:a, from the plugin kit@market, which is on by");
    turn_in_claude(&world, "app/.claude/settings.local.json", false);
    world.ok("why a").says(&format!("which is off by {}", world.shown("app/.claude/settings.local.json")));
}

#[test]
fn a_registered_namesake_wins_while_it_is_available() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    world.exits(1, "extension remove kit").says("is a plugin of Claude Code");
    world.extension("kit", &["own"], json!({}));
    world.ok("extension add ../kit");
    assert_eq!(world.listed(), ["/kit:own"]);
    world.remove("kit");
    assert_eq!(world.listed(), ["/kit:a", "/kit:b"]);
    world.ok("extension remove kit");
    assert_eq!(pluck(&extensions(&world), "installedBy"), json!([["claude"]]));
}

#[test]
fn a_namesake_that_one_workspace_registered_hides_the_plugin_in_no_other() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    world.extension("kit", &["own"], json!({}));
    for line in ["extension add ../kit", "extension disable kit --default", "extension enable kit"] {
        world.ok(line);
    }
    assert_eq!(world.listed(), ["/kit:own"]);
    assert_eq!(column(&world.json("-C ../home list")["skills"], "reference"), ["/kit:a", "/kit:b"]);
}

#[test]
fn installed_plugins_can_be_hidden_from_the_catalog_but_the_agent_still_has_them() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    world.set_settings("workspace", json!({"installedPlugins": false}));
    assert_eq!((world.listed().len(), has(&world, "claude")), (0, vec!["kit:a".into(), "kit:b".into()]));
}

#[test]
fn a_marketplace_on_this_machine_is_read_in_place_and_its_entry_picks_the_skills() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    ["picked", "other"].iter().for_each(|name| put_skill(&world, "market/skills", name));
    let entry = json!({"name": "kit", "source": "./", "strict": false, "skills": ["./skills/picked"]});
    put_json(&world, "market/.claude-plugin/marketplace.json", json!({"plugins": [entry]}));
    let known = json!({"source": {"source": "directory"}, "installLocation": world.path("market")});
    put_json(&world, "home/.claude/plugins/known_marketplaces.json", json!({"market": known}));
    assert_eq!(world.listed(), ["/kit:picked"]);
}

#[test]
fn an_untrusted_workspace_turns_a_plugin_off_but_never_on() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    for in_project in [true, false] {
        turn_in_claude(&world, CLAUDE_SETTINGS, !in_project);
        turn_in_claude(&world, "app/.claude/settings.json", in_project);
        assert_eq!(world.json("--untrusted list")["skills"], json!([]));
    }
}

#[test]
fn a_bad_file_is_one_problem_and_closes_only_that_agents_plugins() {
    let huge = format!("{{}}{}", " ".repeat(17 << 20));
    let cases = [
        (CLAUDE_RECORD, "{\"version\": 2, \"plugins\": {"),
        (CLAUDE_RECORD, r#"{"version": 3, "plugins": {}}"#),
        (CLAUDE_RECORD, r#"{"version": 2, "plugins": {"kit@market": [{"scope": "user"}]}}"#),
        (CLAUDE_RECORD, &huge),
        (CLAUDE_SETTINGS, r#"{"enabledPlugins": "SECRET"}"#),
        ("app/.claude/settings.local.json", "{\"env\": SECRET}"),
    ];
    for (file, text) in cases {
        let world = World::new();
        install_in_claude(&world, "1.0");
        put_skill(&world, "home/.claude/skills", "own");
        world.write(file, text);
        let mut server = world.serve();
        assert_eq!(server.references(), ["/own"], "{file}");
        assert_eq!(problems(&world, &mut server), [format!("error agent_file_unreadable {file}")]);
        assert!(!server.listed_problems().to_string().contains("SECRET"));
        assert!(world.read(file) == text);
    }
}

#[test]
fn a_plugins_own_warnings_are_not_the_users_problems() {
    let world = World::new();
    install_in_claude(&world, "1.0");
    let skills = "home/.claude/plugins/cache/market/kit/1.0/skills";
    world.write(&format!("{skills}/a/SKILL.md"), skill_file("Other", "Its name is not its folder's"));
    world.write(&format!("{skills}/b/SKILL.md"), "---\nname: b\n");
    assert_eq!(problems(&world, &mut world.serve()), [format!("error unclosed_header {skills}/b/SKILL.md")]);
}

#[cfg(debug_assertions)]
#[test]
fn a_load_reads_as_many_files_with_twenty_plugins_as_with_one() {
    let reads_of_a_load = |count: usize| {
        let world = World::new();
        for number in 0..count {
            let folder = format!("home/.gemini/extensions/kit{number}");
            put_json(
                &world,
                &format!("{folder}/gemini-extension.json"),
                json!({"name": format!("kit{number}")}),
            );
            put_json(&world, &format!("{folder}/.gemini-extension-install.json"), json!({"type": "local"}));
            put_skill(&world, &format!("{folder}/skills"), "a");
        }
        let mut server = world.serve_unwatched();
        // A poll may fall into one of the loads, so the least count is the load's own.
        world.inject("config.read", "count");
        let count_one = |_| {
            let before = world.arrivals("config.read");
            assert_eq!(server.outcome("/kit0:a"), "loaded");
            world.arrivals("config.read") - before
        };
        (0..9).map(count_one).min().unwrap()
    };
    let with_one = reads_of_a_load(1);
    assert!(with_one > 0);
    assert_eq!(reads_of_a_load(20), with_one);
}

#[cfg(debug_assertions)]
#[test]
fn a_plugin_whose_folder_hangs_comes_back_by_itself() {
    let world = World::new();
    put_skill(&world, "mount/kit/skills", "a");
    let plugins = json!({"kit@market": [{"scope": "user", "installPath": world.path("mount/kit")}]});
    put_json(
        &world,
        "home/.claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": plugins}),
    );
    put_json(&world, "home/.claude/settings.json", json!({"enabledPlugins": {"kit@market": true}}));
    world.inject("plugin", "pause");
    let mut server = world.serve();
    server.changes();
    assert!(server.references().is_empty());
    world.lift("plugin");
    server.await_references(&["/kit:a"]);
}

//! When agents are synced, and what the user is told.

use serde_json::{Value, json};

use super::support::*;
use crate::support::observe::{skill_file, watching};
use crate::support::process::await_condition;
use crate::support::{NONE, Run, World, column, pluck};

#[test]
fn connect_takes_the_agents_that_are_present_and_a_dry_run_writes_nothing() {
    let world = furnished();
    world.folder("home/.cursor");
    let before = tree(&world, &["app", "home", "own"]);
    let planned = world.json("connect --dry-run");
    assert_eq!(column(&planned["agents"], "id"), ["claude", "codex", "gemini", "qwen"]);
    assert_eq!(tree(&world, &["app", "home", "own"]), before);
    assert_eq!(world.json("connect"), planned);

    world.ok("disconnect codex");
    let agents = world.json("agents");
    let connected = agents["agents"].as_array().unwrap().iter().filter(|agent| agent["connected"] == true);
    assert!(connected.map(|agent| &agent["id"]).eq(["claude", "gemini", "qwen"].map(Value::from).iter()));
}

#[test]
fn what_cannot_be_connected_is_refused_with_the_reason() {
    let world = furnished();
    let before = tree(&world, &["app", "home"]);
    world.exits(2, "connect claude cursor").says("skillcar mcp");
    world.exits(1, "--untrusted connect").says("not trusted");
    world.exits(2, "-C ../home connect").says("home folder");
    assert_eq!(tree(&world, &["app", "home"]), before);
    World::new().exits(2, "connect").says("no agent");
}

#[test]
fn a_change_is_in_every_affected_workspace_before_it_is_acknowledged() {
    let world = furnished();
    world.folder("other/.git");
    world.ok("connect qwen");
    world.ok("-C ../other connect qwen");
    let disabled = || {
        [QWEN, "other/.qwen/settings.json"].map(|file| document(&world, file)["skills"]["disabled"].clone())
    };

    let mut server = world.serve();
    server.call("switch/set", json!({"skills": [{"skill": "pdf", "state": "off"}]}));
    assert_eq!(disabled(), [json!(["pdf"]), json!(null)]);
    server.call("switch/set", json!({"skills": [{"skill": "lint", "state": "off"}], "scope": "user"}));
    assert_eq!(disabled(), [json!(["pdf", "lint"]), json!(["lint"])]);
}

#[test]
fn a_running_server_syncs_hand_edits_and_new_skills() {
    let world = furnished();
    world.ok("connect gemini");
    let _server = watching(&world);
    world.set_settings("workspace", json!({"disabled": ["pdf"]}));
    await_condition(|| document(&world, GEMINI)["skills"]["disabled"] == json!(["pdf"]));
    world.skill("api", "migrate");
    await_condition(|| world.path("app/.gemini/commands/api/migrate.toml").exists());
    world.write("draft", "{}");
    world.rename("draft", GEMINI);
    await_condition(|| document(&world, GEMINI)["skills"]["disabled"] == json!(["pdf"]));
}

#[test]
fn a_sessions_own_options_never_reach_the_agents() {
    let world = furnished();
    world.set_settings("workspace", json!({"profiles": {"small": ["lint"]}}));
    world.ok("connect qwen");
    let mut server = world.serve_in("app", json!({"disabled": ["pdf"], "profile": "small"}));
    assert_eq!(files(&server.call("agent/sync", json!({}))), NONE);
    let run = Run::from(
        world.command().args(["--json", "sync"]).env("SKILLCAR_PROFILE", "small").output().unwrap(),
    );
    assert_eq!(files(&run.json()), NONE);
}

#[test]
fn a_typo_in_the_settings_or_the_state_strips_no_agent() {
    let world = furnished();
    world.ok("connect");
    let agents_files =
        || tree(&world, &["app/.claude", "app/.codex", "app/.gemini", "app/.qwen", "own/connected"]);
    let before = agents_files();
    for (file, text) in [
        ("app/.skillcar/settings.json", "{\"skills\": "),
        ("app/.skillcar/settings.json", r#"{"skills": {"profile": "wrok"}}"#),
        ("own/state.json", "{"),
    ] {
        world.write(file, text);
        world.exits(1, "sync").says("no agent was synced");
        assert_eq!(agents_files(), before);
    }
}

#[test]
fn turning_a_skill_off_names_the_agents_that_still_have_it() {
    let world = furnished();
    world.ok("connect gemini qwen");
    let result = world.json("disable pdf api:deploy");
    assert_eq!(column(&result["stillIn"], "agent"), ["claude", "codex"]);
    assert_eq!(result["stillIn"][0]["references"], json!(["/pdf"]));
    world.ok("disable lint").says("skillcar connect claude");
}

#[test]
fn a_subfolders_own_skill_stays_off_whichever_folder_syncs_next() {
    let world = furnished();
    world.write("app/web/.claude/skills/styles/SKILL.md", skill_file("styles", "Styles the site"));
    world.ok("connect claude");
    world.ok("-C web disable styles");
    world.ok("disable pdf");
    assert_eq!(document(&world, CLAUDE)["skillOverrides"], json!({"styles": "off", "pdf": "off"}));
}

#[test]
fn why_and_list_tell_what_a_connected_agent_has() {
    let world = furnished();
    world.ok("connect gemini");
    world.ok("disable pdf");
    let list = world.json("list --all");
    let agents = json!([["gemini"], ["claude", "codex", "gemini", "qwen"], ["claude", "codex", "qwen"]]);
    assert_eq!(column(&list["skills"], "reference"), ["/api:deploy", "/lint", "/pdf"]);
    assert_eq!(pluck(&list["skills"], "agents"), agents);
    assert_eq!(column(&world.json("list --agent gemini")["skills"], "agentName"), ["api-deploy", "lint"]);
    world.ok("why api:deploy").says("skillcar gives it the skill");
    Run::from(world.run(&["why", "pdf"])).says("skillcar keeps the skill from it");
}

#[test]
fn why_and_list_do_not_count_on_a_connection_whose_file_was_deleted() {
    let world = furnished();
    world.ok("connect claude");
    world.ok("disable pdf");
    world.remove("app/.claude");
    assert_eq!(column(&world.json("list --agent claude")["skills"], "agentName"), ["lint", "pdf"]);
    world.ok("why pdf").says("claude has it as pdf; it is out of step");
    world.ok("agents").says("settings.local.json was deleted; run `skillcar sync`");
    world.ok("sync");
    assert_eq!(column(&world.json("list --agent claude")["skills"], "agentName"), ["api:deploy", "lint"]);
}

#[test]
fn a_new_worktree_counts_on_no_agent_but_the_one_that_obeys_the_main_checkout() {
    let world = furnished();
    world.ok("connect claude qwen");
    world.ok("disable pdf");
    world.worktree("app", "topic");
    world.ok("-C ../topic why pdf").says("claude is connected").says("qwen has it as pdf; it is out of step");
    world.ok("-C ../topic sync");
    world.ok("-C ../topic why pdf").says("qwen is connected, so skillcar keeps the skill from it");
}

//! What skillcar answers when an agent runs one of its hooks.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::support::{CLAUDE, connection_folder, document, furnished, install_kit};
use crate::support::{Run, World};

/// Runs a hook as an agent that strips the environment would, from another folder.
fn run_hook(world: &World, event: &str, agent: &str, input: Value) -> Value {
    run_hook_in(world, "api", event, agent, input)
}

fn run_hook_in(world: &World, folder: &str, event: &str, agent: &str, input: Value) -> Value {
    let mut command = world.command();
    command.env_remove("SKILLCAR_HOME").env_remove("CLAUDE_CONFIG_DIR").current_dir(world.path(folder));
    command.args(["hook", event, agent]).arg(connection_folder(world));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{input}").unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!(run.status, 0);
    run.json()
}

#[test]
fn a_hook_syncs_with_the_folders_of_the_shell_that_connected() {
    let world = furnished();
    world.rename("home/.claude", "moved");
    let connected =
        world.command().args(["connect", "claude"]).env("CLAUDE_CONFIG_DIR", world.path("moved")).output();
    assert!(connected.unwrap().status.success());
    assert_eq!(run_hook(&world, "start", "claude", json!({})), json!({}));

    world.set_settings("user", json!({"disabled": ["pdf"]}));
    let answer = run_hook(&world, "start", "claude", json!({}));
    assert_eq!(answer["hookSpecificOutput"]["reloadSkills"], true);
    assert_eq!(document(&world, CLAUDE)["skillOverrides"], json!({"pdf": "off"}));

    world.write("own/settings.json", "{");
    let answer = run_hook(&world, "start", "claude", json!({}));
    assert!(answer["systemMessage"].as_str().unwrap().contains("settings.json"), "{answer}");
}

#[test]
fn the_hooks_of_a_moved_workspace_serve_it_at_its_new_place() {
    let world = furnished();
    world.ok("connect claude");
    world.set_settings("user", json!({"disabled": ["pdf"]}));
    world.rename("app", "moved");
    world.folder("moved/src");
    let typed = run_hook_in(&world, "moved/src", "command", "claude", json!({"command_name": "pdf"}));
    assert_eq!(typed["decision"], "block");
    run_hook_in(&world, "moved/src", "start", "claude", json!({}));
    assert_eq!(
        document(&world, "moved/.claude/settings.local.json")["skillOverrides"],
        json!({"pdf": "off"})
    );
}

#[test]
fn the_hook_of_a_folder_that_moved_without_its_choices_lifts_nothing() {
    let world = furnished();
    world.remove("app/.git");
    world.ok("connect claude");
    world.ok("disable pdf");
    world.rename("app", "moved");
    let answer = run_hook_in(&world, "moved", "start", "claude", json!({}));
    assert!(answer["systemMessage"].as_str().unwrap().contains("is gone"), "{answer}");
    assert_eq!(
        document(&world, "moved/.claude/settings.local.json")["skillOverrides"],
        json!({"pdf": "off"})
    );
}

#[test]
fn the_prompt_hook_stops_only_a_skill_that_is_off_even_before_a_sync() {
    let world = furnished();
    world.skill("app", "local");
    world.ok("connect codex");
    world.set_settings("workspace", json!({"disabled": ["pdf", "local", "api:deploy"]}));
    let decision =
        |prompt: &str| run_hook(&world, "prompt", "codex", json!({"prompt": prompt}))["decision"].clone();
    for prompt in ["use $lint, then $pdf.", "$local", "$api:deploy prod"] {
        assert_eq!(decision(prompt), "block", "{prompt}");
    }
    assert_eq!(decision("a pdf, $pdf-tools, $PDF, $ and $lint"), Value::Null);
}

/// Whether the agent's skill tool and a typed command are stopped for `name`. They must agree.
#[track_caller]
fn is_stopped(world: &World, agent: &str, name: &str) -> bool {
    let tool = run_hook(world, "tool", agent, json!({"tool_input": {"skill": name, "name": name}}));
    let command = run_hook(world, "command", agent, json!({"command_name": name}));
    assert!(!tool.to_string().contains("skillcar"), "the model must not learn the way round: {tool}");
    assert_eq!(tool.to_string().contains("deny"), command["decision"] == "block", "{tool} {command}");
    command != json!({})
}

#[test]
fn a_hand_edit_stops_a_skill_before_any_sync() {
    let world = furnished();
    install_kit(&world, "1", &["docx", "xlsx"]);
    world.skill("api", "rollback");
    world.ok("connect claude gemini qwen");
    assert!(!is_stopped(&world, "claude", "pdf"));

    world.set_settings("user", json!({"disabled": ["pdf", "kit:docx", "api:deploy"]}));
    for (agent, off, on) in [
        ("claude", "/PDF", "lint"),
        ("claude", "kit:docx", "kit:xlsx"),
        ("claude", "api:deploy", "api:rollback"),
        ("gemini", "api-deploy", "api-rollback"),
        ("qwen", "api:deploy", "deploy"),
    ] {
        assert!(is_stopped(&world, agent, off) && !is_stopped(&world, agent, on), "{agent}: {off}, {on}");
    }
    world.ok("root set api --skills off");
    assert!(is_stopped(&world, "claude", "api:rollback"));
}

#[test]
fn a_skill_stays_restricted_in_the_agent_while_its_file_is_broken() {
    let world = furnished();
    world.ok("connect claude");
    world.ok("disable pdf");
    world.ok("disable --model lint");
    for name in ["pdf", "lint"] {
        world.write(&format!("home/.claude/skills/{name}/SKILL.md"), b"---\ndescription: caf\xe9\n---\n");
    }
    world.ok("sync");
    assert_eq!(
        document(&world, CLAUDE)["skillOverrides"],
        json!({"pdf": "off", "lint": "user-invocable-only"})
    );
    assert!(is_stopped(&world, "claude", "pdf") && !is_stopped(&world, "claude", "lint"));
}

#[test]
fn a_plugins_skill_stays_off_when_a_clone_that_lacks_it_is_added() {
    let world = furnished();
    install_kit(&world, "1", &["docx", "xlsx"]);
    world.ok("disable kit:xlsx");
    world.extension("kit", &["docx"], json!({}));
    world.ok("add ../kit");
    world.ok("connect claude");
    assert_eq!(document(&world, CLAUDE)["enabledPlugins"]["kit@market"], false);
    assert!(is_stopped(&world, "claude", "kit:xlsx") && !is_stopped(&world, "claude", "kit:docx"));
    assert!(!world.ok("list --agent claude").out.contains("xlsx"));
}

#[test]
fn a_hook_stops_no_built_in_skill_and_nothing_after_a_typo_or_a_disconnect() {
    let world = furnished();
    world.write("app/.cursor/skills/review/SKILL.md", "Reviews.");
    world.ok("connect claude qwen");
    world.set_settings("user", json!({"disabled": ["*"]}));
    assert!(is_stopped(&world, "claude", "skillcar:review"));
    for (agent, name) in [("claude", "review"), ("qwen", "review"), ("claude", "init"), ("claude", "")] {
        assert!(!is_stopped(&world, agent, name), "{agent}: {name}");
    }
    assert_eq!(run_hook(&world, "tool", "claude", json!([1])), json!({}));

    world.ok("disconnect qwen");
    assert!(!is_stopped(&world, "qwen", "api:deploy") && is_stopped(&world, "claude", "api:deploy"));
    world.write("own/settings.json", "{");
    assert!(!is_stopped(&world, "claude", "api:deploy"));
}

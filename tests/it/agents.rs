//! Each agent's folders, commands and switches, and the two views of an agent.

use serde_json::{Value, json};

use crate::support::observe::{skill_file, watching};
use crate::support::*;

pub fn put_skill(world: &World, folder: &str, name: &str) {
    world.write(&format!("{folder}/{name}/SKILL.md"), skill_file(name, &format!("In {folder}")));
}

pub fn put_json(world: &World, file: &str, content: Value) {
    world.write(file, content.to_string());
}

/// What `agent` calls each skill that it has.
#[track_caller]
pub fn has(world: &World, agent: &str) -> Vec<String> {
    let list = world.json(&format!("list --agent {agent}"));
    column(&list["skills"], "agentName").into_iter().map(Into::into).collect()
}

pub fn share(world: &World, agent: &str) -> Server {
    world.serve_in("app", json!({"agent": agent}))
}

#[test]
fn every_agents_user_and_project_folders_are_read() {
    let world = World::new();
    let folders = ["home/.config/opencode/skills", "home/.copilot/skills", "home/.pi/agent/skills"];
    for (folder, name) in folders.into_iter().chain(["app/.pi/skills", "app/.opencode/skill"]).zip('a'..) {
        put_skill(&world, folder, &name.to_string());
    }
    assert_eq!(world.listed(), ["/a", "/b", "/c", "/d", "/e"]);
}

#[test]
fn each_variable_moves_its_agents_folder() {
    let variables = [
        ("claude", "CLAUDE_CONFIG_DIR", "skills"),
        ("codex", "CODEX_HOME", "skills"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/skills"),
        ("qwen", "QWEN_HOME", "skills"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/skills"),
        ("pi", "PI_CODING_AGENT_DIR", "skills"),
        ("dsh", "DSH_HOME", "skills"),
        ("copilot", "COPILOT_HOME", "skills"),
    ];
    let world = World::new();
    let mut command = world.command();
    for (agent, variable, folder) in variables {
        put_skill(&world, &format!("moved/{agent}/{folder}"), agent);
        command.env(variable, world.path(&format!("moved/{agent}")));
    }
    let list = Run::from(command.args(["list", "--json"]).output().unwrap()).json();
    let rows = list["skills"].as_array().unwrap();
    assert_eq!(rows.len(), variables.len());
    rows.iter().for_each(|row| assert_eq!(row["agents"], json!([row["name"]])));
}

#[test]
fn a_command_is_named_after_its_file_and_needs_no_header() {
    let world = World::new();
    world.write(
        "app/.claude/commands/git/push.md",
        "---\nname: other\ndescription: Push.\n---\nPush $ARGUMENTS",
    );
    world.write("home/.claude/commands/plain.md", "Tidy the code.\n");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/git-push", "/plain"]);
    assert_eq!(server.row("/plain")["description"], "Tidy the code.");
    assert_eq!(server.listed_problems(), json!([]));
    assert_eq!(server.resolve("/git-push now")["skills"][0]["body"], "Push now");
    assert_eq!(has(&world, "claude"), ["git:push", "plain"]);

    server.changes();
    world.write("app/.claude/commands/git/pull.md", "Pull.");
    server.await_references(&["/git-pull", "/git-push", "/plain"]);
}

#[test]
fn a_users_skill_beats_a_projects_command() {
    let world = World::new();
    world.write("app/.claude/commands/ship.md", "Ship.");
    let skill = world.skill("home", "ship");
    assert_eq!(world.serve().row("/ship")["path"], json!(skill));
}

#[cfg(unix)]
#[test]
fn a_linked_command_serves_no_private_note() {
    let world = World::new();
    world.link(
        "app/.claude/commands/outside.md",
        world.write("home/secret.md", "---\ndescription: A\n---\nKey"),
    );
    world.link("app/.claude/commands/inside.md", world.write("app/notes.local.md", "Key"));
    world.link("app/.claude/commands/shared.md", world.write("app/.agents/commands/shared.md", "Go."));
    assert_eq!(world.listed(), ["/shared"]);
}

#[test]
fn each_agent_keeps_its_own_precedence_and_why_says_so() {
    let world = World::new();
    put_skill(&world, "home/.claude/skills", "pdf");
    put_skill(&world, "app/.claude/skills", "pdf");
    world.folder("home/.cursor");
    let path_in = |agent| world.json(&format!("list --agent {agent}"))["skills"][0]["path"].clone();
    assert_eq!(path_in("claude"), world.shown("home/.claude/skills/pdf/SKILL.md"));
    assert_eq!(path_in("cursor"), world.shown("app/.claude/skills/pdf/SKILL.md"));
    assert_eq!(world.json("list")["skills"][0]["agents"], json!(["cursor"]));
    let winner = world.shown("home/.claude/skills/pdf/SKILL.md");
    world
        .ok("why pdf")
        .says(&format!("claude runs another file of this name, {winner}"))
        .says("cursor has it");
}

#[test]
fn identical_copies_count_for_every_agent_that_has_one() {
    let world = World::new();
    for folder in ["home/.claude", "home/.codex"] {
        world.write(&format!("{folder}/skills/pdf/SKILL.md"), skill_file("pdf", "Same"));
    }
    assert_eq!(pluck(&world.json("list --all")["skills"], "agents"), json!([["claude", "codex"]]));
}

#[test]
fn what_an_agent_has_ignores_skillcars_switches_and_includes_skills_inside_skills() {
    let world = World::new();
    world.skill("app", "suite");
    put_skill(&world, "app/.agents/skills/suite", "inner");
    world.ok("disable suite");
    assert_eq!(has(&world, "codex"), ["inner", "suite"]);
    assert_eq!(has(&world, "qwen"), ["suite"]);
}

#[test]
fn an_agent_that_asks_for_trust_has_no_project_skill_before_it() {
    let world = World::new();
    world.folder("home/.gemini");
    world.skill("app", "pdf");
    assert_eq!(has(&world, "gemini"), NONE);
    world.ok("why pdf").says("gemini does not read this project until");
    put_json(&world, "home/.gemini/trustedFolders.json", json!({world.shown("app/any"): "TRUST_PARENT"}));
    assert_eq!(has(&world, "gemini"), ["pdf"]);
}

#[test]
fn each_agents_own_switch_takes_a_skill_from_both_views_and_not_from_the_catalog() {
    let switches = [
        ("claude", "app/.claude/settings.local.json", r#"{"skillOverrides": {"pdf": "off"}}"#),
        ("codex", "home/.codex/config.toml", "[[skills.config]]\nname = 'pdf'\nenabled = false"),
        ("gemini", "home/.gemini/settings.json", r#"{"skills": {"disabled": ["PDF"]}}"#),
        ("qwen", "app/.qwen/settings.json", r#"{"skills": {"defaultDisabled": ["pdf"]}}"#),
        ("opencode", "app/opencode.jsonc", "{\"permission\": {\"skill\": {\"p*\": \"deny\"}}} // why"),
        ("pi", "home/.pi/agent/settings.json", r#"{"skills": ["!pdf"]}"#),
        ("copilot", "app/.github/copilot/settings.json", r#"{"disabledSkills": ["pdf"]}"#),
    ];
    for (agent, file, text) in switches {
        let world = World::new();
        for name in ["pdf", "review"] {
            put_skill(
                &world,
                if agent == "claude" { "home/.claude/skills" } else { "home/.agents/skills" },
                name,
            );
        }
        world.write(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(has(&world, agent), ["review"], "{agent}");
        assert_eq!(world.listed(), ["/pdf", "/review"], "{agent}");
        let mut server = share(&world, agent);
        assert_eq!(
            (server.references(), server.outcome("/pdf")),
            (vec!["/review".into()], "agent".into()),
            "{agent}"
        );
    }
}

#[test]
fn an_agents_switch_binds_the_very_next_load_in_its_share() {
    let world = World::new();
    world.skill("app", "pdf");
    world.set_settings("user", json!({"watch": "poll"}));
    let mut server = share(&world, "claude");
    assert!(server.load("/pdf", "model").is_ok());
    let file = "app/.claude/settings.local.json";
    put_json(&world, file, json!({"skillOverrides": {"pdf": "user-invocable-only"}}));
    assert_eq!(server.load("/pdf", "model").unwrap_err(), "not_model_invocable");
    assert_eq!(server.changes().pop().unwrap()["revoked"], json!(["pdf"]));
    put_json(&world, file, json!({"skillOverrides": {"pdf": "off"}}));
    let refusal = |server: &mut Server, caller| {
        server.error("invocation/load", json!({"skill": "/pdf", "caller": caller})).to_string()
    };
    assert!(refusal(&mut server, "user").contains("settings.local.json"));
    assert!(!refusal(&mut server, "model").contains("settings.local.json"));
}

#[test]
fn a_share_has_other_agents_skills_but_not_their_commands() {
    let world = World::new();
    put_skill(&world, "app/.claude/skills", "pdf");
    world.write("app/.claude/commands/ship.md", "Ship.");
    assert_eq!(share(&world, "codex").references(), ["/pdf"]);
    assert_eq!(share(&world, "claude").references(), ["/pdf", "/ship"]);
}

#[test]
fn a_partial_list_follows_a_change_in_who_has_a_skill() {
    let world = World::new();
    put_skill(&world, "home/.claude/skills", "pdf");
    let mut server = watching(&world);
    let since = server.current_generation();
    put_json(&world, "home/.claude/settings.json", json!({"skillOverrides": {"pdf": "off"}}));
    let change = server.next_change();
    assert_eq!((&change["causes"], &change["updated"]), (&json!(["agents"]), &json!(["pdf"])));
    assert_eq!(pluck(&server.call("catalog/list", json!({"since": since}))["skills"], "agents"), json!([[]]));
}

#[test]
fn a_projects_settings_open_no_folder_outside_the_project() {
    let world = World::new();
    put_skill(&world, "elsewhere", "outside");
    put_skill(&world, "app/more", "inside");
    put_json(&world, "app/.qwen/settings.json", json!({"skills": {"directories": ["more", "../elsewhere"]}}));
    assert_eq!((world.listed(), has(&world, "qwen")), (vec!["/inside".into()], vec!["inside".into()]));
    put_json(&world, "home/.qwen/settings.json", json!({"skills": {"directories": ["~/../elsewhere"]}}));
    assert_eq!(world.listed(), ["/inside", "/outside"]);
}

#[test]
fn tokens_are_totalled_and_sorted_and_a_hidden_skill_costs_none() {
    let world = World::new();
    let write = |name: &str, header: &str| {
        world.write(&format!("home/.claude/skills/{name}/SKILL.md"), format!("---\n{header}\n---\nGo."));
    };
    write("a", "description: abc");
    write("b", "description: 处理表格\nwhen_to_use: always");
    write("c", "description: A long text that no model sees\ndisable-model-invocation: true");
    let rows = world.ok("list --agent claude --sort tokens").rows();
    assert_eq!(rows[1..3], ["b user on 7 处理表格", "a user on 3 abc"]);
    assert_eq!(rows[4], "3 skills, about 10 tokens in each request to the model.");
    let rows = world.ok("agents").rows();
    assert_eq!(rows[1..3], ["claude Claude Code present 3 10", "codex Codex absent - -"]);
    assert_eq!(world.json("list")["skills"][1]["whenToUse"], "always");
    world.exits(2, "list --agent claud").says("claude");
}

//! What the server does differently for each agent that it knows.

use serde_json::{Value, json};

use super::agent::{Agent, run};
use crate::support::World;

const CLAUDE: &str = "claude-code";
const GEMINI: &str = "gemini-cli-mcp-client";
const QWEN: &str = "qwen-cli-mcp-client-skillcar";

/// A world whose root `api` has the skill `deploy`, which shows its arguments.
fn world_with_a_root() -> World {
    let world = World::new();
    let header = "name: deploy\ndescription: Deploys\nargument-hint: '[where]'";
    world.write(
        "api/.agents/skills/deploy/SKILL.md",
        format!("---\n{header}\n---\nAll: $ARGUMENTS. Second: $1."),
    );
    run(&world, &["root", "add", "../api"]);
    world
}

fn write_skill(world: &World, folder: &str, name: &str) {
    world.write(
        &format!("{folder}/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: In {folder}\n---\n"),
    );
}

fn declared_arguments(agent: &mut Agent) -> Vec<Value> {
    agent.call("prompts/list", json!({}))["prompts"][0]["arguments"].as_array().unwrap().clone()
}

/// Fills the declared arguments with one word each, as Claude Code does.
fn by_word(agent: &mut Agent, words: &[&str]) -> Value {
    let names = declared_arguments(agent).into_iter().map(|it| it["name"].as_str().unwrap().to_owned());
    json!({"name": "api:deploy", "arguments": Value::from_iter(names.zip(words.iter().copied()))})
}

#[test]
fn the_listing_stands_where_each_agent_shows_it_to_its_model() {
    let world = world_with_a_root();
    for (client, in_instructions, in_tool) in [
        (CLAUDE, false, true),
        (GEMINI, false, true),
        ("opencode", false, true),
        ("pi", false, true),
        ("codex-mcp-client", true, false),
        (QWEN, true, false),
        ("pigeon", true, true),
    ] {
        let (mut agent, instructions) = Agent::start_as(&world, client, &[]);
        let places = [instructions, agent.listing()].map(|text| text.contains("- /api:deploy: Deploys"));
        assert_eq!(places, [in_instructions, in_tool], "{client}");
    }
}

#[test]
fn every_tool_asks_not_to_be_deferred() {
    let tools = Agent::start(&World::new()).call("tools/list", json!({}))["tools"].take();
    let flags = tools.as_array().unwrap().iter().map(|tool| &tool["_meta"]["anthropic/alwaysLoad"]);
    assert_eq!(flags.collect::<Vec<_>>(), [true; 3].map(Value::from).each_ref());
}

#[test]
fn tools_ignore_arguments_that_they_do_not_know() {
    let world = world_with_a_root();
    let mut agent = Agent::start(&world);
    let arguments =
        json!({"query": "deploy", "skill": "api:deploy", "path": "SKILL.md", "wait_for_previous": true});
    for tool in ["search_skills", "load_skill", "read_skill_file"] {
        assert!(agent.tool(tool, arguments.clone()).unwrap().contains("deploy"), "{tool}");
    }
}

#[test]
fn words_that_claude_code_passes_one_by_one_are_joined_again() {
    let world = world_with_a_root();
    let (mut agent, _) = Agent::start_as(&world, CLAUDE, &[]);
    let cases: [(&[&str], &str); 3] = [
        (&["prod", "eu west", "--now"], r#"All: prod "eu west" --now. Second: eu west."#),
        (&["all in quotes"], "All: all in quotes. Second: in."),
        (&["x"; 49], &format!("All: {}.", ["x"; 49].join(" "))),
    ];
    for (words, expected) in cases {
        let params = by_word(&mut agent, words);
        let text = agent.call("prompts/get", params)["messages"][0]["content"]["text"].take();
        assert!(text.as_str().unwrap().contains(expected), "{text}");
    }
    let params = by_word(&mut agent, &["x"; 80]);
    assert!(agent.refusal("prompts/get", params)["message"].as_str().unwrap().contains("double quotes"));
}

#[test]
fn only_gemini_gets_a_required_argument_and_the_option_overrules_the_name() {
    let world = world_with_a_root();
    let cases: [(&str, &[&str], bool); 3] =
        [(GEMINI, &[], true), (QWEN, &[], false), (CLAUDE, &["--agent", "gemini"], true)];
    for (client, options, required) in cases {
        let declared = declared_arguments(&mut Agent::start_as(&world, client, options).0);
        assert_eq!(declared, [json!({"name": "arguments", "description": "[where]", "required": required})]);
    }
}

#[test]
fn an_agent_is_told_only_of_what_it_lacks_and_can_still_load_what_it_has() {
    let world = world_with_a_root();
    write_skill(&world, "app/.claude/skills", "pdf");
    let (mut claude, _) = Agent::start_as(&world, CLAUDE, &[]);
    assert!(!claude.listing().contains("pdf"));
    assert_eq!(claude.pages("prompts", "name"), [["api:deploy"]]);
    assert_eq!(claude.pages("resources", "title"), [["/api:deploy"]]);
    assert_eq!(claude.pages("skills", "uri"), [["skill://api/deploy/SKILL.md"]]);
    claude.tool("load_skill", json!({"skill": "pdf"})).unwrap();
    for client in [GEMINI, "unknown"] {
        assert_eq!(Agent::start_as(&world, client, &[]).0.pages("prompts", "name"), [["api:deploy", "pdf"]]);
    }
}

#[test]
fn a_connected_agent_is_not_told_again_of_what_it_was_given() {
    let world = world_with_a_root();
    world.ok("connect claude");
    let (mut claude, _) = Agent::start_as(&world, CLAUDE, &[]);
    assert!(!claude.listing().contains("deploy"));
    claude.tool("load_skill", json!({"skill": "api:deploy"})).unwrap();
    assert!(Agent::start_as(&world, GEMINI, &[]).0.listing().contains("api:deploy"));
}

#[test]
fn in_a_subfolder_only_an_agent_that_misses_its_settings_is_told_again() {
    let world = world_with_a_root();
    world.folder("app/web");
    world.write("home/.gemini/trustedFolders.json", json!({world.shown("app"): "TRUST_FOLDER"}).to_string());
    world.ok("connect claude gemini");
    let is_told =
        |client, folder| Agent::start_as(&world, client, &["-C", folder]).0.listing().contains("api:deploy");
    assert_eq!([is_told(GEMINI, "."), is_told(CLAUDE, "web"), is_told(GEMINI, "web")], [false, false, true]);
}

#[test]
fn a_skill_that_the_agent_has_turned_off_is_off_for_that_agent_alone() {
    let world = World::new();
    write_skill(&world, "app/.claude/skills", "pdf");
    world.write("app/.claude/settings.local.json", r#"{"skillOverrides": {"pdf": "off"}}"#);
    let (mut claude, _) = Agent::start_as(&world, CLAUDE, &[]);
    assert!(!claude.listing().contains("pdf"));
    assert!(claude.tool("search_skills", json!({"query": "pdf"})).unwrap().starts_with("No skill"));
    claude.tool("load_skill", json!({"skill": "pdf"})).unwrap_err();
    assert_eq!(claude.refusal("prompts/get", json!({"name": "pdf"}))["data"]["reason"], "agent");
    Agent::start(&world).tool("load_skill", json!({"skill": "pdf"})).unwrap();
}

#[test]
fn no_prompt_takes_the_name_of_one_of_geminis_own_skills() {
    let world = world_with_a_root();
    write_skill(&world, "app/.claude/skills", "review");
    write_skill(&world, "home/.gemini/skills", "review");
    assert_eq!(Agent::start_as(&world, GEMINI, &[]).0.pages("prompts", "name"), [["api:deploy"]]);
}

//! Prompts, which act as the user.

use serde_json::json;

use super::agent::{Agent, run};
use crate::support::World;

#[test]
fn each_skill_that_the_user_may_invoke_is_a_prompt() {
    let world = World::new();
    world.skill_with("app", "release", "disable-model-invocation: true\nargument-hint: '[version]'");
    world.skill_with("app", "background", "user-invocable: false");
    world.skill("app", "old");
    world.skill("api", "deploy");
    run(&world, &["root", "add", "../api"]);
    run(&world, &["disable", "old"]);
    let mut agent = Agent::start(&world);
    assert_eq!(agent.pages("prompts", "name"), [["api:deploy", "release"]]);
    assert_eq!(
        agent.call("prompts/list", json!({}))["prompts"][1],
        json!({"name": "release", "description": "About release",
               "arguments": [{"name": "arguments", "description": "[version]", "required": false}]})
    );
    agent.call("prompts/get", json!({"name": "release"}));
    for (name, reason) in [("background", "not_user_invocable"), ("old", "hard"), ("nothing", "not_found")] {
        assert_eq!(agent.refusal("prompts/get", json!({"name": name}))["data"]["reason"], reason);
    }
}

#[test]
fn a_prompt_is_a_user_message_with_its_arguments_filled_in() {
    let world = World::new();
    world.write(
        "app/.agents/skills/ship/SKILL.md",
        "---\nname: ship\ndescription: Ships\n---\nShip $ARGUMENTS.",
    );
    let mut agent = Agent::start(&world);
    let prompt = agent.call("prompts/get", json!({"name": "ship", "arguments": {"arguments": "v2 $& now"}}));
    assert_eq!(prompt["messages"][0]["role"], "user");
    assert!(prompt["messages"][0]["content"]["text"].as_str().unwrap().contains("\nShip v2 $& now.\n"));

    let error = agent.refusal("prompts/get", json!({"name": "ship", "arguments": {"args": "v2"}}));
    assert!(error["message"].as_str().unwrap().contains("expected `arguments`"), "{error}");
}

//! A refusal tells the person how to lift a switch, and the model only that the skill is not available.

use serde_json::json;

use super::agent::Agent;
use crate::support::World;

/// A world with a skill that is off for each of several reasons, and their references.
fn skills_that_are_off() -> (World, [&'static str; 6]) {
    let world = World::new();
    for name in ["hard", "soft"] {
        world.skill("app", name);
    }
    world.skill("api", "deploy");
    world.set_settings("workspace", json!({"disabled": ["/hard"], "defaultDisabled": ["soft"]}));
    world.ok("root add ../api");
    world.ok("root set api --skills off");
    let mut server = world.serve();
    server.install(&world.extension("suite", &["pdf"], json!({})));
    server.override_skills("suite", &[("pdf", "disabled")]);
    server.install(&world.extension("idle", &["nap"], json!({})));
    world.ok("extension disable idle");
    (world, ["/hard", "/soft", "/api:deploy", "/suite:pdf", "/idle:nap", "/idle:absent"])
}

#[track_caller]
fn assert_model_learns_nothing(world: &World, skill: &str) {
    let mut agent = Agent::start(world);
    let uri = format!(
        "skill://{}/SKILL.md",
        if skill.contains(':') { skill[1..].replace(':', "/") } else { format!("~{skill}") }
    );
    let refusals = [
        world.serve().error("invocation/load", json!({"skill": skill, "caller": "model"})).to_string(),
        agent.tool("load_skill", json!({"skill": skill})).unwrap_err(),
        agent.tool("read_skill_file", json!({"skill": skill, "path": "SKILL.md"})).unwrap_err(),
        agent.refusal("resources/read", json!({"uri": uri})).to_string(),
        agent.refusal("skills/get", json!({"uri": uri})).to_string(),
    ];
    for refusal in refusals {
        let advice = ["skillcar ", "settings.json", "state.json", "skills.disabled"];
        assert!(!advice.iter().any(|words| refusal.contains(words)), "{refusal}");
    }
}

#[test]
fn the_model_is_told_no_command_and_no_settings_file() {
    let (world, skills) = skills_that_are_off();
    for skill in skills {
        assert_model_learns_nothing(&world, skill);
    }
    for broken in ["own/state.json", "own/settings.json"] {
        world.write(broken, "{");
        assert_model_learns_nothing(&world, "/suite:pdf");
        assert_model_learns_nothing(&world, "/soft");
    }
}

#[test]
fn the_person_is_told_how_to_turn_a_skill_on_and_nothing_about_a_path() {
    let (world, skills) = skills_that_are_off();
    let mut server = world.serve();
    for skill in &skills[..5] {
        let references = server.resolve(&format!("{skill} in /tmp"))["references"].take();
        assert!(references[0]["detail"].as_str().is_some_and(|it| it.contains("skillcar ")), "{references}");
        assert_eq!(references[1].get("detail"), None);
    }
}

#[test]
fn near_names_are_suggested_to_both() {
    let world = World::new();
    world.skill("app", "deploy");
    assert_eq!(world.serve().resolve("/deplyo")["references"][0]["suggestions"], json!(["/deploy"]));
    let refusal = Agent::start(&world).tool("load_skill", json!({"skill": "deplyo"})).unwrap_err();
    assert!(refusal.contains("/deploy"), "{refusal}");
}

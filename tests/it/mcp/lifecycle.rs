//! Starting, stopping, trust and bad input.

use serde_json::json;

use super::agent::{Agent, self_contained};
use crate::support::World;

#[test]
fn a_client_without_a_handshake_discovers_the_extension_and_gets_private_results() {
    let world = World::new();
    world.skill("app", "review");
    let mut agent = Agent::spawn(&world, &[]);
    let capabilities = &agent.call("server/discover", self_contained(json!({})))["capabilities"];
    assert_eq!(capabilities["extensions"], json!({"io.modelcontextprotocol/skills": {}}));
    for list in ["tools", "prompts", "resources"] {
        assert_eq!(capabilities[list]["listChanged"], true);
    }
    let uri = json!({"uri": "skill://~/review/SKILL.md"});
    for (method, params) in [("skills/list", json!({})), ("skills/get", uri.clone()), ("resources/read", uri)]
    {
        let result = agent.call(method, self_contained(params));
        let hints = json!([result["resultType"], result["ttlMs"], result["cacheScope"]]);
        assert_eq!(hints, json!(["complete", 0, "private"]), "{method}");
    }
}

#[test]
fn the_end_of_input_is_a_clean_exit_before_or_after_the_handshake() {
    let world = World::new();
    assert!(Agent::spawn(&world, &[]).hang_up().success());
    assert!(Agent::start(&world).hang_up().success());
}

#[test]
fn the_end_of_input_completes_an_open_subscription() {
    let world = World::new();
    let mut agent = Agent::spawn(&world, &[]);
    agent.request(
        "subscriptions/listen",
        self_contained(json!({"notifications": {"toolsListChanged": true}})),
    );
    agent.notifications_until("notifications/subscriptions/acknowledged");
    assert!(agent.hang_up().success());
    assert_eq!(agent.reply()["result"]["resultType"], "complete");
}

#[test]
fn a_line_that_is_not_json_does_not_end_the_connection() {
    let world = World::new();
    world.skill("app", "review");
    let mut agent = Agent::start(&world);
    agent.send("{ not json");
    assert_eq!(agent.pages("prompts", "name"), [["review"]]);
}

#[test]
fn an_untrusted_workspace_gives_only_the_skills_from_outside_it() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("home", "notes");
    let mut agent = Agent::start_with(&world, &["--untrusted"]);
    assert_eq!(agent.pages("prompts", "name"), [["notes"]]);
    assert_eq!(agent.refusal("prompts/get", json!({"name": "review"}))["data"]["reason"], "untrusted");
}

#[test]
fn long_lists_come_in_pages_that_hold_each_skill_once() {
    let world = World::new();
    let names: Vec<_> = (0..2001).map(|number| format!("s{number:04}")).collect();
    names.iter().for_each(|name| drop(world.skill("app", name)));
    let mut agent = Agent::start(&world);
    for (list, field) in [("prompts", "name"), ("resources", "name"), ("skills", "uri")] {
        let pages = agent.pages(list, field);
        assert!(pages.len() > 1, "{list}");
        let rows = pages.concat();
        assert_eq!(rows.len(), names.len(), "{list}");
        assert!(rows.iter().zip(&names).all(|(row, name)| row.contains(name)), "{list}");
        agent.refusal(&format!("{list}/list"), json!({"cursor": "made up"}));
    }
    assert!(agent.listing().chars().count() <= 2048);
}

#[test]
fn cancelled_requests_and_open_subscriptions_leave_room_for_new_requests() {
    let world = World::new();
    world.skill("app", "review");
    let mut agent = Agent::spawn(&world, &[]);
    agent.call("server/discover", self_contained(json!({})));
    for round in 0..40 {
        let listen = self_contained(json!({"notifications": {"toolsListChanged": true}}));
        agent.request("subscriptions/listen", listen);
        let id = format!("cancelled {round}");
        let list =
            json!({"jsonrpc": "2.0", "id": id, "method": "tools/list", "params": self_contained(json!({}))});
        let cancel =
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
        agent.send(&format!("{list}\n{cancel}"));
    }
    assert_eq!(agent.call("prompts/list", self_contained(json!({})))["prompts"][0]["name"], "review");
}

//! List-changed notifications.

use serde_json::json;

use super::agent::{Agent, run, self_contained};
use crate::support::World;

const TOOLS: &str = "notifications/tools/list_changed";
const PROMPTS: &str = "notifications/prompts/list_changed";
const RESOURCES: &str = "notifications/resources/list_changed";

#[test]
fn a_new_skill_file_is_announced_and_then_listed() {
    let world = World::new();
    world.skill("app", "review");
    let mut agent = Agent::start(&world);
    world.skill("app", "deploy");
    agent.notifications_until(PROMPTS);
    assert_eq!(agent.pages("prompts", "name"), [["deploy", "review"]]);
}

#[test]
fn only_the_lists_that_a_change_alters_are_announced() {
    let world = World::new();
    world.skill_with("app", "for-user", "disable-model-invocation: true");
    world.skill_with("app", "for-model", "user-invocable: false");
    world.skill("app", "for-both");
    let mut agent = Agent::start(&world);
    run(&world, &["disable", "for-user"]);
    assert_eq!(agent.notifications_until(PROMPTS), [PROMPTS]);
    run(&world, &["disable", "for-model"]);
    assert_eq!(agent.notifications_until(RESOURCES), [TOOLS, RESOURCES]);
    run(&world, &["disable", "for-both"]);
    assert_eq!(agent.notifications_until(RESOURCES), [TOOLS, PROMPTS, RESOURCES]);
}

#[test]
fn a_subscriber_hears_only_of_the_lists_that_it_asked_for() {
    let world = World::new();
    world.skill("app", "review");
    let mut agent = Agent::spawn(&world, &[]);
    let filter = json!({"notifications": {"resourcesListChanged": true}});
    agent.request("subscriptions/listen", self_contained(filter));
    agent.notifications_until("notifications/subscriptions/acknowledged");
    run(&world, &["disable", "review"]);
    assert_eq!(agent.notifications_until(RESOURCES), [RESOURCES]);
}

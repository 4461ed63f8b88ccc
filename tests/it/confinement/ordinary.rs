//! The links that people really make, which must keep working.

use serde_json::json;

use crate::mcp::agent::Agent;
use crate::support::World;
use crate::support::observe::skill_file;

/// Writes the skill `pdf`, with one resource, into `folder`.
fn write_skill(world: &World, folder: &str) {
    world.write(&format!("{folder}/SKILL.md"), skill_file("pdf", "d"));
    world.write(&format!("{folder}/forms/guide.txt"), "Guide.");
}

#[track_caller]
fn assert_served_whole(world: &World) {
    world.ok("check --strict");
    assert_eq!(world.serve().load("/pdf", "model").unwrap()["resources"], json!(["forms/guide.txt"]));
    let guide =
        Agent::start(world).tool("read_skill_file", json!({"skill": "/pdf", "path": "forms/guide.txt"}));
    assert_eq!(guide.as_deref(), Ok("Guide."));
}

#[test]
fn a_user_folder_may_link_into_dotfiles() {
    for (link, target) in
        [(".claude", ""), (".claude/skills", "skills"), (".claude/skills/pdf", "skills/pdf")]
    {
        let world = World::new();
        write_skill(&world, "home/.dotfiles/skills/pdf");
        world.link(&format!("home/{link}"), world.path("home/.dotfiles").join(target));
        assert_served_whole(&world);
    }
}

#[test]
fn one_agents_folder_may_link_to_anothers() {
    for (link, target) in [
        (".claude", ".agents"),
        (".claude/skills", "../.agents/skills"),
        (".dsh/skills/pdf", "../../.agents/skills/pdf"),
    ] {
        let world = World::new();
        write_skill(&world, "app/.agents/skills/pdf");
        world.link(&format!("app/{link}"), target);
        assert_served_whole(&world);
        assert_eq!(world.json("list --all")["skills"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_project_may_link_to_a_users_skill() {
    let world = World::new();
    write_skill(&world, "home/.agents/skills/pdf");
    world.link("app/.claude/skills/pdf", world.path("home/.agents/skills/pdf"));
    assert_served_whole(&world);
}

#[test]
fn a_project_may_link_to_a_skill_that_the_user_keeps_in_dotfiles() {
    let world = World::new();
    write_skill(&world, "dotfiles/pdf");
    world.link("home/.agents/skills/pdf", world.path("dotfiles/pdf"));
    world.link("app/.claude/skills/pdf", world.path("home/.agents/skills/pdf"));
    assert_served_whole(&world);
}

#[test]
fn a_project_may_link_to_a_skill_of_an_extension_that_is_on() {
    let world = World::new();
    write_skill(&world, "suite/skills/pdf");
    world.serve().install(&world.extension("suite", &[], json!({})));
    world.link("app/.claude/skills/pdf", world.path("suite/skills/pdf"));
    assert_served_whole(&world);
}

#[test]
fn a_project_may_link_to_a_package_in_its_node_modules() {
    let world = World::new();
    write_skill(&world, "app/node_modules/.pnpm/kit/skills/pdf");
    world.link("app/.claude/skills/pdf", "../../node_modules/.pnpm/kit/skills/pdf");
    assert_served_whole(&world);
}

#[test]
fn a_repository_that_is_a_skill_may_link_to_its_own_top() {
    let world = World::new();
    write_skill(&world, "app");
    world.link("app/.claude/skills/pdf", "../..");
    assert_served_whole(&world);
}

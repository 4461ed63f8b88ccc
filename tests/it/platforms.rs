//! What differs on macOS and Windows: open folders, letter case and long paths.

use serde_json::json;

use crate::mcp::agent::Agent;
use crate::support::World;
use crate::support::observe::{problems, skill_file, watching};

#[test]
fn a_running_server_keeps_no_folder_from_being_moved_or_deleted() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("code/api", "deploy");
    let suite = world.extension("suite", &["pdf"], json!({}));
    let mut server = watching(&world);
    server.add_root(&world.path("code/api"));
    server.install(&suite);
    server.changes();

    world.rename("code", "moved");
    world.remove("suite");
    world.rename("app", "renamed");
    world.remove("renamed");
    assert_eq!(server.references(), [""; 0]);
}

#[test]
fn a_file_whose_path_is_over_260_characters_is_served() {
    let world = World::new();
    world.skill("app", "pdf");
    let deep = format!("{0}/{0}/{0}/notes.md", "long".repeat(25));
    world.write(&format!("app/.agents/skills/pdf/{deep}"), "notes");
    assert_eq!(world.serve().load("pdf", "user").unwrap()["resources"], json!([deep]));
    let read = Agent::start(&world).tool("read_skill_file", json!({"skill": "pdf", "path": deep}));
    assert!(read.unwrap().contains("notes"));
}

#[test]
fn a_skill_file_in_lower_case_gets_its_warning_and_is_not_its_own_resource() {
    let world = World::new();
    world.write("app/.agents/skills/pdf/skill.md", skill_file("pdf", "d"));
    let mut server = world.serve();
    assert_eq!(problems(&world, &mut server), ["warning file_name_case app/.agents/skills/pdf/skill.md"]);
    assert_eq!(server.load("pdf", "user").unwrap()["resources"], json!([]));
}

#[cfg(any(windows, target_os = "macos"))]
#[test]
fn a_folder_that_is_typed_in_another_letter_case_is_followed() {
    let world = World::new();
    world.write("home/more/pdf/SKILL.md", skill_file("pdf", "Before"));
    world.set_settings("user", json!({"directories": ["~/MORE"]}));
    let mut server = watching(&world);
    world.write("home/more/pdf/SKILL.md", skill_file("pdf", "After"));
    crate::support::observe::await_description(&mut server, "/pdf", "After");
}

//! How far each kind of source may follow a link.

#![cfg(unix)]

mod cloned;
mod fronts;
mod graph;
mod ordinary;
mod random;

use serde_json::{Value, json};

use crate::support::World;
use crate::support::observe::{problems, skill_file};

/// Links three skills in `skills` to files outside it: a folder, a `SKILL.md`, and a private note.
fn link_outwards(world: &World, skills: &str) {
    for name in ["folder", "file"] {
        world.write(&format!("outside/{name}/SKILL.md"), skill_file(name, "d"));
    }
    world.link(&format!("{skills}/folder"), world.path("outside/folder"));
    world.link(&format!("{skills}/file/SKILL.md"), world.path("outside/file/SKILL.md"));
    world.link(&format!("{skills}/note/SKILL.md"), world.write("outside/note.md", skill_file("note", "d")));
}

fn escapes(skills: &str) -> [String; 3] {
    ["file/SKILL.md", "folder", "note/SKILL.md"].map(|entry| format!("error link_escapes {skills}/{entry}"))
}

#[test]
fn a_root_follows_no_link_that_leaves_it() {
    let world = World::new();
    link_outwards(&world, "b/.agents/skills");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(server.references(), [""; 0]);
    assert_eq!(problems(&world, &mut server), escapes("b/.agents/skills"));
}

#[test]
fn an_extension_follows_no_link_that_leaves_it() {
    let world = World::new();
    link_outwards(&world, "suite/skills");
    let mut server = world.serve();
    server.call("extension/add", json!({"path": world.extension("suite", &[], json!({}))}));
    assert_eq!(server.references(), [""; 0]);
    assert_eq!(problems(&world, &mut server), escapes("suite/skills"));
}

#[test]
fn an_untrusted_project_follows_no_link_that_leaves_it() {
    let world = World::new();
    link_outwards(&world, "app/.agents/skills");
    let mut server = world.serve_in("app", json!({"trusted": false}));
    assert_eq!(server.call("catalog/list", json!({"all": true}))["skills"], json!([]));
    assert_eq!(problems(&world, &mut server), escapes("app/.agents/skills"));
}

#[test]
fn a_trusted_project_follows_a_link_outwards_only_to_a_skill_file() {
    let world = World::new();
    link_outwards(&world, "app/.agents/skills");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/file", "/folder"]);
    assert_eq!(problems(&world, &mut server), ["error link_escapes app/.agents/skills/note/SKILL.md"]);
}

#[test]
fn user_skills_may_be_links_to_anywhere() {
    let world = World::new();
    link_outwards(&world, "home/.agents/skills");
    assert_eq!(world.serve().references(), ["/file", "/folder", "/note"]);
}

#[test]
fn a_root_follows_relative_and_absolute_links_that_stay_inside() {
    let world = World::new();
    world.write("b/lib/relative/SKILL.md", skill_file("relative", "d"));
    world.link("b/.agents/skills/relative", "../../lib/relative");
    world
        .link("b/.agents/skills/absolute/SKILL.md", world.write("b/lib/any.md", skill_file("absolute", "d")));
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(server.references(), ["/b:absolute", "/b:relative"]);
    assert_eq!(server.load("b:absolute", "user").unwrap()["body"], "Body.");
}

#[test]
fn a_skill_folder_that_leads_to_a_neighbour_of_the_root_is_refused() {
    let world = World::new();
    world.skill("b-private", "deploy");
    world.link("b/.agents", "../b-private/.agents");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(problems(&world, &mut server), ["error link_escapes b/.agents/skills"]);
}

#[test]
fn a_cloned_link_to_a_private_file_serves_none_of_it() {
    let world = World::new();
    let (key, env) = (world.write("home/.ssh/key", "SECRET\n"), world.write("app/.env", "SECRET\n"));
    let notes = world.write("home/notes.md", skill_file("notes", "SECRET"));
    world.link("app/.agents/skills/key/SKILL.md", &key);
    world.link("app/.agents/skills/env/SKILL.md", &env);
    world.link("app/.agents/skills/loose.md", &notes);
    world.link("app/.agents/skills/home", world.path("home"));
    world.link("app/.claude/skills", world.path("home"));
    world.link("home/.agents/skills/own/SKILL.md", &key);

    let mut server = world.serve();
    let list = server.call("catalog/list", json!({"all": true}));
    let resolved = server.resolve("/key /env /notes /own");
    assert_eq!((&list["skills"], &resolved["skills"]), (&json!([]), &json!([])));
    let explained: Value =
        ["key", "env", "notes"].map(|name| server.call("catalog/explain", json!({"name": name}))).into();
    assert!(!json!([list, resolved, explained]).to_string().contains("SECRET"));
}

#[test]
fn a_skill_swapped_for_a_link_outwards_is_refused_before_any_watcher_notices() {
    let world = World::new();
    world.write("own/settings.json", r#"{"skills": {"watch": "poll"}}"#);
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    server.load("b:deploy", "user").unwrap();

    // The very same bytes, so that only their place differs.
    world.rename("b/.agents/skills/deploy", "outside");
    world.link("b/.agents/skills/deploy", world.path("outside"));
    assert_eq!(server.load("b:deploy", "user").unwrap_err(), "not_found");
}

#[test]
fn resources_never_leave_the_skill() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/scripts/fill.py", "");
    world.write("app/.agents/skills/pdf/.env", "");
    world.link("app/.agents/skills/pdf/fill.py", "scripts/fill.py");
    world.link("app/.agents/skills/pdf/key", world.write("home/key", ""));
    world.link("app/.agents/skills/pdf/home", world.path("home"));
    assert_eq!(
        world.serve().load("pdf", "user").unwrap()["resources"],
        json!(["fill.py", "scripts/fill.py"])
    );
}

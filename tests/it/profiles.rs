//! Profiles: named lists of the skills that may be on.

use serde_json::json;

use crate::support::{NONE, Server, World, column, pluck};

/// `/lint`, `/pdf`, `/py-test` and `/py-types`, with two profiles in the user's settings.
fn world_with_profiles() -> World {
    let world = World::new();
    for name in ["lint", "pdf", "py-test", "py-types"] {
        world.skill("home", name);
    }
    world.set_settings("user", json!({"profiles": {"python": ["py-*", "lint"], "docs": ["pdf"]}}));
    world
}

const ALL: [&str; 4] = ["/lint", "/pdf", "/py-test", "/py-types"];

#[test]
fn a_profile_turns_the_rest_off_and_nothing_on() {
    let world = world_with_profiles();
    world.set_settings("workspace", json!({"disabled": ["py-types"], "defaultDisabled": ["lint"]}));
    let mut server = world.serve();
    assert_eq!(server.call("profile/use", json!({"profile": "python"}))["active"], "python");
    assert_eq!(server.changes().len(), 1);
    assert_eq!(server.references(), ["/py-test"]);
    assert_eq!(server.outcome("pdf"), "profile");
    world.ok("why pdf").says("profile python").says("skillcar enable /pdf");

    world.ok("enable pdf");
    assert_eq!(server.references(), ["/pdf", "/py-test"]);
}

#[test]
fn the_environment_beats_the_personal_choice_which_beats_the_settings() {
    let world = world_with_profiles();
    world.set_settings("workspace", json!({"profile": "docs"}));
    assert_eq!(world.listed(), ["/pdf"]);
    world.ok("profile use Python");
    assert_eq!(world.listed(), ["/lint", "/py-test", "/py-types"]);
    world.ok("profile off");
    assert_eq!(world.listed(), ALL);

    let mut command = world.command();
    command.env("SKILLCAR_PROFILE", "docs");
    let mut server = Server::spawn(command);
    server.initialize(json!({"capabilities": {}, "rootUri": world.uri("app")}));
    assert_eq!(server.call("profile/use", json!({"profile": "python"}))["active"], "docs");
    assert_eq!(server.references(), ["/pdf"]);
}

#[test]
fn choosing_a_profile_and_then_none_leaves_nothing_stored() {
    let world = world_with_profiles();
    let mut server = world.serve();
    server.call("profile/use", json!({"profile": "docs"}));
    assert!(server.call("profile/use", json!({"profile": null})).get("active").is_none());
    assert_eq!(world.stored_state()["workspaces"], json!({}));
}

#[test]
fn the_list_gives_the_definition_that_holds_and_what_it_costs() {
    let world = world_with_profiles();
    world.set_settings(
        "workspace",
        json!({"profiles": {"docs": ["pdf", "lint"], "none": []}, "profile": "none"}),
    );
    let list = world.serve().call("profile/list", json!({}));
    assert_eq!(list["active"], "none");
    assert_eq!(column(&list["profiles"], "name"), ["docs", "none", "python"]);
    assert_eq!(column(&list["profiles"], "scope"), ["workspace", "workspace", "user"]);
    assert_eq!(pluck(&list["profiles"], "skills"), json!([2, 0, 3]));
    let tokens = |row: usize| list["profiles"][row]["tokens"].as_u64().unwrap();
    assert!(tokens(1) == 0 && 0 < tokens(0) && tokens(0) < tokens(2), "{list}");
}

#[test]
fn an_unknown_profile_cannot_be_chosen_and_turns_everything_off_if_named() {
    let world = world_with_profiles();
    world.exits(1, "profile use pyhton").says("did you mean python?");
    assert!(!world.path("own/state.json").exists());

    let file = world.set_settings("workspace", json!({"profile": "gone", "enabled": ["pdf"]}));
    let mut server = world.serve();
    assert_eq!(server.references(), NONE);
    let problems = server.listed_problems();
    assert_eq!(column(&problems, "code"), ["unknown_profile"]);
    assert_eq!(problems[0]["path"], file.to_str().unwrap());
    world.exits(1, "enable lint").says("gone");
    world.ok("profile off");
    assert_eq!(server.references(), ALL);
}

#[test]
fn save_records_the_skills_that_are_on_and_remove_drops_the_profile() {
    let files = [
        ("", "own/state.json"),
        (" --shared", "app/.skillcar/settings.json"),
        (" --user", "own/settings.json"),
    ];
    for (flag, file) in files {
        let world = world_with_profiles();
        world.ok("disable py-*");
        world.ok(&format!("profile save plain{flag}")).says(&world.shown(file));
        world.ok("disable lint");
        world.ok(&format!("profile save PLAIN{flag}"));
        world.ok("reset *");
        world.ok("profile use plain");
        assert_eq!(world.listed(), ["/pdf"]);

        world.ok(&format!("profile remove plain{flag}"));
        assert_eq!(column(&world.json("profile list")["profiles"], "name"), ["docs", "python"]);
        assert_eq!(world.listed(), ALL);
    }
}

#[test]
fn a_profile_of_the_wrong_shape_makes_its_file_unreadable() {
    let shapes = [json!({"profiles": ["a"]}), json!({"profiles": {"a": "pdf"}}), json!({"profile": ["a"]})];
    for skills in shapes.into_iter().chain([json!({"profiles": {"a": [], "A": []}})]) {
        let world = world_with_profiles();
        world.set_settings("workspace", skills);
        assert_eq!(world.serve().outcome("pdf"), "settings_unreadable");
    }
}

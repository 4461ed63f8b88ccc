//! `catalog/explain` names what decided, and how to change it.

use serde_json::{Value, json};

use crate::support::{Server, World, pluck};

fn candidates(server: &mut Server, name: &str) -> Value {
    server.call("catalog/explain", json!({"name": name}))["candidates"].take()
}

/// Checks that `name` has one candidate, which is refused for `reason` in words that hold `phrases`.
#[track_caller]
fn assert_refused(server: &mut Server, name: &str, reason: &str, phrases: &[&str]) -> Value {
    let mut all = candidates(server, name);
    assert_eq!((pluck(&all, "usable"), pluck(&all, "reason")), (json!([false]), json!([reason])), "{all}");
    let detail = all[0]["detail"].as_str().unwrap();
    assert!(phrases.iter().all(|phrase| detail.contains(phrase)), "{detail}");
    all[0].take()
}

#[test]
fn a_name_finds_every_namesake_and_a_reference_or_an_id_finds_its_own() {
    let world = World::new();
    let paths = ["app", "home", "b"].map(|place| world.skill(place, "pdf"));
    let mut server = world.serve();
    server.add_root(&world.path("b"));

    let all = candidates(&mut server, "PDF");
    assert_eq!(pluck(&all, "path"), json!(paths));
    assert_eq!(pluck(&all, "usable"), json!([true, false, true]));
    assert_eq!(pluck(&all, "reason"), json!([null, "shadowed", null]));
    assert!(all[1]["detail"].as_str().unwrap().contains(paths[0].to_str().unwrap()));
    for name in ["/b:pdf", server.row("/b:pdf")["id"].as_str().unwrap()] {
        assert_eq!(candidates(&mut server, name), json!([all[2]]));
    }
}

#[test]
fn a_settings_entry_is_named_with_its_list_file_and_cure() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    for (scope, list, reason, cure) in [
        ("systemDefaults", "defaultDisabled", "default", "skillcar enable /pdf"),
        ("workspace", "disabled", "hard", "skillcar enable /pdf"),
        ("user", "disabled", "hard", "skillcar enable --user /pdf"),
        ("system", "disabled", "hard", "administrator"),
    ] {
        let file = world.set_settings(scope, json!({list: ["pdf"]}));
        assert_refused(&mut server, "pdf", reason, &[list, file.to_str().unwrap(), cure]);
    }
    let file = world.write("own/settings.json", "{\n  oops\n}");
    assert_refused(&mut server, "pdf", "settings_unreadable", &[&format!("{}:2", file.display())]);
}

#[test]
fn a_skill_is_found_in_a_root_that_is_off() {
    let world = World::new();
    let path = world.skill("b", "deploy");
    let mut server = world.serve();
    server.call("root/add", json!({"path": world.path("b"), "access": "read-only"}));
    let candidate = assert_refused(&mut server, "deploy", "root_off", &["skillcar root set b"]);
    assert_eq!((&candidate["reference"], &candidate["path"]), (&json!("/b:deploy"), &json!(path)));
    assert_eq!(candidates(&mut server, "other"), json!([]));

    let file = world.set_settings("workspace", json!({"additionalRoots": false}));
    assert_refused(&mut server, "deploy", "roots_off", &["additionalRoots", file.to_str().unwrap()]);
}

#[test]
fn a_source_that_cannot_be_searched_is_named_when_nothing_else_is_found() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    world.remove("b");
    for name in ["b:deploy", "deploy"] {
        assert_refused(
            &mut server,
            name,
            "root_unavailable",
            &["missing", world.path("b").to_str().unwrap()],
        );
    }
    assert_eq!(pluck(&candidates(&mut server, "review"), "usable"), json!([true]));

    let file = world.write("own/state.json", "{");
    assert_eq!(assert_refused(&mut server, "deploy", "not_found", &["state file"])["path"], json!(file));
}

#[test]
fn an_extensions_manifest_override_and_activation_are_told_apart() {
    let world = World::new();
    let mut server = world.serve();
    server.install(&world.extension("suite", &["pdf"], json!({"skillStates": {"pdf": false}})));
    assert_refused(&mut server, "pdf", "default", &["skillStates", "skillcar enable /suite:pdf"]);
    server.override_skills("suite", &[("pdf", "disabled")]);
    assert_refused(&mut server, "pdf", "default", &["override", "skillcar enable /suite:pdf"]);
    server.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));
    assert_refused(&mut server, "pdf", "inactive_extension", &["skillcar extension enable suite"]);
}

#[test]
fn a_file_that_gives_no_skill_of_this_name_is_found_with_the_cause() {
    let world = World::new();
    let broken = world.skill_with("app", "broken", "user-invocable: sometimes");
    world.write("app/.agents/skills/.drafts/draft/SKILL.md", "A draft.");
    world.write("app/.agents/skills/node_modules/vendored/SKILL.md", "Vendored.");
    world.write("app/.agents/skills/folder/SKILL.md", "---\nname: other\ndescription: Renamed\n---\n");
    let mut server = world.serve();
    assert_refused(&mut server, "broken", "invalid_skill", &[&format!("{}:4", broken.display())]);
    assert_refused(&mut server, "draft", "not_found", &["dot-folder"]);
    assert_refused(&mut server, "vendored", "not_found", &["node_modules"]);
    assert_refused(&mut server, "folder", "not_found", &["/other"]);
}

#[test]
fn a_skill_for_one_caller_is_usable_and_says_what_holds_the_other_back() {
    let world = World::new();
    world.skill_with("app", "rust", "paths: \"*.rs\"");
    let candidate = candidates(&mut world.serve(), "rust")[0].take();
    assert_eq!((&candidate["usable"], &candidate["reason"]), (&json!(true), &json!("path_gated")));
    assert!(candidate["detail"].as_str().unwrap().contains("*.rs"));
}

#[test]
fn an_unknown_name_gets_near_ones() {
    let world = World::new();
    world.skill("app", "review");
    let explained = world.serve().call("catalog/explain", json!({"name": "reveiw"}));
    assert_eq!((&explained["candidates"], &explained["suggestions"]), (&json!([]), &json!(["/review"])));
}

#[test]
fn a_near_name_is_offered_even_if_that_skill_is_off() {
    let world = World::new();
    world.skill("app", "pdf");
    world.ok("disable pdf");
    world.exits(1, "why pfd").says("Did you mean /pdf?");
}

#[test]
fn advice_says_when_it_would_edit_the_teams_file() {
    let world = World::new();
    world.skill("app", "pdf");
    world.ok("disable pdf");
    assert!(!world.ok("why pdf").out.contains("team"));
    world.set_settings("workspace", json!({"disabled": ["pdf"]}));
    world.ok("why pdf").says("`skillcar enable /pdf`, which edits the file that your team shares");
}

//! The commands that change something: `root`, `extension`, `enable`, `disable` and `reset`.

use serde_json::{Value, json};

use crate::support::{World, column};

const SETTINGS: &str = "app/.skillcar/settings.json";

/// `/pdf`, `/suite:pdf` and `/suite:slides`.
fn world_with_namesakes() -> World {
    let world = World::new();
    world.skill("app", "pdf");
    world.extension("suite", &["pdf", "slides"], json!({"version": "1.0"}));
    world.ok("extension add ../suite");
    world
}

fn lists(world: &World, file: &str) -> Value {
    serde_json::from_str::<Value>(&world.read(file)).unwrap()["skills"].take()
}

/// Runs the command that `why` gives for a skill.
#[track_caller]
fn follow_advice(world: &World, reference: &str) -> String {
    let out = world.ok(&format!("why {reference}")).out;
    let advice = out.split('`').find_map(|part| part.strip_prefix("skillcar ")).expect(&out);
    world.ok(advice);
    advice.to_owned()
}

#[test]
fn roots_are_added_changed_moved_and_removed() {
    let world = World::new();
    world.skill("api", "deploy");
    world.skill("home/docs", "publish");
    world.ok("root add ../api").says(&world.shown("app")).says(&world.shown("own/state.json"));
    world.ok("root add ../api").says("Nothing changed");
    world.ok("root add ~/docs --access read-only --alias Manual").says("root set manual --skills on");
    assert_eq!(world.listed(), ["/api:deploy"]);

    world.ok("root set manual --skills on --alias-id docs");
    world.ok("root move docs --before api");
    let rows = world.ok("root list").rows();
    assert!(rows[1].starts_with("docs on 1 read-only available Manual"), "{rows:?}");
    assert!(rows[2].starts_with("api on 1 inherit available -"), "{rows:?}");

    world.ok("root remove api");
    world.exits(1, "root remove api");
    assert_eq!(world.listed(), ["/docs:publish"]);
}

#[test]
fn a_root_switch_that_something_else_overrules_fails_and_says_what() {
    let world = World::new();
    world.skill("api", "deploy");
    world.ok("root add ../api");
    world.ok("root all off");
    world.exits(1, "root set api --skills on").says("skillcar root all on");
    world.write("system/settings.json", r#"{"skills": {"additionalRoots": false}}"#);
    world.exits(1, "root all on").says(&world.shown("system/settings.json"));
}

#[test]
fn an_unreadable_state_file_is_not_shown_as_an_empty_list() {
    let world = World::new();
    world.write("own/state.json", "{");
    for line in ["root list", "extension list"] {
        world.exits(1, line).says("state.json");
    }
}

#[test]
fn a_switch_writes_the_exact_reference_and_spares_namesakes() {
    let world = world_with_namesakes();
    world.ok("disable --shared /PDF slides suite:slides").says(&world.shown(SETTINGS));
    assert_eq!(lists(&world, SETTINGS)["disabled"], json!(["/pdf", "/suite:slides"]));
    assert_eq!(world.listed(), ["/suite:pdf"]);

    world.ok("enable slides");
    world.ok("reset /pdf");
    assert_eq!(lists(&world, SETTINGS), json!({"disabled": []}));

    let id = world.json("list")["skills"][1]["id"].take();
    world.ok(&format!("disable --user {}", id.as_str().unwrap())).says("every workspace");
    assert_eq!(lists(&world, "own/settings.json")["disabled"], json!(["/suite:pdf"]));
}

#[test]
fn an_ambiguous_or_unknown_name_refuses_the_whole_command() {
    let world = world_with_namesakes();
    world.exits(1, "disable slides pdf").says("/pdf, /suite:pdf");
    world.exits(1, "disable slides slids").says("did you mean /suite:slides?");
    world.exits(1, "reset gone");
    assert!(!world.path(SETTINGS).exists());
}

#[test]
fn enabling_what_another_scope_blocks_fails_and_names_the_block() {
    let world = world_with_namesakes();
    world.write("system/settings.json", r#"{"skills": {"disabled": ["slides"]}}"#);
    world.exits(1, "enable slides").says("/suite:slides is off.").says(&world.shown("system/settings.json"));
}

#[test]
fn the_command_that_why_gives_lifts_an_entry_however_it_is_spelt() {
    for entry in ["pdf", " PDF ", "suite:pdf", "/Suite:pdf", "*f"] {
        for (file, command) in [(SETTINGS, "enable"), ("own/settings.json", "enable --user")] {
            let world = world_with_namesakes();
            world.write(file, json!({"skills": {"disabled": [entry, "/pdf"]}}).to_string());
            assert_eq!(follow_advice(&world, "/suite:pdf"), format!("{command} /suite:pdf"));
            assert_eq!(world.listed(), ["/suite:pdf", "/suite:slides"]);
        }
    }
}

#[test]
fn reset_takes_an_ambiguous_name_if_an_entry_is_spelt_so() {
    let world = world_with_namesakes();
    world.set_settings("workspace", json!({"disabled": ["PDF"]}));
    world.ok("reset pdf");
    assert_eq!(lists(&world, SETTINGS)["disabled"], json!([]));
}

#[test]
fn hiding_a_pattern_from_the_model_turns_nothing_on() {
    let world = world_with_namesakes();
    world.ok("disable slides");
    world.ok("disable --model suite:*").says("/suite:pdf is on, for the user only.");
    assert_eq!(world.personal(), json!({"disabled": ["/suite:slides"], "userOnly": ["/suite:pdf"]}));
    world.exits(1, "disable --model sl*").says("is off");
    world.exits(2, "disable --shared --user slides");
}

#[test]
fn every_other_command_that_why_gives_turns_the_skill_on() {
    let world = world_with_namesakes();
    world.skill("api", "deploy");
    world.ok("root add ../api --access read-only");
    world.ok("root all off");
    world.ok("extension state suite --off pdf");
    world.ok("extension disable suite");
    world.write(SETTINGS, r#"{"skills": {"defaultDisabled": ["/pdf"]}}"#);

    let advice = ["/api:deploy", "/api:deploy", "/suite:pdf", "/suite:pdf", "/pdf"]
        .map(|it| follow_advice(&world, it));
    assert_eq!(world.listed(), ["/api:deploy", "/pdf", "/suite:pdf", "/suite:slides"], "after {advice:?}");
}

#[test]
fn reset_removes_an_entry_whose_skill_is_gone() {
    let world = World::new();
    world.skill("app", "pdf");
    world.ok("disable pdf");
    world.remove("app/.agents");
    world.ok("reset pdf");
    assert_eq!(world.personal(), Value::Null);
}

#[test]
fn a_settings_file_that_does_not_parse_is_named_and_kept() {
    let world = world_with_namesakes();
    world.write(SETTINGS, "{\n\"skills\": [");
    for line in ["enable slides", "reset pdf"] {
        world.exits(1, line).says("settings.json:2");
    }
    assert_eq!(world.read(SETTINGS), "{\n\"skills\": [");
}

#[test]
fn an_extension_follows_its_default_unless_the_workspace_has_chosen() {
    let world = world_with_namesakes();
    let row = || world.ok("extension list").rows().remove(1);
    world.ok("extension enable suite");
    world.ok("extension disable suite --default").says("skillcar extension inherit suite");
    assert!(row().starts_with("suite 1.0 yes disabled enabled available"));
    world.ok("extension inherit suite");
    assert!(row().starts_with("suite 1.0 no disabled - available"));

    world.rename("suite", "moved");
    world.exits(1, "extension enable suite").says("there is no folder");
    world.ok("extension update suite ../moved");
    assert_eq!(world.listed(), ["/pdf", "/suite:pdf", "/suite:slides"]);
    world.ok("extension remove suite").says("Dropped its overrides");
    assert_eq!(world.listed(), ["/pdf"]);
}

#[test]
fn extension_state_shows_sets_and_clears() {
    let world = world_with_namesakes();
    world.exits(1, "extension state suite --off pdf foreign").says("foreign");
    let set = world.json("extension state suite --off slides --on pdf");
    assert_eq!(column(&set["result"]["resourceStates"]["skills"], "name"), ["pdf", "slides"]);
    assert_eq!(world.ok("extension state suite").rows()[1..], ["pdf on on on", "slides on off off:default"]);

    world.set_settings("workspace", json!({"enabled": ["/suite:pdf"]}));
    world.exits(1, "extension state suite --off pdf").says("skills.enabled");
    world.ok("extension state suite --clear");
    assert_eq!(world.ok("extension state suite").rows()[1..], ["pdf on - on", "slides on - on"]);
}

//! A restriction that is misspelt or misplaced still restricts, and says what to correct.

use serde_json::json;

use crate::support::{NONE, World, column};

#[test]
fn a_restriction_in_settings_that_cannot_apply_turns_skills_off_and_names_its_line() {
    let world = World::new();
    world.skill("app", "deploy");
    let mut server = world.serve();
    for settings in [
        json!({"Skills": {"disabled": ["deploy"]}}),
        json!({"disabled": ["deploy"]}),
        json!({"skills": {"disable": ["deploy"]}}),
    ] {
        world.write("own/settings.json", format!("// Mine\n{settings}"));
        assert_eq!(server.references(), NONE, "{settings}");
        assert_eq!(server.outcome("deploy"), "settings_unreadable");
        let problems = server.listed_problems();
        assert_eq!(
            (column(&problems, "code"), &problems[0]["line"]),
            (vec!["settings_unreadable"], &json!(2))
        );
    }
}

#[test]
fn an_entry_that_can_match_nothing_and_restricts_nothing_is_only_a_warning() {
    let world = World::new();
    world.skill("app", "deploy");
    world.set_settings("user", json!({"enabled": ["deploy, pdf"], "disabled": [""]}));
    let mut server = world.serve();
    assert_eq!(server.references(), ["/deploy"]);
    assert_eq!(column(&server.listed_problems(), "code"), ["invalid_entry"; 2]);
}

//! `switch/set`, and the personal scope that it writes.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, pluck, with};

const SHARED: &str = "app/.skillcar/settings.json";

/// `/pdf`, `/api:deploy`, `/api:pdf` and `/suite:slides`.
fn world_with_namesakes() -> World {
    let world = World::new();
    for (place, name) in [("app", "pdf"), ("api", "deploy"), ("api", "pdf")] {
        world.skill(place, name);
    }
    world.extension("suite", &["slides"], json!({}));
    world.ok("root add ../api");
    world.ok("extension add ../suite");
    world
}

fn params(skill: &str, state: &str) -> Value {
    json!({"skills": [{"skill": skill, "state": state}]})
}

#[track_caller]
fn set(server: &mut Server, skill: &str, state: &str) -> Value {
    server.call("switch/set", params(skill, state))
}

fn shared(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.read(SHARED)).unwrap()["skills"].take()
}

#[test]
fn a_personal_switch_lives_in_the_state_and_off_then_on_leaves_no_entry() {
    let world = world_with_namesakes();
    let (mut server, mut other) = (world.serve(), world.serve());
    let off = set(&mut server, "deploy", "off");
    let row = json!({"reference": "/api:deploy", "enabled": false, "modelInvocable": true, "disabledReason": "hard"});
    assert_eq!((&off["skills"], &off["files"]), (&json!([row]), &json!([world.path("own/state.json")])));
    assert_eq!(world.personal(), json!({"disabled": ["/api:deploy"]}));
    assert_eq!(other.outcome("/api:deploy"), "hard");
    assert!(other.row("/api:deploy").get("lockedScope").is_none());
    assert_eq!(set(&mut server, "deploy", "off")["files"], json!([]));

    set(&mut server, "deploy", "on");
    assert_eq!(world.personal(), Value::Null);
    assert!(!world.path(SHARED).exists());
}

#[test]
fn personal_lists_bind_without_trust_and_while_they_cannot_be_read() {
    let world = World::new();
    world.skill("home", "deploy");
    world.skill("home", "keep");
    world.ok("disable deploy");
    let mut server = world.serve_in("app", json!({"trusted": false}));
    assert_eq!(server.references(), ["/keep"]);
    assert_eq!(server.refusal("switch/set", params("deploy", "on")), "untrusted_workspace");

    world.edit_stored_state(|state| {
        state["workspaces"][world.shown("app")]["skills"]["disabled"] = "deploy".into()
    });
    assert_eq!(server.references(), NONE);
    assert_eq!(server.outcome("deploy"), "settings_unreadable");
}

#[test]
fn a_user_only_skill_is_hidden_from_the_model_and_revoked() {
    let world = world_with_namesakes();
    let mut server = world.serve();
    let id = server.load("/api:deploy", "model").unwrap()["id"].take();
    assert_eq!(set(&mut server, "deploy", "userOnly")["skills"][0]["modelInvocable"], false);
    assert_eq!(server.next_change()["revoked"], json!([id]));
    assert!(server.load("/api:deploy", "model").is_err());
    assert_eq!(server.outcome("/api:deploy"), "loaded");
    assert!(!server.call("catalog/prompt", json!({})).to_string().contains("deploy"));
    world.ok("why deploy").says("skills.userOnly").says("skillcar enable /api:deploy");

    set(&mut server, "deploy", "on");
    assert!(server.load("/api:deploy", "model").is_ok());
    assert_eq!(world.personal(), Value::Null);
}

#[test]
fn lifting_one_skill_from_a_wider_entry_leaves_the_rest_off_now_and_later() {
    for entry in ["api:*", "pdf", "ＰＤｆ", "*", " /API:p* "] {
        let world = world_with_namesakes();
        world.skill("api", "plan");
        world.set_settings("workspace", json!({"disabled": [entry]}));
        let mut server = world.serve();
        let mut expected = server.references();
        expected.push("/api:pdf".into());
        expected.sort();

        assert_eq!(set(&mut server, "/api:pdf", "on")["files"], json!([world.path(SHARED)]));
        assert_eq!(server.references(), expected);
        assert_eq!(shared(&world), json!({"disabled": [entry, "!/api:pdf"]}));

        server.call("switch/set", with(params("/api:pdf", "off"), json!({"scope": "workspace"})));
        assert_eq!(shared(&world), json!({"disabled": [entry]}));
    }
}

#[test]
fn an_entry_goes_when_it_holds_back_nothing_but_what_was_asked_for() {
    for (entry, asked) in
        [("deploy", "/api:deploy"), (" API:deploy", "deploy"), ("api:*", "api:*"), ("api:d*", "*")]
    {
        let world = world_with_namesakes();
        world.write(SHARED, format!("{{\"skills\": {{\"disabled\": [\n// why\n{entry:?}\n]}}}}"));
        set(&mut world.serve(), asked, "on");
        assert_eq!(world.read(SHARED), "{\"skills\": {\"disabled\": [\n// why\n]}}");
    }
}

#[test]
fn a_name_entry_goes_on_binding_the_skills_of_a_root_that_is_off() {
    let world = world_with_namesakes();
    world.set_settings("workspace", json!({"disabled": ["pdf"]}));
    world.ok("root set api --skills off");
    world.ok("enable /pdf");
    world.ok("root set api --skills on");
    assert_eq!(world.listed(), ["/api:deploy", "/pdf", "/suite:slides"]);
}

#[test]
fn a_broken_skill_that_is_turned_off_is_still_off_once_it_is_mended() {
    let world = World::new();
    for folder in ["pdf", "a copy"] {
        world.write(&format!("app/.agents/skills/{folder}/SKILL.md"), "---\nname: pdf\n");
    }
    world.ok("disable pdf");
    assert_eq!(set(&mut world.serve(), "/a copy", "off")["changed"], false, "no entry can hold that name");
    world.skill("app", "pdf");
    assert_eq!(world.listed(), NONE);
    assert_eq!(world.personal(), json!({"disabled": ["/pdf"]}));
}

#[test]
fn a_personal_restriction_outlasts_a_branch_whose_file_had_the_same() {
    let world = world_with_namesakes();
    world.set_settings(
        "workspace",
        json!({"disabled": ["/pdf"], "defaultDisabled": ["api:pdf"], "userOnly": ["deploy"]}),
    );
    world.ok("disable /pdf api:pdf");
    world.ok("disable --model deploy");
    world.remove(SHARED);
    assert_eq!(world.listed(), ["/api:deploy", "/suite:slides"]);
    assert_eq!(world.serve().row("/api:deploy")["modelInvocable"], false);
}

#[test]
fn set_skills_writes_a_pattern_as_it_is_spelt() {
    let world = world_with_namesakes();
    let result = world.serve().switch_skill("api:*", "disabled");
    assert_eq!(column(&result["skills"][0]["matches"], "reference"), ["/api:deploy", "/api:pdf"]);
    assert_eq!(shared(&world), json!({"disabled": ["api:*"]}));
}

#[test]
fn an_allowlist_grows_and_shrinks_in_the_personal_scope() {
    let world = world_with_namesakes();
    world.set_settings("workspace", json!({"defaultDisabled": ["*"], "enabled": ["slides"]}));
    let (mut server, before) = (world.serve(), world.read(SHARED));
    set(&mut server, "api:*", "on");
    assert_eq!(server.references(), ["/api:deploy", "/api:pdf", "/suite:slides"]);
    set(&mut server, "/api:pdf", "off");
    assert_eq!(world.personal(), json!({"enabled": ["/api:deploy"]}));
    set(&mut server, "*", "default");
    assert_eq!(server.references(), ["/suite:slides"]);
    assert_eq!(world.read(SHARED), before);
}

#[test]
fn where_it_cannot_have_the_effect_it_writes_nothing_and_says_what_would() {
    let world = world_with_namesakes();
    world.ok("disable *");
    world.ok("extension disable suite");
    world.set_settings("user", json!({"disabled": ["deploy"]}));
    world.set_settings("system", json!({"disabled": ["/pdf"]}));
    let mut server = world.serve();
    let rows = set(&mut server, "*", "on")["skills"].take();
    let detail = |reference: &str| {
        let row = rows.as_array().unwrap().iter().find(|row| row["reference"] == reference).unwrap();
        row["detail"].as_str().unwrap_or_default()
    };
    assert!(detail("/api:deploy").contains("skillcar enable --user /api:deploy"), "{rows}");
    assert!(detail("/pdf").contains("administrator"), "{rows}");
    assert!(detail("/suite:slides").contains("skillcar extension enable suite"), "{rows}");
    assert_eq!(detail("/api:pdf"), "");
    assert_eq!(world.personal()["disabled"].as_array().unwrap().len(), 3);

    let everywhere = server.call("switch/set", with(params("deploy", "on"), json!({"scope": "user"})));
    assert_eq!(everywhere["files"].as_array().unwrap().len(), 2);
    assert_eq!(server.references(), ["/api:deploy", "/api:pdf"]);
}

#[test]
fn a_shared_switch_is_written_even_if_a_personal_one_already_has_the_effect() {
    let world = world_with_namesakes();
    world.set_settings("workspace", json!({"defaultDisabled": ["slides"]}));
    for line in ["disable deploy", "enable slides", "disable --shared deploy", "enable --shared slides"] {
        world.ok(line);
    }
    let expected =
        json!({"defaultDisabled": ["slides"], "disabled": ["/api:deploy"], "enabled": ["/suite:slides"]});
    assert_eq!(shared(&world), expected);
}

#[test]
fn off_outlasts_an_inactive_extension() {
    let world = world_with_namesakes();
    for line in ["extension disable suite", "disable slides", "extension enable suite"] {
        world.ok(line);
    }
    assert_eq!(world.serve().outcome("/suite:slides"), "hard");
}

#[test]
fn default_clears_an_override_and_a_repository_that_overrules_one_is_a_warning() {
    let world = world_with_namesakes();
    let mut server = world.serve();
    server.override_skills("suite", &[("slides", "disabled")]);
    world.set_settings("workspace", json!({"enabled": ["s*"]}));
    let problems = server.listed_problems();
    assert_eq!(
        (&problems[0]["code"], &problems[0]["severity"]),
        (&json!("override_overruled"), &json!("warning"))
    );

    set(&mut server, "slides", "off");
    assert_eq!(server.outcome("/suite:slides"), "hard");
    assert_eq!(server.listed_problems(), json!([]));
    set(&mut server, "slides", "default");
    assert_eq!(pluck(&server.skill_states("suite"), "workspaceEnabled"), json!([null]));
}

#[test]
fn a_dry_run_gives_the_same_answer_and_writes_nothing() {
    let world = world_with_namesakes();
    world.ok("disable deploy");
    world.ok("disable --shared deploy");
    let mut server = world.serve();
    let dry = server.call("switch/set", with(params("deploy", "on"), json!({"dryRun": true})));
    assert_eq!((&dry["changed"], server.outcome("/api:deploy").as_str()), (&json!(false), "hard"));
    let real = set(&mut server, "deploy", "on");
    assert_eq!((&dry["skills"], &dry["files"]), (&real["skills"], &real["files"]));
    assert_eq!(server.changes().len(), 1, "two files make one generation");
}

#[test]
fn bad_input_refuses_the_whole_call_and_gives_the_near_names() {
    let world = world_with_namesakes();
    let mut server = world.serve();
    let cases = [
        ("slids", "unknown_skill", "/suite:slides"),
        ("apo:*", "unknown_skill", "api:*"),
        ("deplo-*", "unknown_skill", "/api:deploy"),
        ("*lids", "unknown_skill", "/suite:slides"),
        ("suite*", "unknown_skill", "suite:*"),
        ("pdf", "ambiguous_skill", "/api:pdf, /pdf"),
        ("", "invalid_params", "skills"),
        ("!deploy", "invalid_params", "skills"),
    ];
    for (skill, code, hint) in cases {
        let skills = json!([{"skill": "deploy", "state": "off"}, {"skill": skill, "state": "off"}]);
        let error = server.error("switch/set", json!({"skills": skills}));
        assert_eq!(error["data"]["code"], code, "{error}");
        assert!(error["message"].as_str().unwrap().contains(hint), "{error}");
    }
    for count in [0, 10_001] {
        let skills = vec![json!({"skill": "deploy", "state": "off"}); count];
        assert_eq!(server.refusal("switch/set", json!({"skills": skills})), "invalid_params");
    }
    assert_eq!(world.personal(), Value::Null);
}

#[test]
fn the_last_request_for_a_skill_wins_and_a_batch_is_one_write() {
    let world = world_with_namesakes();
    let mut server = world.serve();
    let (id, revision) = (server.row("/api:deploy")["id"].take(), world.stored_state()["revision"].take());
    let skills = json!([{"skill": "*", "state": "off"}, {"skill": id, "state": "on"}]);
    assert_eq!(column(&server.call("switch/set", json!({"skills": skills}))["skills"], "reference").len(), 4);
    assert_eq!(server.references(), ["/api:deploy"]);
    assert_eq!(server.changes().len(), 1);
    assert_eq!(world.stored_state()["revision"], revision.as_u64().unwrap() + 1);
}

#[test]
fn a_new_alias_id_takes_the_entries_along() {
    let world = world_with_namesakes();
    world.skill("api", "plan");
    world.skill("api", "test");
    world.ok("disable deploy");
    world.set_settings("workspace", json!({"disabled": ["a*:p*", "!api:pdf"]}));
    world.set_settings(
        "user",
        json!({"userOnly": ["api:test"], "profiles": {"work": ["api:*"]}, "profile": "work"}),
    );
    world.ok("root set api --alias-id billing").says(&world.shown(SHARED));

    let mut server = world.serve();
    assert_eq!(server.references(), ["/billing:pdf", "/billing:test"]);
    assert_eq!(server.row("/billing:test")["modelInvocable"], false);
    assert_eq!(world.personal(), json!({"disabled": ["/billing:deploy", "/billing:plan"]}));
    // Teammates still call the root `api`.
    assert_eq!(shared(&world)["disabled"], json!(["a*:p*", "!api:pdf", "!billing:pdf", "billing:p*"]));
    assert!(!world.read("own/settings.json").contains("api:"));
}

#[test]
fn the_teams_restrictions_outlast_a_new_alias_id_when_git_takes_back_their_file() {
    let world = world_with_namesakes();
    world.skill("api", "plan");
    let committed = json!({"disabled": ["api:p*", "!pdf", "api:later"], "userOnly": ["api:deploy"]});
    world.set_settings("workspace", committed.clone());
    world.ok("root set api --alias-id billing");
    world.set_settings("workspace", committed);
    world.skill("api", "later");

    let mut server = world.serve();
    assert_eq!(server.references(), ["/billing:deploy", "/billing:pdf", "/pdf", "/suite:slides"]);
    assert_eq!(server.row("/billing:deploy")["modelInvocable"], false);
    world.ok("enable billing:plan");
    assert!(world.listed().contains(&"/billing:plan".into()));
}

#[test]
fn a_new_alias_id_leaves_the_users_entries_for_other_workspaces_with_the_old_one() {
    let world = world_with_namesakes();
    world.folder("web/.git");
    world.ok("-C ../web root add ../api");
    world.ok("disable --user api:*");
    world.ok("root set api --alias-id billing");
    assert_eq!(world.listed(), ["/pdf", "/suite:slides"]);
    assert_eq!(world.serve_in("web", json!({})).references(), ["/suite:slides"]);
}

#[test]
fn a_new_alias_id_is_refused_for_a_restriction_that_cannot_be_written() {
    for list in ["disabled", "defaultDisabled", "userOnly"] {
        let world = world_with_namesakes();
        world.set_settings("system", json!({list: ["a*:deploy"]}));
        let mut server = world.serve();
        assert_eq!(
            server.refusal("root/update", json!({"root": "api", "aliasId": "billing"})),
            "alias_id_in_use"
        );
        server.edit_root("api", json!({"aliasId": "also"}));
    }
}

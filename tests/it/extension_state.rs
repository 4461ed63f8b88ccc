//! Which of an extension's skills are on in a workspace, and the batches that set them.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, pluck, state_batch, with};

/// A server with the extension `suite`, which holds `docx`, `pdf` and `xlsx`.
fn serve_with_suite(world: &World, manifest: Value) -> Server {
    let mut server = world.serve();
    server.install(&world.extension("suite", &["docx", "pdf", "xlsx"], manifest));
    server
}

fn overrides(server: &mut Server) -> Value {
    pluck(&server.skill_states("suite"), "workspaceEnabled")
}

/// Checks that every method gives the same answer on `/suite:pdf`: on, or off for `reason`.
#[track_caller]
fn assert_pdf(server: &mut Server, reason: Option<&str>) {
    let (state, row) = (server.skill_states("suite")[1].take(), server.row("/suite:pdf"));
    assert_eq!([&state["effectiveEnabled"], &row["enabled"]], [reason.is_none(); 2]);
    assert_eq!([state["disabledReason"].as_str(), row["disabledReason"].as_str()], [reason; 2]);
    assert_eq!(server.load("suite:pdf", "model").err().as_deref(), reason);
    assert_eq!(server.resolve("/suite:pdf")["references"][0]["reason"].as_str(), reason);
    assert_eq!(server.offers("/suite:pdf").len(), usize::from(reason.is_none()));
    let prompt = server.call("catalog/prompt", json!({}));
    assert_eq!(prompt["text"].as_str().unwrap().contains("/suite:pdf"), reason.is_none());
}

#[test]
fn a_skill_that_nothing_mentions_is_on() {
    for manifest in [json!({}), json!({"skillStates": {}}), json!({"skillStates": {"docx": false}})] {
        let world = World::new();
        let mut server = serve_with_suite(&world, manifest);
        assert_eq!(
            server.skill_states("suite")[1],
            json!({"name": "pdf", "defaultEnabled": true, "workspaceEnabled": null, "effectiveEnabled": true})
        );
        assert_pdf(&mut server, None);
    }
}

#[test]
fn disabled_in_settings_beats_the_manifest_and_an_override_that_is_saved_all_the_same() {
    let world = World::new();
    world.set_settings("user", json!({"disabled": ["pdf"]}));
    let mut server = serve_with_suite(&world, json!({"skillStates": {"pdf": true}}));
    assert_pdf(&mut server, Some("hard"));
    assert_eq!(
        server.override_skills("suite", &[("pdf", "enabled")])["result"]["resourceStates"]["skills"],
        json!([{
            "name": "pdf", "defaultEnabled": true, "workspaceEnabled": true, "effectiveEnabled": false,
            "disabledReason": "hard", "lockedScope": "user",
        }])
    );
    assert_pdf(&mut server, Some("hard"));
}

#[test]
fn enabled_in_settings_beats_an_override_and_leaves_it_stored() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({"skillStates": {"pdf": false}}));
    server.override_skills("suite", &[("pdf", "disabled")]);
    let stored = world.stored_state();
    server.switch_skill("pdf", "enabled");
    assert_pdf(&mut server, None);
    assert_eq!(world.stored_state(), stored);
    server.switch_skill("pdf", "default");
    assert_pdf(&mut server, Some("default"));
}

#[test]
fn disabled_in_settings_beats_enabled() {
    let world = World::new();
    world.set_settings("workspace", json!({"disabled": ["suite:pdf"], "enabled": ["suite:pdf"]}));
    assert_pdf(&mut serve_with_suite(&world, json!({})), Some("hard"));
}

#[test]
fn default_disabled_in_settings_beats_an_override() {
    let world = World::new();
    world.set_settings("user", json!({"defaultDisabled": ["pdf"]}));
    let mut server = serve_with_suite(&world, json!({}));
    server.override_skills("suite", &[("pdf", "enabled")]);
    assert_pdf(&mut server, Some("default"));
}

#[test]
fn an_override_holds_in_its_own_workspace_only() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({"skillStates": {"pdf": true}}));
    server.override_skills("suite", &[("pdf", "disabled")]);
    assert_pdf(&mut server, Some("default"));
    for other in ["web", "app/subfolder"] {
        let session = server.open_session(&world.folder(other));
        assert_eq!(server.references_in(&session), ["/suite:docx", "/suite:pdf", "/suite:xlsx"]);
    }
}

#[test]
fn nothing_turns_on_a_skill_of_an_inactive_extension_though_its_state_can_be_set() {
    let world = World::new();
    world.set_settings("user", json!({"enabled": ["pdf"]}));
    let mut server = serve_with_suite(&world, json!({}));
    server.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));
    server.override_skills("suite", &[("pdf", "enabled")]);
    assert_pdf(&mut server, Some("inactive_extension"));
    assert_eq!(overrides(&mut server), json!([null, true, null]));
}

#[test]
fn skill_states_go_by_the_name_in_the_header_in_any_case() {
    let world = World::new();
    world.write("suite/skills/folder/SKILL.md", "---\nname: Slides\ndescription: Decks\n---\n");
    let mut server = serve_with_suite(&world, json!({"skillStates": {" PDF ": false, "folder": false}}));
    let states = server.skill_states("suite");
    assert_eq!(column(&states, "name"), ["docx", "pdf", "Slides", "xlsx"]);
    assert_eq!(pluck(&states, "defaultEnabled"), json!([true, false, true, true]));

    server.override_skills("suite", &[("pdf", "enabled"), (" sLIDES ", "disabled")]);
    assert_eq!(server.references(), ["/suite:docx", "/suite:pdf", "/suite:xlsx"]);
}

#[test]
fn names_that_javascript_objects_inherit_are_ordinary() {
    let world = World::new();
    let names = ["__proto__", "constructor", "toString"];
    let mut server = world.serve();
    server.install(&world.extension("suite", &names, json!({"skillStates": {"__proto__": false}})));
    assert_eq!(server.references(), ["/suite:constructor", "/suite:toString"]);
    server.override_skills("suite", &[("__proto__", "enabled"), ("constructor", "disabled")]);
    assert_eq!(world.serve().references(), ["/suite:__proto__", "/suite:toString"]);
}

#[test]
fn an_override_touches_no_namesake_and_lifts_no_policy() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = serve_with_suite(&world, json!({}));
    world.write("kit/skills/pdf/SKILL.md", "---\ndescription: Manual\ndisable-model-invocation: true\n---\n");
    server.install(&world.extension("kit", &[], json!({})));

    server.override_skills("suite", &[("pdf", "disabled")]);
    assert_eq!(server.offers("/pdf"), ["/pdf", "/kit:pdf"]);
    server.override_skills("kit", &[("pdf", "enabled")]);
    assert_eq!(server.load("kit:pdf", "model"), Err("not_model_invocable".into()));
    assert_pdf(&mut server, Some("default"));
}

#[test]
fn a_batch_merges_and_answers_in_the_order_asked_without_writing_settings() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({}));
    server.override_skills("suite", &[("pdf", "disabled")]);
    let operation = server.override_skills("suite", &[("xlsx", "disabled"), ("docx", "enabled")]);

    assert_eq!([&operation["operation"], &operation["status"]], ["set_extension_state", "succeeded"]);
    assert_eq!(operation["result"]["status"], "updated");
    assert_eq!(column(&operation["result"]["resourceStates"]["skills"], "name"), ["xlsx", "docx"]);
    let mut state = server.call("extension/getState", json!({"extension": "SUITE"}));
    assert_eq!(pluck(&state["skills"].take(), "workspaceEnabled"), json!([true, false, false]));
    assert_eq!(
        state,
        json!({
            "v": 1, "generation": operation["generation"], "workspace": world.path("app"), "name": "suite",
            "extensionId": world.stored_state()["extensions"][0]["id"], "skills": null,
        })
    );
    assert!(!world.path("app/.skillcar").exists() && !world.path("own/settings.json").exists());
}

#[test]
fn a_value_equal_to_the_default_is_stored_once_and_outlives_the_default() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({}));
    assert_eq!(server.override_skills("suite", &[("pdf", "enabled")])["changed"], true);
    assert_eq!(server.override_skills("suite", &[("pdf", "enabled")])["changed"], false);
    world.extension("suite", &[], json!({"skillStates": {"pdf": false}}));
    assert_pdf(&mut server, None);
}

#[test]
fn a_batch_of_a_hundred_is_one_commit_one_generation_and_one_notification_for_each_session() {
    let world = World::new();
    let names: Vec<_> = (0..100).map(|number| format!("task-{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut server = world.serve();
    server.install(&world.extension("suite", &names, json!({})));
    let sibling = server.open_session(&world.path("app"));
    server.open_session(&world.folder("web"));
    let generation = server.current_generation();
    server.changes();

    let states: Vec<_> = names.iter().map(|name| (*name, "disabled")).collect();
    assert_eq!(server.override_skills("suite", &states)["generation"], generation + 1);
    assert_eq!(world.stored_state()["revision"], 2);
    let changes = Value::from(server.changes());
    let own = &server.greeting["capabilities"]["experimental"]["skillcar"]["session"];
    assert_eq!(pluck(&changes, "session"), json!([own, sibling]));
    assert_eq!(changes[0]["removed"].as_array().unwrap().len(), 100);
    assert_eq!(server.references_in(&sibling), NONE);
}

#[test]
fn a_bad_batch_is_refused_whole_with_no_write_and_no_notification() {
    let world = World::new();
    world.skill("app", "review");
    let mut server = serve_with_suite(&world, json!({"skillStates": {"future": true}}));
    server.install(&world.extension("kit", &["slides"], json!({})));
    let stored = world.stored_state();
    server.changes();

    let off = |name: &str| json!({"name": name, "state": "disabled"});
    let too_many: Vec<_> = (0..101).map(|number| off(&format!("task-{number}"))).collect();
    for (update, code) in [
        (json!({}), "invalid_skill_states"),
        (json!({"skills": []}), "invalid_skill_states"),
        (json!({"skills": {"pdf": false}}), "invalid_skill_states"),
        (json!({"skills": too_many}), "invalid_skill_states"),
        (json!({"skills": [off("pdf"), off(" PDF")]}), "invalid_skill_states"),
        (json!({"skills": [off("pdf"), off(" ")]}), "invalid_skill_states"),
        (json!({"skills": [off("pdf"), off("not a name")]}), "invalid_skill_states"),
        (json!({"skills": [off("pdf"), {"name": "docx", "state": "inherit"}]}), "invalid_skill_states"),
        (json!({"skills": [off("pdf")], "mcpServers": []}), "unsupported_state_group"),
        (json!({"mcpServers": [off("files")]}), "unsupported_state_group"),
    ] {
        for wait in [true, false] {
            let params = json!({"extension": "suite", "update": update, "wait": wait});
            let error = server.error("extension/setState", params);
            assert_eq!((&error["code"], &error["data"]["code"]), (&json!(-32602), &json!(code)), "{update}");
        }
    }
    for foreign in ["review", "slides", "future"] {
        let batch = state_batch("suite", &[("pdf", "disabled"), (foreign, "disabled")]);
        assert_eq!(server.refusal("extension/setState", batch), "unknown_skill");
    }
    assert_eq!((world.stored_state(), server.changes()), (stored, vec![]));
}

#[test]
fn a_batch_is_checked_against_the_skills_on_disk() {
    let world = World::new();
    let mut server = world.serve_unwatched();
    server.install(&world.extension("suite", &["pdf"], json!({})));
    world.extension("suite", &["slides"], json!({}));
    server.override_skills("suite", &[("slides", "disabled")]);
    world.remove("suite/skills/pdf");
    let batch = state_batch("suite", &[("pdf", "disabled")]);
    assert_eq!(server.refusal("extension/setState", batch), "unknown_skill");
}

#[test]
fn a_batch_can_insist_on_the_artifact_generation_that_was_read() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({}));
    server.call("extension/update", json!({"extension": "suite"}));
    let batch =
        |read: u64| with(state_batch("suite", &[("pdf", "disabled")]), json!({"ifArtifactGeneration": read}));
    assert_eq!(server.refusal("extension/setState", batch(1)), "extension_changed");
    assert_eq!(server.call("extension/setState", batch(2))["changed"], true);
}

#[cfg(unix)]
#[test]
fn overrides_set_through_a_link_belong_to_the_real_workspace_and_survive_a_restart() {
    let world = World::new();
    world.link("shortcut", "app");
    drop(serve_with_suite(&world, json!({})));
    world.serve_in("shortcut", json!({})).override_skills("suite", &[("pdf", "disabled")]);
    assert_pdf(&mut world.serve(), Some("default"));
}

#[test]
fn an_old_receipt_is_void_after_a_switch_while_a_namesake_still_loads() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut other = serve_with_suite(&world, json!({}));
    let mut server = world.serve_unwatched();
    let receipts = ["suite:pdf", "pdf"].map(|skill| server.receipt_for(skill));
    other.override_skills("suite", &[("pdf", "disabled")]);
    assert_eq!(receipts.map(|receipt| server.verdict(&receipt)), ["default", "valid"]);
}

#[test]
fn clearing_drops_this_workspaces_skill_overrides_and_nothing_else() {
    let world = World::new();
    let mut server = serve_with_suite(&world, json!({}));
    let web = server.open_session(&world.folder("web"));
    server.call(
        "extension/setState",
        with(state_batch("suite", &[("pdf", "disabled")]), json!({"session": web})),
    );
    server.override_skills("suite", &[("docx", "disabled")]);
    server.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));

    let clear = json!({"extension": "suite"});
    assert_eq!(server.call("extension/clearState", clear.clone())["changed"], true);
    assert_eq!(server.call("extension/clearState", clear)["changed"], false);
    assert_eq!(overrides(&mut server), json!([null, null, null]));
    assert_eq!(server.references(), NONE);
    assert_eq!(server.references_in(&web), ["/suite:docx", "/suite:xlsx"]);
}

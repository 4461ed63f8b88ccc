//! Manifests, and installing, activating, updating and removing extensions.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, pluck, state_batch, with};

fn installed(server: &mut Server) -> Value {
    server.call("extension/list", json!({}))["extensions"].take()
}

/// A server with the extension `suite`, which holds the skill `pdf`.
fn serve_with_suite(world: &World) -> Server {
    let mut server = world.serve_unwatched();
    server.install(&world.extension("suite", &["pdf"], json!({"version": "1.0.0"})));
    server
}

#[test]
fn an_extension_is_registered_in_place_and_active_in_every_workspace() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let listed = installed(&mut server);
    assert_eq!(
        listed,
        json!([{
            "id": listed[0]["id"], "name": "suite", "version": "1.0.0", "path": world.path("suite"),
            "state": "available", "artifactGeneration": 1, "defaultActivation": "enabled", "active": true,
        }])
    );
    let session = server.open_session(&world.folder("web"));
    assert_eq!(server.references_in(&session), ["/suite:pdf"]);
    assert_eq!(server.offers("/suite:"), ["/suite:pdf"]);
    assert_eq!(server.outcome("/pdf"), "not_found");
}

#[test]
fn the_first_of_five_manifests_is_used_and_stays_fixed_until_an_update() {
    let world = World::new();
    let manifest = |file: &str| {
        world.write(&format!("suite/{file}"), json!({"name": "suite", "version": file}).to_string());
    };
    manifest("plugin.json");
    let mut server = world.serve();
    let mut used = server.install(&world.path("suite"))["version"].take();
    assert_eq!(used, "plugin.json");
    for file in [
        "gemini-extension.json",
        ".codex-plugin/plugin.json",
        ".claude-plugin/plugin.json",
        "qwen-extension.json",
    ] {
        manifest(file);
        assert_eq!(installed(&mut server)[0]["version"], used);
        used = server.call("extension/update", json!({"extension": "suite"}))["extension"]["version"].take();
        assert_eq!(used, file);
    }
}

#[test]
fn a_manifests_paths_each_add_a_skill_or_a_folder_of_skills() {
    let world = World::new();
    for file in ["suite/more/xlsx", "suite/single", "suite/unlisted", "kit/more/docx"] {
        world.write(&format!("{file}/SKILL.md"), "Steps.");
    }
    let mut server = world.serve();
    server.install(&world.extension("suite", &["pdf"], json!({"skills": ["./more", "single/", "skills"]})));
    server.install(&world.extension("kit", &[], json!({"skills": "more"})));
    let all = server.call("catalog/list", json!({"all": true}));
    assert_eq!(
        column(&all["skills"], "reference"),
        ["/kit:docx", "/suite:pdf", "/suite:single", "/suite:xlsx"]
    );
}

#[test]
fn an_invalid_manifest_is_refused_with_its_cause() {
    let world = World::new();
    let mut server = world.serve();
    let add = json!({"path": world.folder("suite")});
    assert_eq!(server.refusal("extension/add", add.clone()), "invalid_manifest");
    for (manifest, cause) in [
        ("{\n\"name\": }", "line 2"),
        ("[]", "object"),
        ("{}", "name"),
        (r#"{"name": "my suite"}"#, "name"),
        (r#"{"name": "suite", "skills": {"pdf": true}}"#, "skills"),
        (r#"{"name": "suite", "skills": "../other"}"#, "inside"),
        (r#"{"name": "suite", "skillStates": null}"#, "skillStates"),
        (r#"{"name": "suite", "skillStates": ["pdf"]}"#, "skillStates"),
        (r#"{"name": "suite", "skillStates": {"pdf": "false"}}"#, "skillStates"),
    ] {
        world.write("suite/plugin.json", manifest);
        let error = server.error("extension/add", add.clone());
        assert_eq!(error["data"]["code"], "invalid_manifest");
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    assert!(!world.path("own/state.json").exists());
}

#[test]
fn a_name_is_installed_once_in_any_letter_case() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    world.write("copy/plugin.json", r#"{"name": "Suite"}"#);
    for folder in ["suite", "copy"] {
        assert_eq!(server.refusal("extension/add", json!({"path": world.path(folder)})), "extension_exists");
    }
}

#[test]
fn a_manifest_that_breaks_or_changes_its_name_gives_no_skills_and_keeps_overrides() {
    let world = World::new();
    let mut server = world.serve_unwatched();
    server.install(&world.extension("suite", &["pdf", "xlsx"], json!({})));
    server.override_skills("suite", &[("xlsx", "disabled")]);
    for manifest in ["{", r#"{"name": "renamed"}"#] {
        world.write("suite/qwen-extension.json", manifest);
        assert_eq!(server.outcome("suite:pdf"), "inactive_extension");
        assert_eq!(server.references(), NONE);
        assert_eq!(column(&installed(&mut server), "state"), ["invalid"]);
        assert_eq!(column(&server.listed_problems(), "code"), ["extension_unavailable"]);
        assert_eq!(server.refusal("extension/update", json!({"extension": "suite"})), "invalid_manifest");

        world.extension("suite", &[], json!({}));
        assert_eq!(server.references(), ["/suite:pdf"]);
    }
}

#[test]
fn a_load_reads_the_manifest_afresh() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let receipt = server.receipt_for("suite:pdf");
    world.extension("suite", &[], json!({"skillStates": {"pdf": false}}));
    assert_eq!(server.verdict(&receipt), "default");
    world.extension("suite", &[], json!({}));
    assert_eq!(server.outcome("suite:pdf"), "loaded");
    world.extension("suite", &[], json!({"skillStates": {"pdf": false}}));
    assert_eq!(server.outcome("suite:pdf"), "default");
}

#[cfg(unix)]
#[test]
fn an_extension_that_moved_is_not_followed_until_its_new_path_is_given() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    world.rename("suite", "moved");
    assert_eq!(column(&installed(&mut server), "state"), ["missing"]);
    world.link("suite", "moved");
    assert_eq!(column(&installed(&mut server), "state"), ["redirected"]);
    assert_eq!(server.outcome("suite:pdf"), "inactive_extension");
    assert_eq!(server.refusal("extension/update", json!({"extension": "suite"})), "invalid_manifest");

    server.call("extension/update", json!({"extension": "suite", "path": world.path("moved")}));
    assert_eq!(server.outcome("suite:pdf"), "loaded");
}

#[cfg(unix)]
#[test]
fn an_extension_is_confined_to_its_folder() {
    let world = World::new();
    world.skill("outside", "secret");
    world.link("suite/skills/secret", world.path("outside/.agents/skills/secret"));
    let mut server = serve_with_suite(&world);
    assert_eq!(server.references(), ["/suite:pdf"]);
    assert_eq!(column(&server.listed_problems(), "code"), ["link_escapes"]);

    world.link("kit/plugin.json", world.write("outside/plugin.json", r#"{"name": "kit"}"#));
    assert_eq!(server.refusal("extension/add", json!({"path": world.path("kit")})), "invalid_manifest");
}

#[test]
fn activation_is_the_workspaces_override_else_the_default() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let web = server.open_session(&world.folder("web"));
    for (scope, state, here, there) in [
        ("workspace", "disabled", false, true),
        ("workspace", "enabled", true, true),
        ("default", "disabled", true, false),
        ("workspace", "inherit", false, false),
        ("default", "enabled", true, true),
    ] {
        let params = json!({"extension": "suite", "scope": scope, "state": state});
        assert_eq!(server.call("extension/setActivation", params)["extension"]["active"], here);
        assert_eq!(server.row("/suite:pdf")["enabled"], here);
        assert_eq!(server.references_in(&web).len(), usize::from(there));
    }
    let params = json!({"extension": "suite", "scope": "default", "state": "inherit"});
    assert_eq!(server.refusal("extension/setActivation", params), "invalid_params");
}

#[test]
fn an_update_keeps_the_id_and_the_overrides_even_when_skill_states_or_a_skill_goes() {
    let world = World::new();
    let mut server = world.serve_unwatched();
    let declared = json!({"skillStates": {"docx": false, "pdf": false}});
    let before = server.install(&world.extension("suite", &["docx", "pdf", "xlsx"], declared));
    server.override_skills("suite", &[("pdf", "disabled"), ("xlsx", "disabled")]);
    let update = json!({"extension": before["id"]});

    world.remove("suite/skills/xlsx");
    world.extension("suite", &[], json!({}));
    let after = server.call("extension/update", update.clone())["extension"].take();
    assert_eq!(after, with(before, json!({"artifactGeneration": 2})));
    let states = server.skill_states("suite");
    assert_eq!(column(&states, "name"), ["docx", "pdf"]);
    assert_eq!(pluck(&states, "effectiveEnabled"), json!([true, false]));

    world.extension("suite", &["xlsx"], json!({}));
    server.call("extension/update", update);
    assert_eq!(pluck(&server.skill_states("suite"), "workspaceEnabled"), json!([null, false, false]));
}

#[test]
fn removing_clears_every_workspaces_choices_so_that_adding_starts_afresh() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let old = installed(&mut server)[0]["id"].take();
    let web = server.open_session(&world.folder("web"));
    server.override_skills("suite", &[("pdf", "disabled")]);
    server
        .call("extension/setActivation", json!({"session": web, "extension": "suite", "state": "disabled"}));
    server
        .call("settings/setSkills", json!({"session": web, "skills": [{"name": "pdf", "state": "enabled"}]}));

    let removed = server.call("extension/remove", json!({"extension": "suite"}));
    assert_eq!(removed["workspaces"], json!([world.path("app"), world.path("web")]));
    assert_eq!(server.references_in(&web), NONE);
    assert_eq!(server.refusal("extension/getState", json!({"extension": old})), "unknown_extension");

    assert_ne!(server.install(&world.path("suite"))["id"], old);
    assert_eq!([server.references(), server.references_in(&web)], [["/suite:pdf"]; 2]);
}

#[test]
fn a_root_keeps_its_namespace_from_a_later_extension_in_its_own_workspace_only() {
    let world = World::new();
    world.skill("code/suite", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("code/suite"));
    server.install(&world.extension("suite", &["pdf"], json!({})));

    assert_eq!(server.references(), ["/suite:deploy"]);
    let id = server.row("/suite:pdf")["id"].take();
    assert_eq!(server.outcome(id.as_str().unwrap()), "shadowed");
    assert_eq!(server.outcome("suite:pdf"), "shadowed");
    assert_eq!(column(&server.listed_problems(), "code"), ["namespace_taken"]);
    let web = server.open_session(&world.folder("web"));
    assert_eq!(server.references_in(&web), ["/suite:pdf"]);

    server.edit_root("suite", json!({"aliasId": "ops"}));
    assert_eq!(server.references(), ["/ops:deploy", "/suite:pdf"]);
}

#[test]
fn an_unreadable_state_file_is_not_mistaken_for_an_extension_that_is_not_installed() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    world.write("own/state.json", "{");
    assert_eq!(server.refusal("extension/getState", json!({"extension": "suite"})), "storage_unavailable");
    let batch = state_batch("suite", &[("pdf", "disabled")]);
    assert_eq!(server.refusal("extension/setState", batch), "storage_unavailable");
}

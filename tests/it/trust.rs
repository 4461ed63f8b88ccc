//! What an untrusted session sees, and may do.

use serde_json::json;

use crate::support::{NONE, Server, World, pluck, state_batch};

fn serve_untrusted(world: &World) -> Server {
    world.serve_in("app", json!({"trusted": false}))
}

#[test]
fn every_skill_from_inside_the_origin_is_listed_as_off() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("app/web", "style");
    world.write("app/plugin/plugin.json", r#"{"name": "local"}"#);
    world.write("app/plugin/skills/pdf/SKILL.md", "Reads PDFs.");
    world.set_settings("user", json!({"enabled": ["review", "style", "pdf"]}));
    let mut trusted = world.serve();
    trusted.add_root(&world.path("app/web"));
    trusted.install(&world.path("app/plugin"));

    let mut server = serve_untrusted(&world);
    assert_eq!(server.references(), NONE);
    assert_eq!(server.call("catalog/prompt", json!({}))["text"], "");
    for reference in ["/review", "/web:style", "/local:pdf"] {
        assert_eq!(server.row(reference)["disabledReason"], "untrusted");
        assert_eq!(server.outcome(reference), "untrusted");
    }
}

#[test]
fn a_project_file_shadows_nothing_even_when_it_is_broken() {
    let world = World::new();
    world.skill("app", "review");
    world.write("app/.agents/skills/lint/SKILL.md", "---\nname: lint\n");
    world.skill("home", "review");
    world.skill("home", "lint");
    let mut server = serve_untrusted(&world);
    assert_eq!(server.references(), ["/lint", "/review"]);
    assert_eq!(server.load("review", "user").unwrap()["body"], "Body of review in home.");
    assert_eq!(server.outcome("lint"), "loaded");
}

#[test]
fn workspace_settings_are_ignored_whether_they_restrict_enable_or_are_broken() {
    let world = World::new();
    world.skill("home", "notes");
    world.skill("home", "risky");
    world.set_settings("user", json!({"defaultDisabled": ["risky"]}));
    world.set_settings("workspace", json!({"disabled": ["notes"], "enabled": ["risky"]}));
    let mut server = serve_untrusted(&world);
    let trusted = server.open_session(&world.path("app"));
    assert_eq!(server.references(), ["/notes"]);
    assert_eq!(server.references_in(&trusted), ["/risky"]);

    world.write("app/.skillcar/settings.json", "{");
    assert_eq!(server.references(), ["/notes"]);
}

#[test]
fn outside_roots_extensions_and_stored_overrides_still_apply() {
    let world = World::new();
    world.skill("b", "deploy");
    let mut trusted = world.serve();
    trusted.add_root(&world.path("b"));
    trusted.install(&world.extension("suite", &["pdf", "xlsx"], json!({})));
    trusted.override_skills("suite", &[("pdf", "disabled")]);
    trusted.switch_skill("pdf", "enabled");

    let mut server = serve_untrusted(&world);
    assert_eq!(server.references(), ["/b:deploy", "/suite:xlsx"]);
    assert_eq!(pluck(&server.skill_states("suite"), "effectiveEnabled"), json!([false, true]));
}

#[test]
fn nothing_may_be_written() {
    let world = World::new();
    let mut trusted = world.serve();
    trusted.add_root(&world.folder("b"));
    trusted.install(&world.extension("suite", &["pdf"], json!({})));
    let before = world.stored_state();

    let mut server = serve_untrusted(&world);
    let switches = json!([{"name": "pdf", "state": "disabled"}]);
    for (method, params) in [
        ("root/add", json!({"path": world.folder("c")})),
        ("root/update", json!({"root": "b", "skillsEnabled": false})),
        ("root/move", json!({"root": "b"})),
        ("root/remove", json!({"root": "b"})),
        ("extension/add", json!({"path": world.extension("other", &[], json!({}))})),
        ("extension/update", json!({"extension": "suite"})),
        ("extension/remove", json!({"extension": "suite"})),
        ("extension/setActivation", json!({"extension": "suite", "state": "disabled"})),
        ("extension/setState", state_batch("suite", &[("pdf", "disabled")])),
        ("extension/clearState", json!({"extension": "suite"})),
        ("settings/setSkills", json!({"skills": switches})),
        ("settings/setSkills", json!({"skills": switches, "scope": "user"})),
        ("settings/setAdditionalRoots", json!({"enabled": false})),
    ] {
        assert_eq!(server.refusal(method, params), "untrusted_workspace", "{method}");
    }
    assert_eq!(world.stored_state(), before);
    assert!(!world.path("own/settings.json").exists() && !world.path("app/.skillcar").exists());
}

#[cfg(unix)]
#[test]
fn a_link_that_leaves_the_project_is_followed_only_with_trust() {
    let world = World::new();
    world.skill("shared", "review");
    world.link("app/.agents/skills/review", world.path("shared/.agents/skills/review"));
    let mut server = serve_untrusted(&world);
    let all = server.call("catalog/list", json!({"all": true}));
    assert_eq!(all["skills"], json!([]));
    assert_eq!(crate::support::column(&all["problems"], "code"), ["link_escapes"]);

    server.call("session/update", json!({"trusted": true}));
    assert_eq!(server.references(), ["/review"]);
}

#[cfg(unix)]
#[test]
fn a_user_link_into_the_origin_does_not_lend_it_trust() {
    let world = World::new();
    world.write("app/tools/review/SKILL.md", "Reviews code.");
    world.link("home/.agents/skills/review", world.path("app/tools/review"));
    assert_eq!(serve_untrusted(&world).outcome("review"), "untrusted");
}

#[test]
fn an_untrusted_home_folder_keeps_the_users_own_skills() {
    let world = World::new();
    world.skill("home", "notes");
    assert_eq!(world.serve_in("home", json!({"trusted": false})).references(), ["/notes"]);
}

#[test]
fn withdrawing_trust_revokes_what_was_loaded() {
    let world = World::new();
    world.skill("app", "review");
    let mut server = world.serve();
    let receipt = server.receipt_for("review");
    server.call("session/update", json!({"trusted": false}));
    assert_eq!(server.next_change()["revoked"], json!(["review"]));
    assert_eq!(server.verdict(&receipt), "untrusted");
}

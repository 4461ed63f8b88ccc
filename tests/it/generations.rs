//! When a session's generation rises, and what `catalog/changed` then says.

use serde_json::{Value, json};

use crate::support::{Server, World, pluck};

/// A settled server with `/review`, `/b:deploy` and `/suite:pdf`.
fn serve_with_each_source(world: &World) -> Server {
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    server.install(&world.extension("suite", &["pdf"], json!({})));
    server.changes();
    server
}

#[test]
fn each_change_is_one_generation_announced_with_its_cause() {
    let world = World::new();
    world.skill_with("app", "rust", "paths: \"*.rs\"");
    let mut server = serve_with_each_source(&world);
    let start = server.current_generation();
    let steps = [
        ("root/update", json!({"root": "b", "alias": "Backend"}), "roots"),
        ("root/update", json!({"root": "b", "skillsEnabled": false}), "roots"),
        ("settings/setAdditionalRoots", json!({"enabled": false}), "settings"),
        ("settings/setSkills", json!({"skills": [{"name": "future", "state": "disabled"}]}), "settings"),
        ("extension/update", json!({"extension": "suite"}), "extensions"),
        ("extension/setActivation", json!({"extension": "suite", "state": "disabled"}), "extensions"),
        ("session/update", json!({"cwd": world.folder("app/web")}), "session"),
        ("session/update", json!({"touchedPaths": [world.path("app/main.rs")]}), "session"),
        ("session/update", json!({"trusted": false}), "session"),
    ];
    for (generation, (method, params, cause)) in (start + 1..).zip(steps) {
        let result = server.call(method, params.clone());
        assert_eq!(
            (&result["generation"], &result["changed"]),
            (&json!(generation), &json!(true)),
            "{params}"
        );
        let changes = Value::from(server.changes());
        assert_eq!(pluck(&changes, "generation"), json!([generation]), "{params}");
        assert_eq!(changes[0]["causes"], json!([cause]), "{params}");
    }
}

#[test]
fn a_skill_file_is_announced_as_added_updated_and_removed() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    let session = server.greeting["capabilities"]["experimental"]["skillcar"]["session"].clone();
    let start = server.current_generation();
    for (generation, list) in (start + 1..).zip(["added", "updated", "removed"]) {
        let file = "app/.agents/skills/lint.md";
        if list == "removed" {
            world.remove(file);
        } else {
            world.write("draft", format!("---\nname: lint\ndescription: Lints\n---\nJust {list}."));
            world.rename("draft", file);
        }
        let mut expected = json!({
            "session": session, "generation": generation, "causes": ["files"],
            "added": [], "removed": [], "updated": [], "revoked": [], "restored": [],
        });
        expected[list] = json!(["lint"]);
        assert_eq!(server.next_change(), expected);
        assert_eq!(server.current_generation(), generation);
    }
}

#[test]
fn a_change_by_another_process_or_by_hand_is_announced_unasked() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    let ids = ["/b:deploy", "/suite:pdf", "/review"].map(|reference| server.row(reference)["id"].take());
    let mut expect = |cause: &str, id: &Value| {
        let change = server.next_change();
        assert_eq!((&change["causes"], &change["removed"]), (&json!([cause]), &json!([id])));
    };
    let save = |file: &str, content: Value| {
        world.write("draft", content.to_string());
        world.rename("draft", file);
    };
    world.serve().edit_root("b", json!({"skillsEnabled": false}));
    expect("roots", &ids[0]);
    save("suite/qwen-extension.json", json!({"name": "suite", "skillStates": {"pdf": false}}));
    expect("extensions", &ids[1]);
    save("own/settings.json", json!({"skills": {"disabled": ["review"]}}));
    expect("settings", &ids[2]);
}

#[test]
fn reads_and_no_ops_raise_no_generation() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    let (generation, stored) = (server.current_generation(), world.stored_state());
    for (method, params) in [
        ("catalog/prompt", json!({})),
        ("catalog/search", json!({"query": "deploy"})),
        ("catalog/explain", json!({"name": "unheard-of"})),
        ("invocation/load", json!({"skill": "b:deploy", "caller": "model"})),
        ("extension/getState", json!({"extension": "suite"})),
        ("root/update", json!({"root": "b", "aliasId": "b", "skillsEnabled": true})),
        ("extension/setActivation", json!({"extension": "suite", "state": "inherit"})),
        ("session/update", json!({"trusted": true, "cwd": world.path("app")})),
        ("session/update", json!({"touchedPaths": [world.path("app/main.rs")]})),
    ] {
        let result = server.call(method, params);
        assert_eq!(result["generation"], generation, "{method}");
        assert_ne!(result["changed"], true, "{method}");
    }
    assert_eq!((server.changes(), world.stored_state()), (vec![], stored));
}

#[test]
fn what_a_session_does_not_read_raises_no_generation() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    let generation = server.current_generation();
    world.write("app/.agents/skills/review/scripts/run.sh", "true");
    world.write("own/settings.json", "// Nothing yet\n{\"theme\": \"dark\"}");
    world.folder("web");
    let mut elsewhere = world.serve_in("web", json!({}));
    elsewhere.add_root(&world.folder("c"));
    elsewhere.switch_skill("pdf", "disabled");
    elsewhere.override_skills("suite", &[("pdf", "disabled")]);
    elsewhere.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));

    // Events arrive in order, so the first announcement shows that the others gave none.
    world.write("draft/SKILL.md", "Lints.");
    world.rename("draft", "app/.agents/skills/lint");
    let change = server.next_change();
    assert_eq!((&change["generation"], &change["causes"]), (&json!(generation + 1), &json!(["files"])));
    assert_eq!((&change["added"], server.current_generation()), (&json!(["lint"]), generation + 1));
}

#[test]
fn a_fault_that_persists_is_announced_once() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    for file in ["suite/qwen-extension.json", "own/settings.json", "own/state.json"] {
        world.write("draft", "{");
        world.rename("draft", file);
        let generations = [(); 3].map(|()| server.current_generation());
        assert_eq!(generations, [generations[0]; 3]);
        assert_eq!(server.changes().len(), 1, "{file}");
    }
}

#[test]
fn only_the_session_that_loaded_a_skill_is_told_each_time_that_it_is_revoked() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    let other = server.open_session(&world.path("app"));
    server.resolve("/review /b:deploy");
    let mut revoked_by = |state: &str| {
        server.switch_skill("review", state);
        // Either session may be told first.
        let mut changes = server.changes();
        changes.sort_by_key(|change| change["session"] == other);
        pluck(&changes.into(), "revoked")
    };
    assert_eq!(revoked_by("disabled"), json!([["review"], []]));
    assert_eq!(revoked_by("default"), json!([[], []]));
    assert_eq!(revoked_by("disabled"), json!([["review"], []]));
}

#[test]
fn a_stricter_policy_revokes_a_skill_only_for_the_caller_that_loaded_it() {
    let world = World::new();
    let mut server = serve_with_each_source(&world);
    for (caller, header, revoked) in [
        ("user", "disable-model-invocation: true", json!([])),
        ("user", "user-invocable: false", json!(["review"])),
        ("model", "disable-model-invocation: true", json!(["review"])),
    ] {
        server.load("review", caller).unwrap();
        world.skill_with("drafts", "review", header);
        world.rename("drafts/.agents/skills/review/SKILL.md", "app/.agents/skills/review/SKILL.md");
        let change = server.next_change();
        assert_eq!((&change["updated"], &change["revoked"]), (&json!(["review"]), &revoked));
    }
}

#[test]
fn past_a_thousand_ids_the_lists_are_cut() {
    let world = World::new();
    (0..1001).for_each(|number| drop(world.skill("b", &format!("task-{number}"))));
    world.set_settings("user", json!({"disabled": ["task-0"]}));
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let whole = server.next_change();
    assert_eq!((whole["added"].as_array().unwrap().len(), whole.get("truncated")), (1000, None));

    world.set_settings("user", json!({}));
    server.references();
    server.changes();
    server.call("root/remove", json!({"root": "b"}));
    let cut = server.next_change();
    assert_eq!((cut["removed"].as_array().unwrap().len(), &cut["truncated"]), (1000, &json!(true)));
}

//! The registry of roots: access, switches, names and order.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Server, World, column, pluck, with};

fn roots(server: &mut Server) -> Value {
    server.call("root/list", json!({}))["roots"].take()
}

/// A server whose root `b` holds the skill `deploy`.
fn serve_with_root(world: &World) -> Server {
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    server
}

#[test]
fn a_new_root_is_stored_in_the_users_state_and_described_in_full() {
    let world = World::new();
    world.skill("home/api", "deploy");
    let mut server = world.serve();
    let added = server.call("root/add", json!({"path": "~/api/../api/", "alias": " My API "}));
    let root = json!({
        "id": added["root"]["id"], "path": world.path("home/api"), "alias": "My API", "aliasId": "my-api",
        "access": "inherit", "skillsEnabled": true, "state": "available", "skillCount": 1,
    });
    let file = world.path("own/state.json");
    assert_eq!(
        added,
        json!({"root": root, "revived": false, "generation": 2, "changed": true, "file": file})
    );
    assert_eq!(roots(&mut server), json!([root]));
    assert!(!world.path("app/.skillcar").exists());
}

#[test]
fn only_a_read_only_root_starts_switched_off() {
    let world = World::new();
    let mut server = world.serve();
    for access in ["inherit", "read-write", "read-only"] {
        world.skill(access, "deploy");
        server.call("root/add", json!({"path": world.path(access), "access": access}));
    }
    assert_eq!(pluck(&roots(&mut server), "skillsEnabled"), json!([true, true, false]));
    assert_eq!(pluck(&roots(&mut server), "skillCount"), json!([1, 1, null]));

    assert_eq!(server.edit_root("read-only", json!({"skillsEnabled": true}))["access"], "read-only");
    assert_eq!(server.outcome("read-only:deploy"), "loaded");
}

#[test]
fn the_switch_is_reset_only_when_access_really_changes() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    for (fields, expected) in [
        (json!({"skillsEnabled": false}), false),
        (json!({"access": "inherit"}), false),
        (json!({"alias": "Backend", "aliasId": "b"}), false),
        (json!({"access": "read-write"}), true),
        (json!({"access": "read-only"}), false),
        (json!({"skillsEnabled": true}), true),
        (json!({"access": "read-only"}), true),
        (json!({"access": "inherit", "skillsEnabled": false}), false),
    ] {
        assert_eq!(server.edit_root("b", fields.clone())["skillsEnabled"], expected, "{fields}");
    }
}

#[test]
fn the_switch_outlives_a_change_of_trust_an_absence_and_a_restart() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let chosen = server.edit_root("b", json!({"access": "read-only", "skillsEnabled": true}));
    let stored = world.stored_state();
    server.call("session/update", json!({"trusted": false}));
    world.rename("b", "away");
    assert_eq!(roots(&mut server)[0]["state"], "missing");
    world.rename("away", "b");
    drop(server);

    assert_eq!(roots(&mut world.serve()), json!([chosen]));
    assert_eq!(world.stored_state(), stored);
}

#[test]
fn adding_a_registered_path_revives_it_and_changes_only_what_is_given() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    server.add_root(&world.folder("c"));
    let before = server.edit_root("b", json!({"alias": "Backend", "skillsEnabled": false}));
    let mut revive = |fields| server.call("root/add", with(json!({"path": world.path("b")}), fields));

    for fields in [json!({}), json!({"access": "inherit"})] {
        let same = revive(fields);
        assert_eq!(
            (&same["root"], &same["revived"], &same["changed"]),
            (&before, &json!(true), &json!(false))
        );
    }
    let reset = with(before, json!({"access": "read-write", "skillsEnabled": true, "skillCount": 1}));
    assert_eq!(revive(json!({"access": "read-write"}))["root"], reset);
    assert_eq!(column(&roots(&mut server), "aliasId"), ["b", "c"]);
}

#[test]
fn removing_and_adding_makes_a_new_root() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let old_skill = server.row("/b:deploy")["id"].take();
    let old = server.edit_root("b", json!({"skillsEnabled": false}));
    server.call("root/remove", json!({"root": old["id"]}));
    let new = server.add_root(&world.path("b"));
    assert_ne!(new["id"], old["id"]);
    assert_eq!(server.outcome("b:deploy"), "loaded");
    assert_eq!(server.outcome(old_skill.as_str().unwrap()), "not_found");
}

#[test]
fn the_global_switch_hides_every_root_and_rewrites_none() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("c", "audit");
    let mut server = serve_with_root(&world);
    server.call("root/add", json!({"path": world.path("c"), "access": "read-only"}));
    server.install(&world.extension("suite", &["pdf"], json!({})));
    let stored = world.stored_state();

    assert_eq!(
        server.call("settings/setAdditionalRoots", json!({"enabled": false}))["additionalRoots"],
        false
    );
    assert_eq!(server.references(), ["/review", "/suite:pdf"]);
    assert_eq!(server.outcome("b:deploy"), "roots_off");
    let listed = server.call("root/list", json!({}));
    assert_eq!(listed["additionalRoots"], false);
    assert_eq!(pluck(&listed["roots"], "skillsEnabled"), json!([true, false]));

    server.call("settings/setAdditionalRoots", json!({"enabled": true}));
    assert_eq!(server.references(), ["/b:deploy", "/review", "/suite:pdf"]);
    assert_eq!(world.stored_state(), stored);
}

#[test]
fn any_scope_can_switch_all_roots_off() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    for scope in ["system", "systemDefaults", "workspace"] {
        world.set_settings(scope, json!({"additionalRoots": false}));
        let set = server.call("settings/setAdditionalRoots", json!({"enabled": true}));
        assert_eq!(
            (&set["additionalRoots"], server.outcome("b:deploy")),
            (&json!(false), "roots_off".into())
        );
        world.set_settings(scope, json!({"additionalRoots": true}));
        assert_eq!(server.outcome("b:deploy"), "loaded");
    }
}

#[test]
fn no_settings_entry_turns_on_a_skill_of_a_root_that_is_off() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    server.edit_root("b", json!({"skillsEnabled": false}));
    assert_eq!(server.switch_skill("/b:deploy", "enabled")["skills"][0]["matches"], json!([]));
    assert_eq!(server.outcome("b:deploy"), "root_off");
}

#[test]
fn a_display_alias_the_order_and_other_roots_change_no_reference_or_id() {
    let world = World::new();
    world.skill("c", "deploy");
    let mut server = serve_with_root(&world);
    let before = server.row("/b:deploy");
    server.edit_root("b", json!({"alias": "Backend"}));
    server.add_root(&world.path("c"));
    server.call("root/move", json!({"root": "b"}));
    assert_eq!(server.row("/b:deploy"), before);
    server.call("root/remove", json!({"root": "c"}));
    assert_eq!(server.row("/b:deploy"), before);
}

#[test]
fn a_new_alias_id_kills_the_old_reference_at_once_and_keeps_the_id() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let mut other = world.serve_unwatched();
    let id = server.row("/b:deploy")["id"].take();
    server.edit_root("b", json!({"aliasId": "api"}));
    assert_eq!(other.outcome("b:deploy"), "not_found");
    assert_eq!(other.load("api:deploy", "user").unwrap()["id"], id);
    assert_eq!(other.offers("/"), ["/api:deploy"]);
}

#[test]
fn a_new_alias_id_may_not_lift_a_restriction() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let renames = [
        ("root/update", json!({"root": "b", "aliasId": "api"})),
        ("root/add", json!({"path": world.path("b"), "aliasId": "api"})),
    ];
    for (scope, list, entry) in
        [("system", "disabled", "b:deploy"), ("systemDefaults", "defaultDisabled", "/B:x")]
    {
        world.set_settings(scope, json!({list: [entry]}));
        for (method, params) in renames.clone() {
            let error = server.error(method, params);
            assert_eq!(error["data"]["code"], "alias_id_in_use");
            assert!(error["message"].as_str().unwrap().contains(&entry.to_lowercase()), "{error}");
        }
        world.set_settings(scope, json!({"disabled": ["deploy", "b"], "enabled": [entry]}));
    }
    server.edit_root("b", json!({"aliasId": "api"}));
    assert_eq!(server.outcome("api:deploy"), "hard");
}

#[test]
fn a_generated_alias_id_is_a_slug_of_the_alias_or_the_folder() {
    let world = World::new();
    let mut server = world.serve();
    for (folder, alias, expected) in [
        ("My_Repo.v2", None, "my-repo-v2"),
        ("b", Some("Ｒｅｐｏ A - Café"), "repo-a-cafe"),
        ("后端", None, "root"),
        ("c", Some("a234567890123456789012345678901 cut"), "a234567890123456789012345678901"),
    ] {
        let added = server.call("root/add", json!({"path": world.folder(folder), "alias": alias}));
        assert_eq!(added["root"]["aliasId"], expected);
    }
}

#[test]
fn an_alias_id_is_unique_among_roots_in_any_state_and_extensions() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    server.install(&world.extension("Tools", &[], json!({})));
    world.remove("b");
    for name in ["b", "tools"] {
        let root = server.add_root(&world.folder(&format!("other/{name}")));
        let digest = hex::encode(Sha256::digest(root["id"].as_str().unwrap()));
        assert_eq!(root["aliasId"], format!("{name}-{}", &digest[..12]));
        let params = json!({"root": root["id"], "aliasId": name});
        assert_eq!(server.refusal("root/update", params), "alias_id_taken");
    }
}

#[test]
fn a_root_moves_before_another_or_to_the_end() {
    let world = World::new();
    let mut server = world.serve();
    for name in ["a", "b", "c"] {
        server.add_root(&world.folder(name));
    }
    for (root, before, order, changed) in [
        ("c", Some("a"), ["c", "a", "b"], true),
        ("c", Some("b"), ["a", "c", "b"], true),
        ("a", None, ["c", "b", "a"], true),
        ("b", Some("a"), ["c", "b", "a"], false),
        ("b", Some("b"), ["c", "b", "a"], false),
    ] {
        let moved = server.call("root/move", json!({"root": root, "before": before}));
        assert_eq!((column(&moved["roots"], "aliasId"), &moved["changed"]), (order.into(), &json!(changed)));
    }
}

#[test]
fn a_refused_change_writes_nothing_and_tells_nobody() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let stored = world.stored_state();
    server.changes();
    let edit = |fields| ("root/update", with(json!({"root": "b", "skillsEnabled": false}), fields));
    for ((method, params), number, code) in [
        (("root/add", json!({"path": world.path("nowhere")})), -32803, "root_missing"),
        (("root/add", json!({"path": world.write("file", "")})), -32803, "root_missing"),
        (("root/add", json!({"path": world.path("app")})), -32803, "root_is_origin"),
        (("root/add", json!({"path": world.folder("c"), "aliasId": "b"})), -32803, "alias_id_taken"),
        (("root/move", json!({"root": "b", "before": "c"})), -32803, "unknown_root"),
        (("root/remove", json!({"root": "c"})), -32803, "unknown_root"),
        (edit(json!({"aliasId": "Api"})), -32602, "invalid_alias_id"),
        (edit(json!({"aliasId": "a--b"})), -32602, "invalid_alias_id"),
        (edit(json!({"aliasId": ""})), -32602, "invalid_alias_id"),
        (edit(json!({"aliasId": "a".repeat(49)})), -32602, "invalid_alias_id"),
        (edit(json!({"alias": "é".repeat(121)})), -32602, "invalid_params"),
        (edit(json!({"alias": "two\nlines"})), -32602, "invalid_params"),
        (edit(json!({"access": "write-only"})), -32602, "invalid_params"),
    ] {
        let error = server.error(method, params);
        assert_eq!((&error["code"], &error["data"]["code"]), (&json!(number), &json!(code)), "{error}");
    }
    assert_eq!((world.stored_state(), server.changes()), (stored, vec![]));
    server.edit_root("b", json!({"aliasId": "a".repeat(48), "alias": "é".repeat(120)}));
}

//! Off means off, now: the checks of each load, and receipts. No server here has watches.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, with};

const DEPLOY: &str = "b/.agents/skills/deploy/SKILL.md";

fn serve_with_root(world: &World) -> Server {
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve_unwatched();
    server.add_root(&world.path("b"));
    server
}

fn load_deploy(fields: Value) -> Value {
    with(json!({"skill": "b:deploy", "caller": "user"}), fields)
}

#[test]
fn a_root_switched_off_by_another_process_is_refused_on_the_very_next_request() {
    let world = World::new();
    let (mut server, mut other) = (serve_with_root(&world), world.serve());
    let id = server.row("/b:deploy")["id"].take();
    let receipt = server.receipt_for("b:deploy");
    let messages = json!([{"source": "user", "text": "/b:deploy"}]);
    for (method, params, reason) in [
        ("invocation/resolve", json!({"messages": messages}), "/result/references/0/reason"),
        ("invocation/load", load_deploy(json!({})), "/error/data/reason"),
        ("invocation/load", load_deploy(json!({"skill": id, "caller": "model"})), "/error/data/reason"),
        ("invocation/load", load_deploy(json!({"preview": true})), "/error/data/reason"),
        ("invocation/verify", json!({"receipt": receipt}), "/result/reason"),
    ] {
        other.edit_root("b", json!({"skillsEnabled": true}));
        assert_eq!(server.outcome("b:deploy"), "loaded");
        other.edit_root("b", json!({"skillsEnabled": false}));
        let request = server.request(method, params);
        let reply = server.reply(&request);
        assert_eq!(reply.pointer(reason), Some(&json!("root_off")), "{reply}");
    }
}

#[test]
fn completion_search_and_the_prompt_follow_another_process_at_once() {
    let world = World::new();
    let (mut server, mut other) = (serve_with_root(&world), world.serve());
    for (method, params) in [
        ("catalog/complete", json!({"text": "/"})),
        ("catalog/search", json!({"query": "deploy"})),
        ("catalog/prompt", json!({})),
    ] {
        for (state, is_shown) in [("default", true), ("disabled", false)] {
            other.switch_skill("deploy", state);
            let answer = server.call(method, params.clone());
            assert_eq!(answer.to_string().contains("/b:deploy"), is_shown, "{answer}");
        }
    }
}

#[test]
fn a_load_reads_the_body_the_name_and_every_policy_file_afresh() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    world.write(DEPLOY, "---\nname: deploy\ndescription: Ships\n---\nNew steps.");
    assert_eq!(server.load("b:deploy", "model").unwrap()["body"], "New steps.");

    world
        .write("b/.agents/skills/deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    assert_eq!(server.load("b:deploy", "model"), Err("not_model_invocable".into()));
    world.skill_with("b", "deploy", "user-invocable: false");
    assert_eq!(server.outcome("b:deploy"), "not_user_invocable");
    world.write(DEPLOY, "---\nname: ship\ndescription: Ships\n---\n");
    assert_eq!([server.outcome("b:deploy"), server.outcome("b:ship")], ["not_found", "loaded"]);
    world.remove(DEPLOY);
    assert_eq!(server.outcome("b:ship"), "not_found");
}

#[test]
fn a_receipt_holds_until_one_of_its_skills_changes() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let receipt = server.resolve("/review /b:deploy")["receipt"].take();
    server.switch_skill("unrelated", "disabled");
    assert_eq!([server.verdict(&receipt), server.verdict(&receipt)], ["valid"; 2]);

    world.write(DEPLOY, world.read(DEPLOY).replace("Body", "Bomb"));
    assert_eq!(server.verdict(&receipt), "stale");
    world.remove(DEPLOY);
    assert_eq!(server.verdict(&receipt), "not_found");
}

#[test]
fn a_receipt_is_void_once_another_file_holds_the_name_even_with_the_same_text() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    world.write("app/web/.agents/skills/review/SKILL.md", world.read("app/.agents/skills/review/SKILL.md"));
    let receipt = server.receipt_for("review");
    server.call("session/update", json!({"cwd": world.path("app/web")}));
    assert_eq!(server.verdict(&receipt), "stale");
}

#[test]
fn a_receipt_is_bound_to_its_process_session_and_caller() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let for_user = server.receipt_for("b:deploy");
    let for_model = server.call("invocation/load", load_deploy(json!({"caller": "model"})))["receipt"].take();
    let session = server.open_session(&world.path("app"));
    let elsewhere = server.call("invocation/verify", json!({"session": session, "receipt": for_user}));
    assert_eq!(elsewhere["valid"], false);
    assert_eq!(world.serve().verdict(&for_user), "stale");
    assert_eq!(server.verdict(&json!("made-up")), "stale");

    world
        .write("b/.agents/skills/deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    assert_eq!([server.verdict(&for_model), server.verdict(&for_user)], ["not_model_invocable", "valid"]);
}

#[test]
fn a_preview_gets_no_receipt_and_does_not_count_as_loaded() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let preview = server.call("invocation/load", load_deploy(json!({"preview": true})));
    assert_eq!((&preview["skill"]["body"], preview.get("receipt")), (&json!("Body of deploy in b."), None));
    server.changes();
    server.call("root/remove", json!({"root": "b"}));
    assert_eq!(server.next_change()["revoked"], json!(NONE));
}

#[test]
fn a_load_is_stale_when_the_skill_is_not_at_the_expected_path() {
    let world = World::new();
    let mut server = serve_with_root(&world);
    let params = load_deploy(json!({"expectPath": world.path(DEPLOY)}));
    server.call("invocation/load", params.clone());
    world.rename("b/.agents", "b/.claude");
    assert_eq!(server.refusal("invocation/load", params), "stale");
}

/// Changes that come after the first skill of a batch is read, and before the second is.
#[cfg(debug_assertions)]
mod in_the_middle_of_a_batch {
    use super::*;
    use crate::support::{column, pluck};

    /// `change` is given a second process.
    fn resolve_around(change: impl FnOnce(&World, &mut Server)) -> Value {
        let world = World::new();
        let (mut server, mut other) = (serve_with_root(&world), world.serve());
        world.inject("load", "pause");
        let messages = json!([{"source": "user", "text": "/b:deploy /review"}]);
        let request = server.request("invocation/resolve", json!({"messages": messages}));
        world.await_arrival("load");
        change(&world, &mut other);
        world.lift("load");

        let resolved = server.reply(&request)["result"].take();
        assert_eq!(server.verdict(&resolved["receipt"]), "valid");
        resolved
    }

    #[track_caller]
    fn assert_withheld(reason: &str, change: impl FnOnce(&World, &mut Server)) {
        let resolved = resolve_around(change);
        assert_eq!(pluck(&resolved["references"], "reason"), json!([reason, null]));
        assert_eq!(column(&resolved["skills"], "reference"), ["/review"]);
    }

    #[test]
    fn switching_the_root_off_withholds_what_was_read() {
        assert_withheld("root_off", |_, other| drop(other.edit_root("b", json!({"skillsEnabled": false}))));
    }

    #[test]
    fn switching_all_roots_off_withholds_what_was_read() {
        assert_withheld("roots_off", |world, _| {
            world.set_settings("user", json!({"additionalRoots": false}));
        });
    }

    #[test]
    fn removing_the_root_withholds_what_was_read() {
        assert_withheld("not_found", |_, other| drop(other.call("root/remove", json!({"root": "b"}))));
    }

    #[test]
    fn a_new_alias_id_withholds_what_was_read() {
        assert_withheld("not_found", |_, other| drop(other.edit_root("b", json!({"aliasId": "api"}))));
    }

    #[test]
    fn disabling_the_skill_withholds_what_was_read() {
        assert_withheld("hard", |_, other| drop(other.switch_skill("deploy", "disabled")));
    }

    #[test]
    fn a_stricter_policy_withholds_what_was_read() {
        assert_withheld("not_user_invocable", |world, _| {
            world.skill_with("b", "deploy", "user-invocable: false");
        });
    }

    #[cfg(unix)]
    #[test]
    fn swapping_the_root_for_a_link_withholds_what_was_read() {
        assert_withheld("root_unavailable", |world, _| {
            world.rename("b", "away");
            world.link("b", "away");
        });
    }

    #[test]
    fn an_edit_has_the_batch_read_again_from_the_start() {
        let resolved = resolve_around(|world, _| drop(world.write(DEPLOY, "New steps.")));
        assert_eq!(column(&resolved["skills"], "body"), ["New steps.", "Body of review in app."]);
    }
}

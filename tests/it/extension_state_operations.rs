//! A batch as an operation: queued behind the lock, checked again under it, and kept on record.

use serde_json::{Value, json};

use crate::support::process::{await_condition, hold_lock};
use crate::support::{Server, World, pluck, state_batch, with};

/// A server with the extension `suite`, which holds `pdf` and `xlsx`.
fn serve_with_suite(world: &World) -> Server {
    let mut server = world.serve_unwatched();
    server.install(&world.extension("suite", &["pdf", "xlsx"], json!({})));
    server
}

fn disable_pdf() -> Value {
    state_batch("suite", &[("pdf", "disabled")])
}

/// Returns the id of the operation.
fn queue(server: &mut Server, batch: Value) -> Value {
    let mut accepted = server.call("extension/setState", with(batch, json!({"wait": false})));
    let id = accepted["operationId"].take();
    assert_eq!(accepted, json!({"accepted": true, "operationId": null}));
    id
}

/// Nothing announces a failure, so this asks until the operation has ended.
fn finished(server: &mut Server, id: &Value) -> Value {
    let mut operation = || server.call("operation/get", json!({"operationId": id}));
    await_condition(|| !matches!(operation()["status"].as_str(), Some("queued" | "running")));
    operation()
}

#[track_caller]
fn assert_failed(world: &World, server: &mut Server, id: &Value, code: &str) {
    let operation = finished(server, id);
    assert_eq!([&operation["status"], &operation["error"]["code"]], ["failed", code]);
    assert_eq!(world.stored_state()["workspaces"], json!({}));
}

fn overrides(server: &mut Server) -> Value {
    pluck(&server.skill_states("suite"), "workspaceEnabled")
}

#[test]
fn a_queued_batch_holds_up_no_read_and_shows_once_it_has_finished() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let lock = hold_lock(&world);
    let id = queue(&mut server, disable_pdf());
    assert_eq!(overrides(&mut server), json!([null, null]));

    drop(lock);
    let operation = finished(&mut server, &id);
    assert_eq!(operation["status"], "succeeded");
    assert_eq!(operation["result"]["resourceStates"]["skills"], json!([server.skill_states("suite")[0]]));
    assert_eq!(overrides(&mut server), json!([false, null]));
}

#[test]
fn a_sessions_writes_take_effect_in_the_order_sent() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let lock = hold_lock(&world);
    queue(&mut server, state_batch("suite", &[("pdf", "disabled"), ("xlsx", "disabled")]));
    server.request("extension/clearState", json!({"extension": "suite"}));
    let last = server.request("extension/setState", state_batch("suite", &[("pdf", "enabled")]));
    drop(lock);
    server.reply(&last);
    assert_eq!(overrides(&mut server), json!([true, null]));
}

#[test]
fn a_batch_that_fails_against_what_is_installed_is_on_record_either_way() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    for (extension, skill, code) in [("suite", "docx", "unknown_skill"), ("kit", "pdf", "unknown_extension")]
    {
        let batch = state_batch(extension, &[(skill, "disabled")]);
        let waited = server.error("extension/setState", batch.clone())["data"]["operationId"].take();
        for id in [waited, queue(&mut server, batch)] {
            assert_failed(&world, &mut server, &id, code);
        }
    }
}

#[test]
fn the_last_hundred_operations_are_kept() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    let ids: Vec<_> =
        (0..101).map(|_| server.call("extension/setState", disable_pdf())["operationId"].take()).collect();
    assert_eq!(server.refusal("operation/get", json!({"operationId": ids[0]})), "unknown_operation");
    assert_eq!(finished(&mut server, &ids[1])["status"], "succeeded");
}

/// These know by a fault point that an operation has passed its first checks and wants the lock.
#[cfg(debug_assertions)]
mod while_queued {
    use super::*;

    /// Queues `batch`, runs `meanwhile` while it waits, and returns its id.
    fn queue_around(
        world: &World,
        server: &mut Server,
        batch: Value,
        meanwhile: impl FnOnce(&mut Server),
    ) -> Value {
        world.inject("lock", "pause");
        let id = queue(server, batch);
        world.await_arrival("lock");
        meanwhile(server);
        world.lift("lock");
        id
    }

    /// A second process, which no fault point stops.
    fn serve_unhindered(world: &World) -> Server {
        let mut command = world.command();
        command.env_remove("SKILLCAR_FAULTS");
        let mut server = Server::spawn(command);
        server.initialize(json!({"capabilities": {}, "rootUri": world.uri("app")}));
        server
    }

    #[test]
    fn an_update_fails_the_batch() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let id = queue_around(&world, &mut server, disable_pdf(), |_| {
            serve_unhindered(&world).call("extension/update", json!({"extension": "suite"}));
        });
        assert_failed(&world, &mut server, &id, "extension_changed");
    }

    #[test]
    fn removing_and_adding_again_fails_the_batch() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let id = queue_around(&world, &mut server, disable_pdf(), |_| {
            let mut other = serve_unhindered(&world);
            other.call("extension/remove", json!({"extension": "suite"}));
            other.install(&world.path("suite"));
        });
        assert_failed(&world, &mut server, &id, "extension_changed");
    }

    #[test]
    fn a_skill_that_leaves_the_disk_fails_the_batch() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let id = queue_around(&world, &mut server, disable_pdf(), |_| world.remove("suite/skills/pdf"));
        assert_failed(&world, &mut server, &id, "unknown_skill");
    }

    #[test]
    fn closing_the_session_fails_the_batch_and_the_session_can_still_read_that() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let session = json!({"session": server.open_session(&world.path("app"))});
        let id = queue_around(&world, &mut server, with(disable_pdf(), session.clone()), |server| {
            server.call("session/close", session.clone());
        });
        assert_failed(&world, &mut server, &id, "unknown_session");
        assert_eq!(
            server.call("operation/get", with(session, json!({"operationId": id})))["status"],
            "failed"
        );
    }

    #[test]
    fn withdrawing_trust_fails_the_batch() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let id = queue_around(&world, &mut server, disable_pdf(), |server| {
            server.call("session/update", json!({"trusted": false}));
        });
        assert_failed(&world, &mut server, &id, "untrusted_workspace");
    }

    #[test]
    fn another_process_writing_another_skill_is_merged_with() {
        let world = World::new();
        let mut server = serve_with_suite(&world);
        let id = queue_around(&world, &mut server, disable_pdf(), |_| {
            serve_unhindered(&world).override_skills("suite", &[("xlsx", "enabled")]);
        });
        assert_eq!(finished(&mut server, &id)["status"], "succeeded");
        assert_eq!(overrides(&mut server), json!([false, true]));
    }
}

#[cfg(debug_assertions)]
#[test]
fn a_failed_write_changes_nothing_and_tells_nobody() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    server.changes();
    world.inject("write.rename", "fail");
    let id = queue(&mut server, disable_pdf());
    assert_failed(&world, &mut server, &id, "write_failed");
    assert_eq!((server.outcome("suite:pdf"), server.changes()), ("loaded".into(), vec![]));
}

#[cfg(debug_assertions)]
#[test]
fn a_refresh_that_fails_after_the_commit_is_a_warning_and_no_rollback() {
    let world = World::new();
    let mut server = serve_with_suite(&world);
    world.inject("write.sync_folder", "pause");
    let request = server.request("extension/setState", disable_pdf());
    world.await_arrival("write.sync_folder");
    world.inject("state.read", "fail");
    world.lift("write.sync_folder");

    let operation = server.reply(&request)["result"].take();
    assert_eq!(operation["status"], "succeeded_with_warnings");
    assert!(operation["warnings"][0].as_str().unwrap().contains("state file"), "{operation}");
    assert_eq!(server.outcome("suite:pdf"), "not_found");
    world.lift("state.read");
    assert_eq!(overrides(&mut server), json!([false, null]));
}

#[cfg(debug_assertions)]
#[test]
fn a_batch_is_one_durable_write_and_rescans_nothing() {
    let world = World::new();
    world.skill("app", "review");
    let mut server = world.serve();
    server.install(&world.extension("suite", &["pdf", "xlsx"], json!({})));
    server.changes();
    world.inject("scan", "count");
    world.inject("write.sync", "count");
    server.override_skills("suite", &[("pdf", "disabled"), ("xlsx", "disabled")]);
    server.changes();
    assert_eq!([world.arrivals("write.sync"), world.arrivals("scan")], [1, 0]);
}

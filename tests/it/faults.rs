//! Writes under crashes, failures and contention: the file is the old or the new, and nothing
//! acknowledged is lost.
//!
//! `SKILLCAR_TEST_KILLS` sets how many times a writing server is killed.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::observe::{count_from, watching};
use crate::support::process::hold_lock;
use crate::support::{Server, World, column};

const STATE: &str = "own/state.json";
const SETTINGS: &str = "app/.skillcar/settings.json";

fn read_json(world: &World, file: &str) -> Value {
    serde_json::from_str(&world.read(file)).unwrap_or_else(|error| panic!("{file} is torn: {error}"))
}

fn disable(name: &str) -> Value {
    json!({"skills": [{"name": name, "state": "disabled"}]})
}

/// The root `b` with a skill, the project skill `pdf`, and both files written once.
fn furnished() -> World {
    let world = World::new();
    world.skill("app", "pdf");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.call("root/add", json!({"path": world.path("b"), "alias": "0", "aliasId": "b"}));
    server.call("settings/setSkills", disable("0"));
    world
}

fn stray_files(world: &World) -> Vec<String> {
    let entries =
        ["own", "app/.skillcar"].into_iter().flat_map(|folder| world.path(folder).read_dir().unwrap());
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !["state.json", "state.lock", "settings.json"].contains(&name.as_str())).collect()
}

/// The numbers of the last writes to the state and to the settings, with all before them in place.
fn last_written(world: &World) -> [usize; 2] {
    let (state, settings) = (read_json(world, STATE), read_json(world, SETTINGS));
    let root = &state["workspaces"][world.path("app").to_str().unwrap()]["roots"][0];
    let alias: usize = root["alias"].as_str().unwrap().parse().unwrap();
    assert_eq!(state["revision"], alias + 1);
    let disabled = settings["skills"]["disabled"].as_array().unwrap();
    assert!(disabled.iter().enumerate().all(|(number, name)| *name == json!(number.to_string())));
    [alias, disabled.len() - 1]
}

#[test]
fn a_server_killed_at_a_random_moment_of_writing_loses_nothing_that_it_acknowledged() {
    let (world, mut random) = (furnished(), fastrand::Rng::with_seed(1));
    let (kills, mut inside_a_write) = (count_from("SKILLCAR_TEST_KILLS", 20), 0);
    for _ in 0..kills {
        let mut acknowledged = last_written(&world);
        let mut server = world.serve();
        let mut requests = Vec::new();
        for step in 1..=4 {
            let [alias, name] = acknowledged.map(|last| (last + step).to_string());
            requests.push(server.request("root/update", json!({"root": "b", "alias": alias})));
            requests.push(server.request("settings/setSkills", disable(&name)));
        }
        for (index, id) in requests.iter().enumerate().take(random.usize(..4)) {
            assert_eq!(server.reply(id)["result"]["changed"], true);
            acknowledged[index % 2] += 1;
        }
        std::thread::park_timeout(Duration::from_micros(random.u64(..4000)));
        server.process.kill().unwrap();
        server.process.wait().unwrap();

        let [alias, name] = last_written(&world);
        assert!(alias >= acknowledged[0] && name >= acknowledged[1]);
        let strays = stray_files(&world);
        assert!(strays.len() <= 2, "{strays:?}");
        inside_a_write += usize::from(!strays.is_empty());
    }
    println!("{inside_a_write} of {kills} kills left a draft behind");
}

#[test]
fn eight_writers_at_once_lose_nothing() {
    let world = furnished();
    let write = |writer: usize, mut server: Server| {
        for name in (0..5).map(|number| format!("w{writer}-{number}")) {
            let changes =
                [("root/add", json!({"path": world.folder(&name)})), ("settings/setSkills", disable(&name))];
            for (method, params) in changes {
                // A busy machine may hold the lock past its patience, which is a refusal and no loss.
                while let Err(error) = server.try_call(method, params.clone()) {
                    assert_eq!(error["data"]["code"], "storage_busy");
                }
            }
        }
    };
    let servers: Vec<_> = (0..8).map(|_| world.serve()).collect();
    std::thread::scope(|scope| {
        servers
            .into_iter()
            .enumerate()
            .for_each(|(writer, server)| drop(scope.spawn(move || write(writer, server))));
    });
    assert_eq!(column(&world.serve().call("root/list", json!({}))["roots"], "aliasId").len(), 41);
    assert_eq!(read_json(&world, STATE)["revision"], 41);
    assert_eq!(read_json(&world, SETTINGS)["skills"]["disabled"].as_array().unwrap().len(), 41);
}

/// Each kind of write: its file, its method and its params. Each switches one of the two skills off.
fn writes() -> [(&'static str, &'static str, Value); 2] {
    [
        (STATE, "root/update", json!({"root": "b", "skillsEnabled": false})),
        (SETTINGS, "settings/setSkills", disable("pdf")),
    ]
}

#[test]
fn a_lock_held_too_long_is_a_refusal_that_holds_up_no_editor_or_other_session_and_heals() {
    let world = furnished();
    let mut server = watching(&world);
    let other = server.call("session/open", json!({"trusted": true, "origin": world.path("b")}));
    let [(_, method, params), _] = writes();
    let lock = hold_lock(&world);
    let write = server.request(method, params.clone());
    let read = server.request("catalog/list", json!({"session": other["session"]}));
    assert_eq!(server.receive(|message| message.get("method").is_none())["id"], read);
    let symbols = server.request("workspace/symbol", json!({"query": "pdf"}));
    assert_eq!(server.receive(|message| message.get("method").is_none())["id"], symbols);
    assert_eq!(server.reply(&write)["error"]["data"]["code"], "storage_busy");
    assert_eq!(server.changes(), [Value::Null; 0]);

    let write = server.request(method, params);
    drop(lock);
    assert_eq!(server.reply(&write)["result"]["changed"], true);
}

#[test]
#[cfg(unix)]
fn a_read_only_state_folder_is_a_refusal_that_heals() {
    use crate::support::process::{serve_unprivileged, set_mode};

    let world = furnished();
    world.remove("own/state.lock");
    let mut server = serve_unprivileged(&world);
    set_mode(&world, "own", 0o555);
    let refusals = writes().map(|(_, method, params)| server.refusal(method, params));
    let (references, changes) = (server.references(), server.changes());
    set_mode(&world, "own", 0o755);
    assert_eq!(refusals, ["storage_unavailable"; 2]);
    assert_eq!((references, changes), (vec!["/b:deploy".into(), "/pdf".into()], vec![]));
    writes().into_iter().for_each(|(_, method, params)| drop(server.call(method, params)));
    assert_eq!(server.references(), [""; 0]);
}

#[cfg(debug_assertions)]
mod injected {
    use super::*;
    use crate::support::process::await_exit;

    const STEPS_BEFORE_THE_RENAME: [&str; 6] =
        ["lock", "write.create", "write.fill", "write.sync", "write.compare", "write.rename"];

    #[test]
    fn a_full_disk_at_any_step_is_a_refusal_that_changes_nothing_and_heals() {
        for (file, method, params) in writes() {
            let world = furnished();
            let (before, mut server) = (world.read(file), watching(&world));
            for step in STEPS_BEFORE_THE_RENAME {
                world.inject(step, "fail");
                let code = if step == "lock" { "storage_unavailable" } else { "write_failed" };
                assert_eq!(server.refusal(method, params.clone()), code, "{step}");
                world.lift(step);
                assert_eq!(
                    (&world.read(file), stray_files(&world), server.changes()),
                    (&before, vec![], vec![])
                );
            }
            server.call(method, params);
            assert_eq!((server.references().len(), server.changes().len()), (1, 1));
        }
    }

    #[test]
    fn a_failure_after_the_rename_is_no_refusal() {
        for (_, method, params) in writes() {
            let world = furnished();
            world.inject("write.sync_folder", "fail");
            assert_eq!(world.serve().call(method, params)["changed"], true);
            assert_eq!((world.arrivals("write.sync_folder"), world.serve().references().len()), (1, 1));
        }
    }

    #[test]
    fn a_crash_at_any_step_leaves_the_old_or_the_new_file_and_no_pile_of_drafts() {
        for (file, method, params) in writes() {
            let world = furnished();
            let before = world.read(file);
            let crash_at = |step| {
                let mut server = world.serve();
                world.inject(step, "pause");
                server.request(method, params.clone());
                world.await_arrival(step);
                server.process.kill().unwrap();
                await_exit(&mut server);
                world.lift(step);
            };
            for step in STEPS_BEFORE_THE_RENAME {
                crash_at(step);
                assert!(world.read(file) == before && stray_files(&world).len() <= 1, "{step}");
            }
            crash_at("write.sync_folder");
            assert_eq!((world.serve().references().len(), stray_files(&world)), (1, vec![]));
        }
    }

    #[test]
    fn a_save_by_a_text_editor_during_a_write_is_kept() {
        let world = furnished();
        let mut server = world.serve();
        world.inject("write.compare", "pause");
        let write = server.request("settings/setSkills", disable("pdf"));
        world.await_arrival("write.compare");
        world.write(SETTINGS, r#"{"skills": {"disabled": ["by-hand"]}}"#);
        world.lift("write.compare");
        assert_eq!(server.reply(&write)["result"]["changed"], true);
        assert_eq!(read_json(&world, SETTINGS)["skills"]["disabled"], json!(["by-hand", "pdf"]));
    }

    #[test]
    fn a_panic_while_a_change_is_taken_in_does_not_leave_a_skill_on() {
        let world = furnished();
        world.write("own/settings.json", r#"{"skills": {"watch": "poll"}}"#);
        let mut server = watching(&world);
        world.inject("scan", "panic");
        // The new folder list calls for a scan, in the same step that takes in the restriction.
        let settings = json!({"watch": "poll", "disabled": ["pdf"], "folders": [".agents/skills"]});
        world.write("own/settings.json", json!({"skills": settings}).to_string());
        assert_eq!(server.error("catalog/list", json!({}))["code"], -32603);
        world.lift("scan");
        assert_eq!(server.load("pdf", "user").unwrap_err(), "hard");
    }
}

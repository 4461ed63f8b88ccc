//! What watching costs, and what stands in when events fail.

use serde_json::{Value, json};

use crate::support::observe::{await_description, skill_file, watching};
use crate::support::{Server, World};

const PDF: &str = "app/.agents/skills/pdf/SKILL.md";
const POLL: &str = r#"{"skills": {"watch": "poll"}}"#;

fn watch(server: &mut Server) -> Value {
    server.call("server/status", json!({}))["watch"].take()
}

/// Registers the roots `r0`, `r1` and so on, each with the skill `pdf`, in the workspace `other`.
fn register_roots(world: &World, count: usize) {
    let row = |number| {
        let name = format!("r{number}");
        world.skill(&name, "pdf");
        json!({"id": name, "aliasId": name, "path": world.path(&name), "access": "inherit", "skillsEnabled": true})
    };
    let roots: Vec<_> = (0..count).map(row).collect();
    let workspaces = json!({world.folder("other").to_str().unwrap(): {"roots": roots}});
    world.write("own/state.json", json!({"version": 1, "revision": 1, "workspaces": workspaces}).to_string());
}

fn open_other(world: &World, server: &mut Server) -> Value {
    let opened = server.call("session/open", json!({"trusted": true, "origin": world.folder("other")}));
    json!({"session": opened["session"]})
}

#[test]
fn the_setting_switches_between_polling_and_events_without_a_restart() {
    let world = World::new();
    world.skill("app", "pdf");
    // Polling comes first, since Wine never watches a folder a second time.
    world.write("own/settings.json", POLL);
    let mut server = watching(&world);
    world.remove("own/settings.json");
    server.next_change();
    assert_eq!(watch(&mut server)["mode"], "events");
    world.write(PDF, skill_file("pdf", "Watched"));
    await_description(&mut server, "/pdf", "Watched");

    server.changes();
    world.write("own/settings.json", POLL);
    server.next_change();
    let status = watch(&mut server);
    assert_eq!((&status["mode"], &status["watches"]), (&json!("poll"), &json!(0)));
    world.write(PDF, skill_file("pdf", "Polled"));
    await_description(&mut server, "/pdf", "Polled");
}

#[test]
fn at_most_128_roots_are_watched_and_closing_a_session_releases_its_own() {
    for (count, polled) in [(128, 0), (129, 1)] {
        let world = World::new();
        register_roots(&world, count);
        let mut server = world.serve();
        let before = watch(&mut server);
        let session = open_other(&world, &mut server);
        let status = watch(&mut server);
        assert_eq!(
            json!([status["mode"], status["roots"], status["polledRoots"]]),
            json!(["events", 128, polled])
        );

        world.skill(&format!("r{}", count - 1), "late");
        assert!(server.next_change()["added"][0].as_str().unwrap().ends_with("-late"));
        server.call("session/close", session);
        assert_eq!(watch(&mut server), before);
        #[cfg(target_os = "linux")]
        assert_eq!(before["watches"], linux::watches_in_kernel(&server));
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;

    use rustix::process::Signal;

    use super::*;
    use crate::support::process::{await_condition, signal};

    pub fn watches_in_kernel(server: &Server) -> usize {
        let files = fs::read_dir(format!("/proc/{}/fdinfo", server.process.id())).unwrap();
        let texts = files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok());
        texts.map(|text| text.matches("inotify wd:").count()).sum()
    }

    #[test]
    fn watches_follow_the_number_of_skills_and_not_of_their_assets() {
        let world = World::new();
        world.skill("app", "pdf");
        let one_skill = watches_in_kernel(&watching(&world));
        for number in 0..10 {
            world.skill("app", &format!("s{number}"));
            world.write(&format!("app/.agents/skills/s{number}/assets/deep/er/logo.svg"), "");
        }
        assert_eq!(watches_in_kernel(&watching(&world)), one_skill + 10);
    }

    #[test]
    fn changes_lost_to_a_full_event_queue_are_found_and_followed() {
        let world = World::new();
        world.skill("app", "pdf");
        let mut server = watching(&world);
        signal(&server, Signal::STOP);
        let tasks = format!("/proc/{}/task", server.process.id());
        let is_stopped =
            |task: fs::DirEntry| fs::read_to_string(task.path().join("stat")).unwrap().contains(") T ");
        await_condition(|| fs::read_dir(&tasks).unwrap().flatten().all(is_stopped));

        // Events that concern no skill, and that alternate so that the kernel cannot merge them.
        let room = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
        let noise = ["app/one", "app/two"].map(|file| fs::File::create(world.path(file)).unwrap());
        for mut file in noise.iter().cycle().take(room.trim().parse::<usize>().unwrap() + 1) {
            std::io::Write::write_all(&mut file, b".").unwrap();
        }
        world.remove("app/.agents");
        world.write(PDF, skill_file("pdf", "Unheard"));
        signal(&server, Signal::CONT);

        await_description(&mut server, "/pdf", "Unheard");
        server.changes();
        assert_eq!(watch(&mut server)["mode"], "events");
        world.write(PDF, skill_file("pdf", "Heard"));
        await_description(&mut server, "/pdf", "Heard");
    }
}

#[cfg(debug_assertions)]
mod injected {
    use super::*;
    use crate::support::process::await_condition;

    #[test]
    fn at_the_watch_limit_everything_is_polled_until_a_session_makes_room() {
        let world = World::new();
        world.skill("app", "pdf");
        let mut server = watching(&world);
        world.inject("watch", "fail");
        let session = open_other(&world, &mut server);
        let status = watch(&mut server);
        assert_eq!((&status["mode"], &status["watches"]), (&json!("poll"), &json!(0)));
        assert!(status["detail"].is_string());
        world.write(PDF, skill_file("pdf", "Polled"));
        await_description(&mut server, "/pdf", "Polled");
        assert_eq!(world.arrivals("watch"), 1, "it does not keep trying");

        world.lift("watch");
        server.call("session/close", session);
        assert_eq!(watch(&mut server)["mode"], "events");
    }

    #[test]
    fn a_panic_in_the_follower_is_reported_and_freshness_returns() {
        let world = World::new();
        let mut server = watching(&world);
        world.inject("scan", "panic");
        world.skill("app", "pdf");
        await_condition(|| watch(&mut server)["detail"].as_str().is_some_and(|it| it.contains("failed")));
        world.lift("scan");
        server.await_references(&["/pdf"]);
        await_condition(|| watch(&mut server)["mode"] == "events");
    }

    #[test]
    fn the_first_answer_does_not_wait_for_watches_and_no_change_falls_in_between() {
        let world = World::new();
        world.skill("app", "pdf");
        world.inject("watch", "pause");
        let mut server = world.serve();
        world.await_arrival("watch");
        assert_eq!(server.references(), ["/pdf"]);
        world.skill("app", "unwatched");
        world.lift("watch");
        server.await_references(&["/pdf", "/unwatched"]);
    }

    #[test]
    fn an_edit_walks_no_source() {
        let world = World::new();
        let loose = "app/.agents/skills/notes.md";
        world.skill("app", "pdf");
        world.write(loose, skill_file("notes", "As written"));
        let mut server = watching(&world);
        world.inject("scan", "count");
        for (name, path) in [("pdf", PDF), ("notes", loose)] {
            world.write("draft", skill_file(name, "Edited"));
            world.rename("draft", path);
            await_description(&mut server, &format!("/{name}"), "Edited");
        }
        server.changes();
        assert_eq!(world.arrivals("scan"), 0);
    }

    #[test]
    fn an_idle_server_scans_nothing_and_sends_nothing_to_a_client_that_lists_on_every_notification() {
        let (world, polled_world) = (World::new(), World::new());
        world.skill("app", "pdf");
        world.write("b/.agents/skills/broken/SKILL.md", "---\n");
        let mut server = world.serve();
        server.add_root(&world.path("b"));
        while !server.changes().is_empty() {
            server.references();
        }
        world.inject("scan", "count");

        // A polling server is both the clock and the proof that scans are counted.
        polled_world.write("own/settings.json", POLL);
        let mut polling = watching(&polled_world);
        polled_world.inject("scan", "count");
        server.references();
        server.load("pdf", "user").unwrap();
        polled_world.await_arrival("scan");
        assert_eq!((world.arrivals("scan"), server.changes(), polling.changes()), (0, vec![], vec![]));
    }
}

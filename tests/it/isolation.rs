//! One slow, busy or hung source holds up nothing else, and costs do not grow with history.

use serde_json::json;

use crate::support::World;
use crate::support::process::serve_capped;

#[test]
fn a_touched_path_is_tested_once_however_many_follow() {
    let world = World::new();
    for number in 0..40 {
        world.skill_with("app", &format!("s{number}"), &format!("paths: [\"pkg{number}/**/*.ts\"]"));
    }
    // Testing every path again on each update would take many times this much processor time.
    let mut server = serve_capped(&world, 256, 20);
    let touched = |names: Vec<String>| json!({"touchedPaths": names.iter().map(|name| world.path(name)).collect::<Vec<_>>()});
    server.call("session/update", touched((0..1000).map(|number| format!("app/src/{number}.rs")).collect()));
    for number in 0..300 {
        let updated = server.call("session/update", touched(vec![format!("app/late/{number}.rs")]));
        assert_eq!(updated["changed"], false);
    }
    server.call("session/update", touched(vec!["app/pkg7/a/b.ts".into()]));
    assert!(server.load("s7", "model").is_ok());
    assert_eq!(server.load("s8", "model").unwrap_err(), "path_gated");
}

#[cfg(unix)]
#[test]
fn a_file_that_many_links_reach_is_read_once() {
    let world = World::new();
    let header: String = (0..500).map(|number| format!("k{number}: a: b\n")).collect();
    world.write("app/big/SKILL.md", format!("---\nname: big\ndescription: d\n{header}---\nBody.\n"));
    for number in 0..300 {
        world.link(&format!("app/.agents/skills/folder{number}"), "../../big");
        world.link(&format!("app/.agents/skills/file{number}/SKILL.md"), "../../../big/SKILL.md");
    }
    assert_eq!(serve_capped(&world, 128, 20).references(), ["/big"]);
}

#[test]
fn a_log_that_is_being_written_in_one_skill_holds_up_no_load() {
    use std::io::Write;
    use std::sync::atomic::{AtomicBool, Ordering};

    let world = World::new();
    for number in 0..200 {
        world.skill("app", &format!("s{number}"));
    }
    let mut server = world.serve();
    server.changes();
    let mut log = std::fs::File::create(world.path("app/.agents/skills/s0/run.log")).unwrap();
    let is_done = AtomicBool::new(false);
    let outcomes = std::thread::scope(|scope| {
        scope.spawn(|| {
            // The bound ends the test if a load fails before the flag is set.
            for _ in (0..100_000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                log.write_all(b"line\n").unwrap();
                std::thread::park_timeout(std::time::Duration::from_millis(1));
            }
        });
        let outcomes = ["s1", "s2", "s3"].map(|name| {
            world.remove(&format!("app/.agents/skills/{name}"));
            server.outcome(name)
        });
        is_done.store(true, Ordering::Relaxed);
        outcomes
    });
    assert_eq!(outcomes, ["not_found"; 3]);
}

#[cfg(debug_assertions)]
mod injected {
    use super::*;
    use crate::support::column;

    fn with_a_root_and_an_extension() -> World {
        let world = World::new();
        world.skill("app", "mine");
        world.skill("api", "deploy");
        world.extension("suite", &["pdf"], json!({}));
        world.ok("root add ../api");
        world.ok("extension add ../suite");
        world
    }

    #[test]
    fn a_command_scans_only_what_it_needs() {
        let world = with_a_root_and_an_extension();
        world.inject("scan", "count");
        let scans = ["extension list", "extension state suite", "root list", "list"].map(|line| {
            let before = world.arrivals("scan");
            world.ok(line);
            world.arrivals("scan") - before
        });
        assert_eq!(scans, [0, 1, 1, 4]);
    }

    #[test]
    fn a_root_that_hangs_becomes_a_problem_and_comes_back_by_itself() {
        let world = with_a_root_and_an_extension();
        let mut server = world.serve();
        let other = server.open_session(&world.folder("other"));
        server.changes();

        world.inject("root", "pause");
        let list = server.request("catalog/list", json!({}));
        world.await_arrival("root");
        assert_eq!(server.references_in(&other), ["/suite:pdf"]);
        let list = server.reply(&list)["result"].take();
        assert_eq!(column(&list["skills"], "reference"), ["/mine", "/suite:pdf"]);
        assert_eq!(column(&list["problems"], "code"), ["root_unavailable"]);
        assert!(list["problems"][0]["message"].as_str().unwrap().contains("has not answered for 3 s"));
        server.switch_skill("mine", "disabled");
        assert_eq!(world.arrivals("root"), 1, "a folder that hangs gets no second thread");

        world.lift("root");
        while !server.next_change()["added"].to_string().contains("deploy") {}
    }

    #[test]
    fn a_root_that_hangs_can_be_removed() {
        let world = with_a_root_and_an_extension();
        world.inject("root", "pause");
        world.ok("root remove api");
        assert_eq!(world.listed(), ["/mine", "/suite:pdf"]);
    }

    #[test]
    fn everyday_commands_never_touch_a_root_that_is_off() {
        let world = with_a_root_and_an_extension();
        world.ok("root set api --skills off");
        world.inject("root", "count");
        for line in ["list", "disable mine", "enable mine"] {
            world.ok(line);
        }
        assert_eq!(world.arrivals("root"), 0);
        world.ok("root list");
        let looks = world.arrivals("root");
        world.ok("root remove api");
        assert!(looks > 0 && world.arrivals("root") == looks);
    }

    #[test]
    fn a_scan_that_hangs_holds_up_no_other_source_or_session() {
        let world = with_a_root_and_an_extension();
        world.skill("web", "lint");
        let mut server = world.serve();
        let other = server.open_session(&world.folder("other"));
        server.changes();

        world.inject("scan", "pause");
        let added = server.request("root/add", json!({"path": world.path("web")}));
        world.await_arrival("scan");
        let load = json!({"session": other, "skill": "suite:pdf", "caller": "user"});
        assert_eq!(server.call("invocation/load", load)["skill"]["reference"], "/suite:pdf");
        assert_eq!(server.reply(&added)["result"]["root"]["aliasId"], "web");
        assert_eq!(column(&server.listed_problems(), "code"), ["root_unavailable"]);
        assert_eq!(server.outcome("api:deploy"), "loaded");

        world.lift("scan");
        server.await_references(&["/api:deploy", "/mine", "/suite:pdf", "/web:lint"]);
    }
}

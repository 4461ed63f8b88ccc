//! Workspaces and loads of unusual shape, each with 10,000 skills.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::editor::long_prompt;
use crate::methods::{ROUNDS, time_adding_and_deleting, time_edit};
use crate::peer::{Peer, count};
use crate::report::Report;
use crate::workspace::Workspace;

const SKILLS: usize = 10_000;

pub fn run(report: &mut Report) {
    everyday_use("one folder", &Workspace::new(SKILLS, 0), report);
    everyday_use("1,024 roots", &Workspace::new(SKILLS, 1024), report);

    let workspace = Workspace::new(50, 1);
    let mut installer = workspace.serve();
    for index in 0..200 {
        installer.call(
            "extension/add",
            json!({"path": workspace.extension(&format!("suite-{index}"), SKILLS / 200)}),
        );
    }
    drop(installer);
    everyday_use("200 extensions", &workspace, report);

    busy_neighbour("root/add", report);
    busy_neighbour("extension/add", report);

    let workspace = Workspace::new(SKILLS, 31);
    many_sessions(&workspace, report);
    long_message(&workspace, report);
    storm(&workspace, report);
    long_life(&workspace, report);
    polling(&workspace, report);
    mass_deletion(report);
    many_workspaces(report);
}

fn everyday_use(shape: &str, workspace: &Workspace, report: &mut Report) {
    report.median(&format!("{shape}: spawn to the first catalog"), 3, |_| {
        let mut server = workspace.serve();
        assert!(count(&server.call("catalog/list", json!({}))["skills"]) >= SKILLS);
        server.arrived - server.spawned
    });
    let (server, skill) = (&mut workspace.serve_settled(), workspace.sample(0));
    report.median(&format!("{shape}: complete"), ROUNDS, |_| {
        server.time("catalog/complete", json!({"text": "/rvw"}))
    });
    report.median(&format!("{shape}: load"), ROUNDS, |_| {
        server.time("invocation/load", json!({"skill": skill.reference, "caller": "user"}))
    });
    report.median(&format!("{shape}: save a skill"), ROUNDS, |round| time_edit(server, skill, round));
    time_adding_and_deleting(&format!("{shape}: "), workspace, server, report);
}

fn mass_deletion(report: &mut Report) {
    let workspace = Workspace::new(SKILLS, 0);
    let server = &mut workspace.serve_settled();
    for skills in [&workspace.skills[..500], &workspace.skills[500..5500]] {
        skills.iter().for_each(|skill| std::fs::remove_dir_all(skill.path.parent().unwrap()).unwrap());
        let deleted = Instant::now();
        let last = json!({"text": skills[skills.len() - 1].reference, "limit": 1});
        while server.call("catalog/complete", last.clone())["items"][0]["reference"] == last["text"] {
            server.wait_for("catalog/changed");
        }
        server.call("server/status", json!({}));
        let name = format!("delete {} skills: last deletion to settled watches", skills.len());
        report.time(&name, server.arrived - deleted);
    }
}

fn many_workspaces(report: &mut Report) {
    let workspace = Workspace::new(50, 3);
    let file = workspace.top.join("own/state.json");
    let mut state: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let roots = state["workspaces"][workspace.origin().to_str().unwrap()]["roots"].clone();
    (0..5000).for_each(|index| state["workspaces"][format!("/elsewhere/{index}")] = json!({"roots": roots}));
    std::fs::write(file, state.to_string()).unwrap();
    let server = &mut workspace.serve_settled();
    report.median("5,000 stored workspaces of 3 roots: `root/add`", 5, |round| {
        let spare = workspace.top.join(format!("spare-{round}"));
        std::fs::create_dir(&spare).unwrap();
        server.time("root/add", json!({"path": spare}))
    });
}

fn polling(workspace: &Workspace, report: &mut Report) {
    std::fs::write(workspace.top.join("own/settings.json"), r#"{"skills": {"watch": "poll"}}"#).unwrap();
    let server = &mut workspace.serve();
    assert_eq!(server.call("server/status", json!({}))["watch"]["mode"], "poll");
    time_idling("polling for 5 s: processor time", server, report);
}

fn many_sessions(workspace: &Workspace, report: &mut Report) {
    let server = &mut workspace.serve_settled();
    let before = server.megabytes("VmRSS");
    let open = json!({"trusted": true, "origin": workspace.origin()});
    report.time(
        "100 sessions: open them all",
        (0..100).map(|_| server.time("session/open", open.clone())).sum(),
    );
    server.call("server/status", json!({}));
    report.megabytes(
        "100 sessions: added memory",
        server.megabytes("VmRSS").zip(before).map(|(now, then)| now - then),
    );
    report
        .median("100 sessions: save a skill", ROUNDS, |round| time_edit(server, workspace.sample(0), round));
    report.median("100 sessions: switch a skill", ROUNDS + 1, |round| {
        let state = if round.is_multiple_of(2) { "disabled" } else { "default" };
        server.time(
            "settings/setSkills",
            json!({"skills": [{"name": workspace.sample(0).reference, "state": state}]}),
        )
    });
}

/// One session adds 10,000 skills, while another asks for completions without a pause.
fn busy_neighbour(method: &str, report: &mut Report) {
    let workspace = Workspace::new(50, 0);
    let (added, other) = (workspace.extension("large", SKILLS), workspace.top.join("other"));
    if method == "root/add" {
        std::fs::create_dir(added.join(".agents")).unwrap();
        std::fs::rename(added.join("skills"), added.join(".agents/skills")).unwrap();
    }
    std::fs::create_dir(&other).unwrap();
    let server = &mut workspace.serve_settled();
    let session = server.call("session/open", json!({"trusted": true, "origin": other}))["session"].take();

    let (addition, began) = server.request(method, json!({"path": added}));
    let (mut took, mut slowest) = (None, Duration::ZERO);
    while took.is_none() {
        let (_, asked) = server.request("catalog/complete", json!({"session": session, "text": "/skill-1"}));
        while server.response()["id"] == addition {
            took = Some(server.arrived - began);
        }
        slowest = slowest.max(server.arrived - asked);
    }
    report.time(&format!("`{method}` of 10,000 skills"), took.unwrap());
    report.time(&format!("`{method}` of 10,000 skills: slowest completion in another session"), slowest);
}

fn long_message(workspace: &Workspace, report: &mut Report) {
    let (server, text) = (&mut workspace.serve_settled(), long_prompt(workspace, 30));
    report.median("1 MB prompt: resolve 30 skills", ROUNDS, |_| {
        let (time, resolved) =
            server.timed("invocation/resolve", json!({"messages": [{"source": "user", "text": text}]}));
        assert_eq!(count(&resolved["skills"]), 30);
        time
    });
    report.median("1 MB prompt: complete", ROUNDS, |_| {
        server.time("catalog/complete", json!({"text": format!("{text}/rvw")}))
    });
}

fn storm(workspace: &Workspace, report: &mut Report) {
    let server = &mut workspace.serve_settled();
    let descriptions: Vec<_> = workspace.skills[..1000].iter().map(|skill| skill.edit(0)).collect();
    let (written, mut notifications) = (Instant::now(), 0);
    loop {
        server.wait_for("catalog/changed");
        notifications += 1;
        let list = server.call("catalog/list", json!({}));
        let is_new = |row: &&serde_json::Value| descriptions.iter().any(|it| row["description"] == *it);
        if list["skills"].as_array().unwrap().iter().filter(is_new).count() == descriptions.len() {
            break;
        }
    }
    report.time("storm of 1,000 saves: last save to the final catalog", server.arrived - written);
    report.figure("storm of 1,000 saves: notifications", notifications.to_string());
}

fn long_life(workspace: &Workspace, report: &mut Report) {
    let server = &mut workspace.serve_settled();
    let mut memory_after = |rounds: std::ops::Range<usize>| {
        rounds.for_each(|round| _ = time_edit(server, workspace.sample(0), round));
        server.megabytes("VmRSS")
    };
    let (before, after) = (memory_after(0..100), memory_after(100..10_100));
    report.megabytes("10,000 edits: added memory", after.zip(before).map(|(now, then)| now - then));

    server.call("server/status", json!({}));
    time_idling("idle for 5 s: processor time", server, report);
}

fn time_idling(name: &str, server: &Peer, report: &mut Report) {
    let before = server.processor_time();
    std::thread::sleep(Duration::from_secs(5));
    if let Some((now, then)) = server.processor_time().zip(before) {
        report.time(name, now.saturating_sub(then));
    }
}

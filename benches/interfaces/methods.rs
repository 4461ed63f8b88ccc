//! Every sidecar method over JSON-RPC.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::peer::{Peer, count};
use crate::report::Report;
use crate::workspace::{Skill, Workspace, phrase};

pub const ROUNDS: usize = 9;

pub fn run(workspace: &Workspace, report: &mut Report) {
    crate::floor::run(workspace, report);
    let server = &mut workspace.serve_settled();
    report.median("the whole catalog again", ROUNDS, |_| server.time("catalog/list", json!({})));
    changes(workspace, server, report);

    typing_and_loading(workspace, server, report);
    report.megabytes("peak memory so far", server.megabytes("VmHWM"));
    questions(workspace, server, report);
    switches(workspace, server, report);
    sessions(workspace, server, report);
    roots(workspace, server, report);
    extensions(workspace, server, report);
}

/// From the save to holding the new description.
pub fn time_edit(server: &mut Peer, skill: &Skill, round: usize) -> Duration {
    let mut list = server.call("catalog/complete", json!({"text": ""}));
    server.forget_notifications();
    let started = Instant::now();
    let description = skill.edit(round);
    while !list["skills"].as_array().into_iter().flatten().any(|row| row["description"] == description) {
        server.wait_for("catalog/changed");
        list = server.call("catalog/list", json!({"since": list["generation"]}));
    }
    server.arrived - started
}

/// From making or deleting a skill's folder to holding the catalog that shows it.
pub fn time_adding_and_deleting(prefix: &str, workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    let folder = |round| workspace.origin().join(format!(".agents/skills/new-{round}"));
    report.median(&format!("{prefix}add a skill, to the new catalog"), ROUNDS, |round| {
        let text = format!("---\nname: new-{round}\ndescription: New.\n---\nOne step.\n");
        time_change(server, "skills", || {
            fs::create_dir(folder(round))
                .and_then(|()| fs::write(folder(round).join("SKILL.md"), text))
                .unwrap()
        })
    });
    report.median(&format!("{prefix}delete a skill, to the new catalog"), ROUNDS, |round| {
        time_change(server, "removed", || fs::remove_dir_all(folder(round)).unwrap())
    });
}

/// From the start of `change` to holding a difference that has one row in `field`.
fn time_change(server: &mut Peer, field: &str, change: impl FnOnce()) -> Duration {
    // Changes in quick succession count as a burst, which is held back on purpose.
    std::thread::sleep(Duration::from_millis(200));
    server.call("server/status", json!({}));
    let since = json!({"since": server.call("catalog/complete", json!({"text": ""}))["generation"]});
    server.forget_notifications();
    let started = Instant::now();
    change();
    loop {
        server.wait_for("catalog/changed");
        if count(&server.call("catalog/list", since.clone())[field]) == 1 {
            return server.arrived - started;
        }
    }
}

fn changes(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    report.median("switch a skill off, to the new catalog", ROUNDS, |round| {
        let switch = |state| json!({"skills": [{"name": workspace.sample(round).reference, "state": state}]});
        let (writing, result) = server.timed("settings/setSkills", switch("disabled"));
        let (listing, list) =
            server.timed("catalog/list", json!({"since": result["generation"].as_u64().unwrap() - 1}));
        assert_eq!(count(&list["removed"]), 1);
        server.call("settings/setSkills", switch("default"));
        writing + listing
    });
    report.median("save a skill, to its new description", ROUNDS, |round| {
        time_edit(server, workspace.sample(0), round)
    });
    time_adding_and_deleting("", workspace, server, report);
}

fn switches(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    let batch = |skills: &[&str], state: &str| json!({"skills": Vec::from_iter(skills.iter().map(|skill| json!({"skill": skill, "state": state})))});
    let tenth: Vec<_> = workspace.skills.iter().step_by(10).map(|skill| skill.reference.as_str()).collect();
    let (mut writes, mut generations) = (0, 0);
    for (name, skills) in [("one skill", &tenth[..1]), ("`*`", &["*"]), ("a tenth of the skills", &tenth)] {
        report.median(&format!("`switch/set`, {name} off"), 5, |_| {
            let generation = |result: &Value| result["generation"].as_u64().unwrap();
            let before = (revision(workspace), generation(&server.call("profile/list", json!({}))));
            let (time, result) = server.timed("switch/set", batch(skills, "off"));
            (writes, generations) = (revision(workspace) - before.0, generation(&result) - before.1);
            assert_eq!((writes, generations), (1, 1));
            server.call("switch/set", batch(skills, "on"));
            time
        });
    }
    report.figure("writes and generations for that batch", format!("{writes} and {generations}"));

    let profile = json!({"profile": "all"});
    report.time("`profile/save`, every skill", server.time("profile/save", profile.clone()));
    report.time("`profile/use`", server.time("profile/use", profile.clone()));
    report.median("`profile/list`", ROUNDS, |_| server.time("profile/list", json!({})));
    report.time("`profile/remove`", server.time("profile/remove", profile));
}

/// How often the state file has been written.
fn revision(workspace: &Workspace) -> u64 {
    let state: Value =
        serde_json::from_slice(&fs::read(workspace.top.join("own/state.json")).unwrap()).unwrap();
    state["revision"].as_u64().unwrap()
}

/// Each prefix of a reference, and of an abbreviation that only a fuzzy match finds.
pub fn keystrokes(skill: &Skill) -> Vec<String> {
    let abbreviation: String =
        ['/'].into_iter().chain(skill.name.replace('-', "").chars().step_by(2)).collect();
    let prefixes = |text: &str| (1..=text.len()).map(|end| text[..end].to_owned()).collect::<Vec<_>>();
    [prefixes(&skill.reference), prefixes(&abbreviation)].concat()
}

fn typing_and_loading(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    let typed = (0..ROUNDS).flat_map(|round| keystrokes(workspace.sample(round))).map(|typed| {
        let (time, offered) = server.timed("catalog/complete", json!({"text": format!("please {typed}")}));
        assert!(count(&offered["items"]) > 0, "nothing offered for {typed}");
        time
    });
    report.percentile("`catalog/complete`, p95", 95, typed.collect());

    let mut receipt = Value::Null;
    report.median("`invocation/resolve`", ROUNDS, |round| {
        let message =
            json!({"source": "user", "text": format!("please {} now", workspace.sample(round).reference)});
        let (time, mut resolved) = server.timed("invocation/resolve", json!({"messages": [message]}));
        assert_eq!(count(&resolved["skills"]), 1);
        receipt = resolved["receipt"].take();
        time
    });
    report.median("`invocation/load`", ROUNDS, |round| {
        server.time("invocation/load", json!({"skill": workspace.sample(round).reference, "caller": "model"}))
    });
    report.median("`invocation/verify`", ROUNDS, |_| {
        let (time, verdict) = server.timed("invocation/verify", json!({"receipt": receipt}));
        assert_eq!(verdict["valid"], true);
        time
    });
}

fn questions(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    report.median("`catalog/prompt`", ROUNDS, |_| server.time("catalog/prompt", json!({})));
    report.median("`catalog/prompt`, 8,000 characters", ROUNDS, |_| {
        server.time("catalog/prompt", json!({"budget": 8000}))
    });
    let mut search = |_| {
        let (time, found) =
            server.timed("catalog/search", json!({"query": "deploying and reviewing a release"}));
        assert!(count(&found["skills"]) > 0);
        time
    };
    report.median("`catalog/search`, first", 1, &mut search);
    report.median("`catalog/search`", ROUNDS, &mut search);
    let request = phrase(&mut fastrand::Rng::with_seed(3), 300, " ");
    report.median("`catalog/search`, 300 words", ROUNDS, |_| {
        server.time("catalog/search", json!({"query": request}))
    });
    report.median("`catalog/search`, explained", ROUNDS, |_| {
        server.time("catalog/search", json!({"query": "one step of a release", "explain": true}))
    });
    report.median("`catalog/search`, after a save", ROUNDS, |round| {
        time_edit(server, workspace.sample(round), round);
        server.time("catalog/search", json!({"query": "edited"}))
    });
    report.median("`catalog/prompt`, 8,000 characters, with a query", ROUNDS, |_| {
        server.time("catalog/prompt", json!({"budget": 8000, "query": "deploying and reviewing a release"}))
    });
    report.median("`catalog/explain`", ROUNDS, |round| {
        server.time("catalog/explain", json!({"name": workspace.sample(round).name}))
    });
    report.median("`catalog/explain`, unknown name", 3, |_| {
        server.time("catalog/explain", json!({"name": "unheard-of"}))
    });
}

fn sessions(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    report.median("`server/status`", ROUNDS, |_| server.time("server/status", json!({})));
    let mut opened = Vec::new();
    report.median("`session/open`, same workspace", ROUNDS, |_| {
        let (time, session) =
            server.timed("session/open", json!({"trusted": true, "origin": workspace.origin()}));
        opened.push(session["session"].clone());
        time
    });
    report.median("`session/update`, a touched path", ROUNDS, |round| {
        let touched = workspace.origin().join(format!("src/{round}.rs"));
        server.time("session/update", json!({"session": opened[0], "touchedPaths": [touched]}))
    });
    report.median("`session/close`", ROUNDS, |round| {
        server.time("session/close", json!({"session": opened[round]}))
    });
}

fn roots(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    let spare = |round| workspace.top.join(format!("spare-{round}"));
    report.median("`root/list`", ROUNDS, |_| server.time("root/list", json!({})));
    report.median("`root/add`, empty", ROUNDS, |round| {
        fs::create_dir(spare(round)).unwrap();
        server.time("root/add", json!({"path": spare(round)}))
    });
    let root = |round| format!("spare-{round}");
    report.median("`root/update`", ROUNDS, |round| {
        server.time("root/update", json!({"root": root(round), "alias": "Spare"}))
    });
    report.median("`root/move`", ROUNDS, |round| {
        server.time("root/move", json!({"root": root(round), "before": "r1"}))
    });
    report.median("`root/remove`", ROUNDS, |round| server.time("root/remove", json!({"root": root(round)})));
    report.median("`settings/setAdditionalRoots`, off", 3, |_| {
        let time = server.time("settings/setAdditionalRoots", json!({"enabled": false}));
        server.call("settings/setAdditionalRoots", json!({"enabled": true}));
        server.call("server/status", json!({}));
        time
    });
}

fn extensions(workspace: &Workspace, server: &mut Peer, report: &mut Report) {
    let suite = json!({"extension": "suite"});
    let path = workspace.extension("suite", 100);
    report.time("`extension/add`, 100 skills", server.time("extension/add", json!({"path": path})));
    server.call("server/status", json!({}));
    for method in ["extension/getState", "extension/update"] {
        report.median(&format!("`{method}`"), ROUNDS, |_| server.time(method, suite.clone()));
    }
    report.median("`extension/list`", ROUNDS, |_| server.time("extension/list", json!({})));
    let state = |round: usize| if round.is_multiple_of(2) { "enabled" } else { "disabled" };
    report.median("`extension/setActivation`", ROUNDS, |round| {
        server.time("extension/setActivation", json!({"extension": "suite", "state": state(round)}))
    });

    let (before, mut operation) = (revision(workspace), Value::Null);
    report.median("`extension/setState`, 100 skills", ROUNDS, |round| {
        let skills: Vec<_> =
            (0..100).map(|index| json!({"name": format!("skill-{index}"), "state": state(round)})).collect();
        let (time, result) =
            server.timed("extension/setState", json!({"extension": "suite", "update": {"skills": skills}}));
        operation = json!({"operationId": result["operationId"]});
        time
    });
    report.figure(
        "durable writes for that batch",
        ((revision(workspace) - before) as f64 / ROUNDS as f64).to_string(),
    );
    report.median("`operation/get`", ROUNDS, |_| server.time("operation/get", operation.clone()));
    report.time("`extension/clearState`", server.time("extension/clearState", suite.clone()));
    report.time("`extension/remove`", server.time("extension/remove", suite));
}

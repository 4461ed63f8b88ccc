//! The same jobs done by the Codex app-server.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::peer::{Framing, Peer, count};
use crate::report::Report;
use crate::workspace::Workspace;

/// The largest workspace on which the two are compared.
pub const MAX_SKILLS: usize = 10_000;
const ROUNDS: usize = 3;
/// Turns off all that would use the network or add skills of its own.
const CONFIG: &str = "check_for_update_on_startup = false
[analytics]
enabled = false
[features]
apps = false
plugins = false
remote_plugin = false
[skills.bundled]
enabled = false
";

pub fn run(binary: &Path, workspace: &Workspace, report: &mut Report) {
    let home = workspace.top.join("codex");
    fs::create_dir_all(&home).unwrap();
    fs::write(home.join("config.toml"), CONFIG).unwrap();
    let list = |server: &mut Peer| -> Value {
        server.call("skills/list", json!({"cwds": [workspace.origin()]}))["data"][0]["skills"].take()
    };
    let start = || {
        let mut command = workspace.command(binary);
        command.arg("app-server").env("CODEX_HOME", &home);
        let mut server = Peer::spawn(command, Framing::Lines);
        server.call("initialize", json!({"clientInfo": {"name": "bench", "version": "1"}}));
        server.notify("initialized", Value::Null);
        let folders: Vec<_> =
            workspace.repositories[1..].iter().map(|root| root.join(".agents/skills")).collect();
        server.call("skills/extraRoots/set", json!({"extraRoots": folders}));
        assert_eq!(count(&list(&mut server)), workspace.skills.len());
        server
    };
    report.median("Codex: spawn to the first whole catalog", ROUNDS, |_| {
        let server = start();
        server.arrived - server.spawned
    });

    let server = &mut start();
    report.median("Codex: the whole catalog again", ROUNDS, |_| {
        server.time("skills/list", json!({"cwds": [workspace.origin()]}))
    });
    report.median("Codex: switch a skill off, to the new catalog", ROUNDS, |round| {
        let started = Instant::now();
        server.call("skills/config/write", json!({"name": workspace.sample(round).name, "enabled": false}));
        let skills = list(server);
        assert_eq!(
            skills.as_array().unwrap().iter().filter(|row| row["enabled"] == false).count(),
            round + 1
        );
        server.arrived - started
    });
    // It announces one change in ten seconds at most, so only its first edit is timed.
    // The skill lies in a root: Codex announced no edit in the origin. The pause lets it set its watches.
    std::thread::sleep(Duration::from_secs(1));
    server.forget_notifications();
    let started = Instant::now();
    let description = workspace.skills[1].edit(0);
    loop {
        server.wait_for("skills/changed");
        if list(server).as_array().unwrap().iter().any(|row| row["description"] == description) {
            break;
        }
    }
    report.time("Codex: save a skill, to its new description", server.arrived - started);
    report.megabytes("Codex: peak memory", server.megabytes("VmHWM"));
}

//! Each command, from spawn to exit.

use std::time::Instant;

use crate::report::Report;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, report: &mut Report) {
    let skill = workspace.sample(0);
    let commands: [(&str, &[&str]); 14] = [
        ("list", &["list"]),
        ("list --json", &["list", "--json"]),
        ("complete", &["complete", "/r1:"]),
        ("resolve", &["resolve", &skill.reference]),
        ("why", &["why", &skill.name]),
        ("search", &["search", "review"]),
        ("prompt", &["prompt", "--budget", "8000"]),
        ("check", &["check"]),
        ("enable", &["enable", &skill.reference]),
        ("root list", &["root", "list"]),
        ("extension list", &["extension", "list"]),
        ("import", &["import", "dsh", "../roots.json"]),
        ("call", &["call", "server/status"]),
        ("demo", &["demo"]),
    ];
    for (name, arguments) in commands {
        report.median(&format!("`skillcar {name}`"), 3, |_| {
            let started = Instant::now();
            let output = workspace.skillcar(arguments).output().unwrap();
            assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
            started.elapsed()
        });
    }
}

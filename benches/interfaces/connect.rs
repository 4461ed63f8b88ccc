//! Connecting agents, beside `skillcar list` on the same files.

use std::fs;
use std::time::{Duration, Instant};

use crate::report::Report;
use crate::workspace::Workspace;

const ROUNDS: usize = 9;

pub fn run(workspace: &Workspace, report: &mut Report) {
    let time = |arguments: &[&str]| -> Duration {
        let started = Instant::now();
        let output = workspace.skillcar(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stdout));
        started.elapsed()
    };
    // Claude Code reads none of the workspace's skill folders, so it is given a copy of every skill.
    let config = workspace.top.join("home/.claude");
    fs::create_dir_all(&config).unwrap();
    report.time("`skillcar connect claude`, copying every skill", time(&["connect", "claude"]));
    report.median("`skillcar list`, connected", ROUNDS, |_| time(&["list"]));
    report.median("`skillcar sync`, with nothing to do", ROUNDS, |_| time(&["sync"]));
    let reference = &workspace.sample(0).reference;
    report.median("`skillcar disable` or `enable`, connected", 4, |round| {
        time(&[["disable", "enable"][round % 2], reference])
    });
    report.time("`skillcar disconnect`", time(&["disconnect"]));
    fs::remove_dir(config).unwrap();
}

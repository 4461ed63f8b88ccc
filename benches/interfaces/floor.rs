//! Start-up beside its floor, which is the time that it takes only to read every skill file.

use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;

use crate::peer::count;
use crate::report::Report;
use crate::workspace::Workspace;

const ROUNDS: usize = 5;

/// The two are timed in turn, so that a busy machine slows both.
pub fn run(workspace: &Workspace, report: &mut Report) {
    let (mut starts, mut floors): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (time_start(workspace), time_reading(workspace))).unzip();
    starts.sort();
    floors.sort();
    let (start, floor) = (starts[ROUNDS / 2], floors[ROUNDS / 2]);
    report.time("spawn to the first whole catalog", start);
    report.time("the floor: only reading the files", floor);
    report.ratio("spawn, over the floor", start, floor);
}

fn time_start(workspace: &Workspace) -> Duration {
    let mut server = workspace.serve();
    assert_eq!(count(&server.call("catalog/list", json!({}))["skills"]), workspace.skills.len());
    server.arrived - server.spawned
}

/// Reads every file whole, on a thread for each core. The paths are known, so no folder is listed.
fn time_reading(workspace: &Workspace) -> Duration {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let started = Instant::now();
    thread::scope(|scope| {
        for share in workspace.skills.chunks(workspace.skills.len().div_ceil(cores)) {
            scope
                .spawn(|| share.iter().for_each(|skill| assert!(!fs::read(&skill.path).unwrap().is_empty())));
        }
    });
    started.elapsed()
}

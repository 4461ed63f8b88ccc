//! A host's turn through the TypeScript `Conversation`, timed inside Node.

use std::path::Path;
use std::time::Duration;

use crate::report::Report;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, report: &mut Report) {
    let editors = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors");
    let tsx = editors.join("node_modules/tsx/dist/cli.mjs");
    if !tsx.exists() {
        report.figure("`Conversation`", "needs `npm ci` in editors/".into());
        return;
    }
    let mut node = workspace.command("node".as_ref());
    node.arg(tsx).arg(editors.join("typescript/bench/turn.ts"));
    let output =
        node.args([env!("CARGO_BIN_EXE_skillcar"), &workspace.sample(0).reference]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rows: Vec<(String, f64)> = serde_json::from_slice(&output.stdout).unwrap();
    for (name, milliseconds) in rows {
        report.time(&format!("`Conversation`, {name}"), Duration::from_secs_f64(milliseconds / 1e3));
    }
}

//! The same 200 skills in one folder, in one installed plugin and in twenty.

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::{Map, json};

use crate::methods::ROUNDS;
use crate::peer::count;
use crate::report::Report;
use crate::workspace::Workspace;

const SKILLS: usize = 200;

pub fn run(report: &mut Report) {
    let in_folder = Workspace::new(SKILLS, 0);
    fs::rename(in_folder.origin().join(".agents"), in_folder.top.join("home/.claude")).unwrap();
    measure("200 skills in one folder", &in_folder, &in_folder.sample(0).reference, report);
    for (shape, plugins) in [("200 skills in 1 plugin", 1), ("200 skills in 20 plugins", 20)] {
        measure(shape, &with_claude_plugins(plugins), "/kit-0:skill-0", report);
    }
}

fn with_claude_plugins(plugins: usize) -> Workspace {
    let workspace = Workspace::new(0, 0);
    let (mut record, mut enabled) = (Map::new(), Map::new());
    for name in (0..plugins).map(|index| format!("kit-{index}")) {
        let folder = workspace.extension(&name, SKILLS / plugins);
        write(&folder.join(".claude-plugin/plugin.json"), json!({"name": name}));
        record.insert(format!("{name}@market"), json!([{"scope": "user", "installPath": folder}]));
        enabled.insert(format!("{name}@market"), true.into());
    }
    let claude = workspace.top.join("home/.claude");
    write(&claude.join("plugins/installed_plugins.json"), json!({"version": 2, "plugins": record}));
    write(&claude.join("settings.json"), json!({"enabledPlugins": enabled}));
    workspace
}

fn write(path: &Path, content: serde_json::Value) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content.to_string()).unwrap();
}

fn measure(shape: &str, workspace: &Workspace, reference: &str, report: &mut Report) {
    for arguments in [&["list"][..], &["list", "--agent", "claude"], &["agents"]] {
        report.median(&format!("{shape}: `skillcar {}`", arguments.join(" ")), ROUNDS, |_| {
            let started = Instant::now();
            assert!(workspace.skillcar(arguments).output().unwrap().status.success());
            started.elapsed()
        });
    }
    let server = &mut workspace.serve_settled();
    assert_eq!(count(&server.call("catalog/list", json!({"agent": "claude"}))["skills"]), SKILLS);
    report.median(&format!("{shape}: load"), ROUNDS, |_| {
        server.time("invocation/load", json!({"skill": reference, "caller": "user"}))
    });
}

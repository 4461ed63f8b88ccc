//! Each call of `skillcar mcp`.

use serde_json::json;

use crate::methods::ROUNDS;
use crate::peer::{Framing, Peer};
use crate::report::Report;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, report: &mut Report) {
    let skill = workspace.sample(0);
    std::fs::write(skill.path.with_file_name("notes.md"), "Notes.").unwrap();
    let mut server = Peer::spawn(workspace.skillcar(&["mcp"]), Framing::Lines);
    let client = json!({"name": "bench", "version": "1"});
    server.call(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    );
    server.notify("notifications/initialized", json!({}));
    server.call("tools/list", json!({}));
    report.time("MCP spawn to the tools", server.arrived - server.spawned);

    let uri = server.call("skills/list", json!({}))["skills"][0]["uri"].take();
    let tool = |name, arguments| json!({"name": name, "arguments": arguments});
    let calls = [
        ("`tools/list`", "tools/list", json!({})),
        ("`search_skills`", "tools/call", tool("search_skills", json!({"query": "review"}))),
        ("`load_skill`", "tools/call", tool("load_skill", json!({"skill": skill.reference}))),
        (
            "`read_skill_file`",
            "tools/call",
            tool("read_skill_file", json!({"skill": skill.reference, "path": "notes.md"})),
        ),
        ("`prompts/list`, a page", "prompts/list", json!({})),
        ("`prompts/get`", "prompts/get", json!({"name": skill.reference[1..]})),
        ("`skills/list`, a page", "skills/list", json!({})),
        ("`skills/get`", "skills/get", json!({"uri": uri})),
        ("`resources/read`", "resources/read", json!({"uri": uri})),
    ];
    for (name, method, params) in calls {
        report.median(&format!("MCP {name}"), ROUNDS, |_| {
            let (time, result) = server.timed(method, params.clone());
            assert_ne!(result["isError"], true, "{name}: {result}");
            time
        });
    }
}

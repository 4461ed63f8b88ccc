//! Asks each front for everything, and keeps every answer, refusals included.

use serde_json::{Value, json};

use super::graph::ASKED_PATHS;
use crate::mcp::agent::Agent;
use crate::support::{Run, Server, World, column};

/// What was asked, and the answer.
pub type Exchange = (String, String);

fn ask(server: &mut Server, method: &str, params: Value) -> Exchange {
    let question = format!("{method} {params}");
    (question, server.try_call(method, params).unwrap_or_else(|error| error).to_string())
}

/// `skills` are the rows of the full list, on or off.
pub fn json_rpc(server: &mut Server, skills: &Value) -> Vec<Exchange> {
    let text = column(skills, "reference").join("\n");
    let mut questions = vec![
        ("catalog/list", json!({"all": true})),
        ("catalog/prompt", json!({})),
        ("catalog/search", json!({"query": "about"})),
        ("catalog/complete", json!({"text": "/"})),
        ("catalog/explain", json!({"name": "private"})),
        ("extension/list", json!({})),
        ("invocation/resolve", json!({"messages": [{"source": "user", "text": text}]})),
    ];
    for skill in skills.as_array().unwrap() {
        questions.push(("catalog/explain", json!({"name": skill["name"]})));
        questions.push(("invocation/load", json!({"skill": skill["reference"], "caller": "model"})));
        questions.push(("invocation/load", json!({"skill": skill["id"], "caller": "user", "preview": true})));
    }
    questions.push(("settings/setSkills", json!({"skills": [{"name": "absent", "state": "disabled"}]})));
    questions.into_iter().map(|(method, params)| ask(server, method, params)).collect()
}

/// Puts each reference on a line of a document, and tries each feature there.
pub fn language_server(world: &World, server: &mut Server, skills: &Value) -> Vec<Exchange> {
    let references = column(skills, "reference");
    let uri = world.uri("app/prompt.md");
    let document = json!({"uri": uri, "languageId": "markdown", "version": 1, "text": references.join("\n")});
    server.notify("textDocument/didOpen", json!({"textDocument": document}));
    let mut exchanges = vec![ask(server, "workspace/symbol", json!({"query": ""}))];
    for line in 0..references.len() {
        let at = json!({"line": line, "character": 2});
        let params = json!({
            "textDocument": {"uri": uri}, "position": at, "range": {"start": at, "end": at},
            "context": {"diagnostics": [], "triggerKind": 1},
        });
        for feature in ["hover", "completion", "definition", "codeAction"] {
            exchanges.push(ask(server, &format!("textDocument/{feature}"), params.clone()));
        }
    }
    exchanges
}

pub fn mcp(world: &World, skills: &Value) -> Vec<Exchange> {
    let mut agent = Agent::start(world);
    let mut exchanges = Vec::new();
    let mut ask = |method: &str, params: Value| {
        let question = format!("{method} {params}");
        agent.request(method, params);
        let reply = agent.reply();
        exchanges.push((question, reply.to_string()));
        reply
    };
    let tool = |name: &str, arguments: Value| json!({"name": name, "arguments": arguments});
    for list in ["tools/list", "prompts/list", "resources/list"] {
        ask(list, json!({}));
    }
    ask("tools/call", tool("search_skills", json!({"query": "about"})));
    let entries = ask("skills/list", json!({}));
    for entry in entries["result"]["skills"].as_array().unwrap() {
        for file in entry["resources"].as_array().into_iter().flatten() {
            ask("resources/read", json!({"uri": file["uri"]}));
        }
    }
    for skill in skills.as_array().unwrap() {
        let reference = &skill["reference"].as_str().unwrap()[1..];
        let folder =
            if reference.contains(':') { reference.replace(':', "/") } else { format!("~/{reference}") };
        ask("prompts/get", json!({"name": reference}));
        ask("tools/call", tool("load_skill", json!({"skill": reference})));
        for path in ["SKILL.md", "file.txt", "guide.txt"] {
            ask("resources/read", json!({"uri": format!("skill://{folder}/{path}")}));
        }
        let absolute = ["app/.env", "suite/skills/pdf/guide.txt"].map(|path| world.shown(path));
        for path in ASKED_PATHS.iter().copied().chain(absolute.iter().map(String::as_str)) {
            ask("tools/call", tool("read_skill_file", json!({"skill": reference, "path": path})));
        }
    }
    exchanges
}

pub fn commands(world: &World, lines: &[&str]) -> Vec<Exchange> {
    let run = |line: &&str| {
        let Run { out, err, .. } = world.run(&line.split(' ').collect::<Vec<_>>()).into();
        (format!("skillcar {line}"), out + &err)
    };
    lines.iter().map(run).collect()
}

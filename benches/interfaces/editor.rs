//! Every language feature, in a prompt of 1 MB.

use std::time::Instant;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::methods::{ROUNDS, keystrokes};
use crate::peer::count;
use crate::report::Report;
use crate::workspace::{Workspace, phrase, uri};

/// The first line is empty. Each other names a skill, and every hundredth misspells one.
pub fn long_prompt(workspace: &Workspace, distinct_skills: usize) -> String {
    let (mut text, mut random) = (String::from("\n"), Rng::with_seed(3));
    // Only a misspelling in a known namespace is marked.
    let mut namespaced = workspace.skills.iter().filter(|skill| skill.reference.contains(':')).cycle();
    for line in 0.. {
        let reference = match line % 100 {
            99 => format!("{}x", namespaced.next().unwrap().reference),
            _ => workspace.sample(line % distinct_skills).reference.clone(),
        };
        text += &format!("{reference} with `code`, {}.\n", phrase(&mut random, 12, " "));
        if text.len() >= 1 << 20 {
            break;
        }
    }
    text
}

pub fn run(workspace: &Workspace, report: &mut Report) {
    let (path, text) = (workspace.origin().join("prompt.md"), long_prompt(workspace, usize::MAX));
    std::fs::write(&path, &text).unwrap();
    let document = json!({"uri": uri(&path)});
    let position = |line: usize, character: usize| json!({"line": line, "character": character});
    let at = |line, character| json!({"textDocument": document, "position": position(line, character)});
    let server = &mut workspace.serve_settled();

    let started = Instant::now();
    server.notify(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri(&path), "languageId": "markdown", "version": 0, "text": text}}),
    );
    let diagnostics = server.wait_for("textDocument/publishDiagnostics")["diagnostics"].take();
    report.time("LSP open 1 MB, to diagnostics", server.arrived - started);

    // Typing at the very end is the worst case, since all that stands before it may be code.
    let last_line = text.lines().count();
    let (mut version, mut length) = (0, 0);
    let mut retype = |server: &mut crate::peer::Peer, typed: &str| {
        version += 1;
        let change = json!({"range": {"start": position(last_line, 0), "end": position(last_line, length)}, "text": typed});
        length = typed.len();
        server.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri(&path), "version": version}, "contentChanges": [change]}),
        );
        version
    };
    // An editor is offered nothing for the abbreviation of a bare name.
    let prefixes = |round| {
        let skill = workspace.sample(round);
        keystrokes(skill).into_iter().filter(|typed| skill.reference.starts_with(typed))
    };
    let typed = (0..3).flat_map(prefixes).map(|typed| {
        let started = Instant::now();
        retype(server, &typed);
        assert!(count(&server.call("textDocument/completion", at(last_line, typed.len()))["items"]) > 0);
        server.arrived - started
    });
    report.percentile("LSP keystroke to completion, p95", 95, typed.collect());
    report.median("LSP keystroke to diagnostics", ROUNDS, |round| {
        let started = Instant::now();
        let version = retype(server, &format!("/r1:unheard-of-{round} "));
        while server.wait_for("textDocument/publishDiagnostics")["version"] != version {}
        server.arrived - started
    });

    let with = |mut params: Value, field: &str, value: Value| {
        params[field] = value;
        params
    };
    let context = json!({"diagnostics": [diagnostics[0]]});
    let requests = [
        ("textDocument/hover", at(1, 2)),
        ("textDocument/definition", at(1, 2)),
        (
            "textDocument/codeAction",
            json!({"textDocument": document, "range": diagnostics[0]["range"], "context": context}),
        ),
        ("workspace/symbol", json!({"query": "re"})),
        ("textDocument/references", with(at(1, 2), "context", json!({"includeDeclaration": true}))),
        ("textDocument/rename", with(at(1, 2), "newName", "renamed".into())),
    ];
    for (method, params) in requests {
        report.median(&format!("LSP `{method}`"), 3, |_| {
            let (time, result) = server.timed(method, params.clone());
            assert!(!result.is_null() && result != json!([]), "{method} gave nothing");
            time
        });
    }
    std::fs::remove_file(path).unwrap();
}

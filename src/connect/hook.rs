//! What skillcar answers when an agent runs one of its hooks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::formats::Format;
use super::guard;
use super::planners::BLOCKED_NAMES_FILE;
use super::views;
use super::writer::ConfigText;
use crate::catalog::Catalog;
use crate::model::agent::AgentId;
use crate::model::error::Result;
use crate::protocol::AgentSync;
use crate::text::{plain, wrapper};

const MAX_LISTED_CHANGES: usize = 50;
/// This holds what Gemini CLI's model is told with the first prompt. Told at the start, Gemini CLI would put
/// it before a command that was given with `--prompt`, which would then not run.
const GEMINI_NOTICE_FILE: &str = "gemini-notice.txt";

/// The answer at the start of a session, after a sync with this result.
///
/// An agent has read its settings by then, and only Claude Code can be made to read its skills again.
/// So the user is told what to type, and the model is told which copies have changed.
pub fn at_start(agent: AgentId, connection_folder: &Path, synced: Result<Vec<AgentSync>>) -> Value {
    let notice_file = connection_folder.join(GEMINI_NOTICE_FILE);
    if agent == AgentId::Gemini {
        let _ = fs::remove_file(&notice_file);
    }
    let own = match synced {
        Ok(agents) => agents.into_iter().find(|it| it.id == agent).unwrap_or_else(|| AgentSync::new(agent)),
        Err(error) => return json!({"systemMessage": message(&error.message)}),
    };
    let mut messages: Vec<_> =
        own.gaps.iter().filter(|gap| gap.fixable).map(|gap| message(&gap.detail)).collect();
    let mut answer = json!({});
    if !own.files.is_empty() {
        let step =
            own.reload.map_or_else(|| "start a new session".into(), |command| format!("type {command}"));
        messages.push(message(&format!(
            "Skills have changed since the last session. To apply all of that, {step}."
        )));
        let mut output = json!({"hookEventName": "SessionStart"});
        match (agent, changed_copies(&own.files)) {
            (AgentId::Claude, _) => output["reloadSkills"] = true.into(),
            (AgentId::Gemini, Some(changes)) => drop(fs::write(notice_file, changes)),
            (_, Some(changes)) => output["additionalContext"] = changes.into(),
            (_, None) => {}
        }
        answer["hookSpecificOutput"] = output;
    }
    if !messages.is_empty() {
        answer["systemMessage"] = messages.join("\n").into();
    }
    answer
}

fn changed_copies(written: &[String]) -> Option<String> {
    let copies = written.iter().filter_map(|folder| views::read_skill(Path::new(folder)));
    let lines: Vec<_> = (copies.filter(|copy| copy.is_listed).take(MAX_LISTED_CHANGES))
        .map(|copy| format!("- {}: {} (file: {})", copy.name, copy.description, copy.path.display()))
        .map(|line| wrapper::defuse(&plain::one_line(&line)).into_owned())
        .collect();
    let intro = "These skills have just changed. To use one, read its file instead of loading it by name:";
    (!lines.is_empty()).then(|| format!("{intro}\n{}", lines.join("\n")))
}

/// The answer to a prompt.
pub fn at_prompt(agent: AgentId, connection_folder: &Path, prompt: &str) -> Value {
    match agent {
        AgentId::Gemini => take_notice(&connection_folder.join(GEMINI_NOTICE_FILE)),
        _ => block_if_named(&connection_folder.join(agent.to_string()).join(BLOCKED_NAMES_FILE), prompt),
    }
}

/// The answer before the model's tool loads a skill. The model is not told how to lift a switch.
pub fn at_tool(agent: AgentId, catalog: &Catalog, input: &Value) -> Value {
    let field = if agent == AgentId::Gemini { "name" } else { "skill" };
    let name = input["tool_input"][field].as_str().unwrap_or_default();
    let reason = "This skill is not available.";
    match agent {
        _ if !guard::is_off(catalog, agent, name) => json!({}),
        AgentId::Gemini => json!({"decision": "deny", "reason": reason}),
        _ => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
    }
}

/// The answer before a typed command is sent. Qwen Code joins the names of several with spaces.
pub fn at_command(agent: AgentId, catalog: &Catalog, input: &Value) -> Value {
    let mut names = input["command_name"].as_str().unwrap_or_default().split(' ');
    block(names.find(|name| guard::is_off(catalog, agent, name)), '/')
}

fn take_notice(file: &Path) -> Value {
    let Ok(notice) = fs::read_to_string(file) else { return json!({}) };
    let _ = fs::remove_file(file);
    json!({"hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": notice}})
}

/// Stops a prompt that names one of the skills which `names_file` lists.
fn block_if_named(names_file: &Path, prompt: &str) -> Value {
    let document = ConfigText::read(names_file, Format::Json).map(|file| file.document).unwrap_or_default();
    let blocked: BTreeSet<_> =
        document["names"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    // These are the characters that Codex takes for a name after `$`.
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "_-:".contains(c);
    let mut named = prompt.split('$').skip(1).filter_map(|rest| rest.split(|c| !is_name_char(c)).next());
    block(named.find(|name| blocked.contains(name)), '$')
}

/// Stops the prompt if it names a skill that is `off`. The user typed `sign` before the name.
fn block(off: Option<&str>, sign: char) -> Value {
    let Some(name) = off else { return json!({}) };
    let reason = format!("{sign}{name} is off in this workspace. `skillcar why {name}` says why.");
    json!({"decision": "block", "reason": message(&reason)})
}

fn message(text: &str) -> String {
    format!("skillcar: {}", plain::one_line(text))
}

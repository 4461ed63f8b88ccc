//! What skillcar answers when an agent runs one of its hooks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::views;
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

/// The answer to a prompt. For Codex it stops one that names a skill which `is_off`.
pub fn at_prompt(
    agent: AgentId,
    connection_folder: &Path,
    input: &Value,
    is_off: impl Fn(&str) -> bool,
) -> Value {
    if agent == AgentId::Gemini {
        return take_notice(&connection_folder.join(GEMINI_NOTICE_FILE));
    }
    // These are the characters that Codex takes for a name after `$`.
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "_-:".contains(c);
    let after_signs = input["prompt"].as_str().unwrap_or_default().split('$').skip(1);
    let names: BTreeSet<_> = after_signs.filter_map(|rest| rest.split(|c| !is_name_char(c)).next()).collect();
    block(names.into_iter().find(|name| !name.is_empty() && is_off(name)), '$')
}

/// The answer before the model's tool loads a skill. The model is not told how to lift a switch.
pub fn at_tool(agent: AgentId, input: &Value, is_off: impl Fn(&str) -> bool) -> Value {
    let field = if agent == AgentId::Gemini { "name" } else { "skill" };
    let name = input["tool_input"][field].as_str().unwrap_or_default();
    let reason = "This skill is not available.";
    match agent {
        _ if !is_off(name) => json!({}),
        AgentId::Gemini => json!({"decision": "deny", "reason": reason}),
        _ => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
    }
}

/// The answer before a typed command is sent. Qwen Code joins the names of several with spaces.
pub fn at_command(input: &Value, is_off: impl Fn(&str) -> bool) -> Value {
    let mut names = input["command_name"].as_str().unwrap_or_default().split(' ');
    block(names.find(|name| is_off(name)), '/')
}

fn take_notice(file: &Path) -> Value {
    let Ok(notice) = fs::read_to_string(file) else { return json!({}) };
    let _ = fs::remove_file(file);
    json!({"hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": notice}})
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

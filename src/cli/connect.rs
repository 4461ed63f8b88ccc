//! `connect`, `sync` and `disconnect`, and the hooks that connected agents run.

use std::cell::LazyCell;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use serde_json::Value;

use super::args::{Connect, Hook, HookEvent};
use super::console::{Console, count};
use super::failure::{Outcome, success_if};
use super::workspace::Workspace;
use crate::connect::{guard, hook};
use crate::disk;
use crate::engine::Engine;
use crate::model::agent::AgentId;
use crate::protocol::{AgentSync, AgentsSynced, ConnectParams, DisconnectParams, Gap, StillIn, SyncParams};

/// More files or gaps than this are only counted. `--json` has them all.
const MAX_LINES: usize = 20;
const MAX_REFERENCES: usize = 5;

pub fn connect(workspace: &Workspace, Connect { agents, dry_run, tracked }: Connect) -> Outcome {
    let params = ConnectParams {
        session: None,
        agents: named(agents),
        dry_run: Some(dry_run),
        tracked: Some(tracked),
    };
    let result = workspace.engine.connect_agents(params)?;
    show(workspace, &result, dry_run, |_| if dry_run { "would be connected" } else { "connected" });
    success_if(!result.agents.iter().any(AgentSync::has_fixable_gap))
}

pub fn sync(workspace: &Workspace, check: bool) -> Outcome {
    let result = workspace.engine.sync_agents(SyncParams { session: None, check: Some(check) })?;
    let is_in_step = |agent: &AgentSync| !agent.has_fixable_gap() && (!check || agent.files.is_empty());
    show(workspace, &result, check, |agent| if is_in_step(agent) { "in step" } else { "out of step" });
    success_if(result.agents.iter().all(is_in_step))
}

pub fn disconnect(workspace: &Workspace, agents: Vec<AgentId>) -> Outcome {
    let result =
        workspace.engine.disconnect_agents(DisconnectParams { session: None, agents: named(agents) })?;
    show(workspace, &result, false, |agent| match agent.has_fixable_gap() {
        true => "not wholly disconnected; mend this, and run `skillcar disconnect` again",
        false => "disconnected",
    });
    success_if(!result.agents.iter().any(AgentSync::has_fixable_gap))
}

/// A hook always succeeds, so that it never keeps an agent from starting.
pub fn hook(Hook { event, agent, connection }: Hook, console: &Console) -> Outcome {
    let input: Value = serde_json::from_reader(io::stdin().lock()).unwrap_or_default();
    let cwd = disk::real_path(Path::new(".")).unwrap_or_default();
    let catalog = LazyCell::new(|| Engine::catalog_of_connection(&connection, agent, &cwd));
    let is_off = |name: &str| catalog.as_ref().is_some_and(|catalog| guard::is_off(catalog, agent, name));
    console.json(&match event {
        HookEvent::Start => hook::at_start(agent, &connection, Engine::sync_connection(&connection, &cwd)),
        HookEvent::Prompt => hook::at_prompt(agent, &connection, &input, is_off),
        HookEvent::Tool => hook::at_tool(agent, &input, is_off),
        HookEvent::Command => hook::at_command(&input, is_off),
    });
    Ok(ExitCode::SUCCESS)
}

fn named(agents: Vec<AgentId>) -> Option<Vec<AgentId>> {
    (!agents.is_empty()).then_some(agents)
}

fn show(
    workspace: &Workspace,
    result: &AgentsSynced,
    is_dry_run: bool,
    status: impl Fn(&AgentSync) -> &'static str,
) {
    let console = workspace.console;
    console.show(result, || {
        if result.agents.is_empty() {
            console.line(
                "No agent is connected in this workspace. `skillcar connect` connects those that you have.",
            );
        }
        for agent in &result.agents {
            console.line(format!("{}: {}", agent.id, status(agent)));
            let verb = if is_dry_run { "would change" } else { "changed" };
            let files = agent.files.iter().map(|file| format!("{verb} {}", short_path(workspace, file)));
            show_some(console, files, "file");
            show_gaps(console, &agent.gaps);
            for note in agent.notes.iter().flatten() {
                console.line(format!("  note: {note}"));
            }
            if let Some(reload) = agent.reload.as_ref().filter(|_| !is_dry_run) {
                console.line(format!("  In a running session, type {reload}"));
            }
        }
    });
}

/// Gaps with one cause share a line.
pub fn show_gaps(console: &Console, gaps: &[Gap]) {
    let lines = gaps.chunk_by(|a, b| a.detail == b.detail).map(|gaps| {
        let references: Vec<_> = gaps.iter().filter_map(|gap| gap.reference.clone()).collect();
        let about = if references.is_empty() { String::new() } else { format!("{}: ", some_of(&references)) };
        format!("{}: {about}{}", if gaps[0].fixable { "to fix" } else { "gap" }, gaps[0].detail)
    });
    show_some(console, lines.collect::<Vec<_>>().into_iter(), "gap");
}

pub fn show_still_in(console: &Console, still_in: &[StillIn]) {
    for StillIn { agent, references, detail } in still_in {
        console.line(format!("{agent} still has {}: {detail}", some_of(references)));
    }
}

fn some_of(references: &[String]) -> String {
    match references.split_at_checked(MAX_REFERENCES) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => references.join(", "),
    }
}

fn show_some(console: &Console, lines: impl ExactSizeIterator<Item = String>, noun: &str) {
    let left_out = lines.len().saturating_sub(MAX_LINES);
    lines.take(MAX_LINES).for_each(|line| console.line(format!("  {line}")));
    if left_out > 0 {
        console.line(format!("  and {}; --json lists all", count(left_out, &format!("more {noun}"))));
    }
}

fn short_path(workspace: &Workspace, file: &str) -> String {
    let path = Path::new(file);
    match (path.strip_prefix(&workspace.origin), path.strip_prefix(&workspace.engine.dirs().home)) {
        (Ok(relative), _) => relative.display().to_string(),
        (_, Ok(relative)) => Path::new("~").join(relative).display().to_string(),
        _ => file.to_owned(),
    }
}

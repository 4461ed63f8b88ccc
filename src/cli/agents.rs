//! `skillcar agents`.

use std::process::ExitCode;

use super::connect;
use super::failure::Outcome;
use super::table;
use super::workspace::Workspace;
use crate::protocol::{AgentInfo, SessionParams};

pub fn list(workspace: &Workspace) -> Outcome {
    let console = workspace.console;
    let list = workspace.engine.list_agents(SessionParams::default())?;
    let catalog = workspace.catalog()?;
    console.show(&list, || {
        table::print(console, ["AGENT", "NAME", "STATE", "SKILLS", "TOKENS"], list.agents.iter().map(row));
        for agent in &list.agents {
            if let Some(gaps @ [_, ..]) = agent.gaps.as_deref() {
                console.line(format!("{}:", agent.id));
                connect::show_gaps(console, gaps);
            }
        }
        for problem in catalog.inputs.agents.problems() {
            console.note(format!("error: {}: {}", problem.location(), problem.message));
        }
        if let Some(agent) = list.agents.iter().find(|agent| agent.present) {
            console.note(format!("`skillcar list --agent {}` shows each skill and what it costs.", agent.id));
        }
    });
    Ok(ExitCode::SUCCESS)
}

fn row(agent: &AgentInfo) -> [String; 5] {
    let state = match (agent.connected, agent.present) {
        (true, _) if agent.outdated_files.iter().flatten().next().is_some() => "out of step",
        (true, _) if agent.gaps.iter().flatten().any(|gap| gap.fixable) => "out of step",
        (true, _) => "connected",
        (false, true) => "present",
        (false, false) => "absent",
    };
    let figure = |number: usize| if agent.present { number.to_string() } else { String::new() };
    [agent.id.to_string(), agent.name.clone(), state.into(), figure(agent.skills), figure(agent.tokens)]
}

//! `skillcar pick`: a checklist of skills in the terminal.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use inquire::{Confirm, InquireError, MultiSelect};

use super::args::ScopeFlags;
use super::console::count;
use super::failure::{Failure, Outcome, success_if};
use super::workspace::Workspace;
use super::{switches, table};
use crate::disk::WORKSPACE_SETTINGS;
use crate::model::skill::Skill;
use crate::protocol::{SetSwitchesParams, SwitchRequest, SwitchState};
use crate::text::plain;

const PAGE_ROWS: usize = 15;
const KEYS: &str = "type to filter, space to switch, → only these, ← none, enter to save, esc to leave";

pub fn run(workspace: &Workspace, flags: ScopeFlags) -> Outcome {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        let message = "pick needs a terminal; in a script, use `skillcar enable` and `skillcar disable`";
        return Err(Failure::Refused(message.into()));
    }
    let catalog = workspace.catalog()?;
    let skills: Vec<_> =
        crate::switches::switchable(&catalog).into_iter().map(|skill| skill.to_skill()).collect();
    if skills.is_empty() {
        return Err(Failure::Refused("there are no skills here to pick from".into()));
    }
    let requests = answered(ask(&skills))?.unwrap_or_default();
    let params = switches::params(requests, flags);
    if params.skills.is_empty() || !may_write(workspace, &params, flags)? {
        workspace.console.note("Nothing changed.");
        return Ok(ExitCode::SUCCESS);
    }
    let set = workspace.engine.set_switches(params)?;
    switches::report(workspace, &set, flags);
    success_if(set.skills.iter().all(|skill| skill.detail.is_none()))
}

/// A request for each skill whose box the user changed.
fn ask(skills: &[Skill]) -> Result<Vec<SwitchRequest>, InquireError> {
    let label = |skill: &Skill| {
        format!("{}  {}", plain::one_line(&skill.reference), table::summary(&skill.description))
    };
    let on: Vec<_> = (0..skills.len()).filter(|&index| skills[index].enabled).collect();
    let checked = MultiSelect::new("Skills that are on:", skills.iter().map(label).collect())
        .with_default(&on)
        .with_page_size(PAGE_ROWS)
        .with_help_message(KEYS)
        .with_formatter(&|checked| count(checked.len(), "skill"))
        .raw_prompt()?;
    let checked: HashSet<_> = checked.iter().map(|option| option.index).collect();
    let changed = skills.iter().enumerate().filter(|(index, skill)| checked.contains(index) != skill.enabled);
    let request = |(_, skill): (usize, &Skill)| SwitchRequest {
        skill: skill.reference.clone(),
        state: if skill.enabled { SwitchState::Off } else { SwitchState::On },
    };
    Ok(changed.map(request).collect())
}

/// The repository's file changes only with `--shared`, or after a question.
fn may_write(workspace: &Workspace, params: &SetSwitchesParams, flags: ScopeFlags) -> Result<bool, Failure> {
    let planned =
        workspace.engine.set_switches(SetSwitchesParams { dry_run: Some(true), ..params.clone() })?;
    let shared_file = workspace.origin.join(WORKSPACE_SETTINGS);
    if flags.shared || planned.files.iter().all(|file| shared_file != *file) {
        return Ok(true);
    }
    let question = format!("This changes {WORKSPACE_SETTINGS}, which the repository shares. Go on?");
    Ok(answered(Confirm::new(&question).with_default(false).prompt())? == Some(true))
}

/// `None` if the user left the prompt.
fn answered<T>(answer: Result<T, InquireError>) -> Result<Option<T>, Failure> {
    match answer {
        Ok(answer) => Ok(Some(answer)),
        Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => Ok(None),
        Err(error) => Err(Failure::Refused(format!("the terminal cannot be used: {error}"))),
    }
}

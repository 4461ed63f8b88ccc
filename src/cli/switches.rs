//! `enable`, `disable` and `reset`.

use super::args::{Names, ScopeFlags};
use super::connect;
use super::console::on_off;
use super::failure::{Failure, Outcome, success_if};
use super::workspace::{Extent, Workspace};
use crate::model::entries::Entry;
use crate::protocol::{SetSwitchesParams, SwitchRequest, SwitchScope, SwitchState, SwitchesSet};

impl ScopeFlags {
    pub fn scope(self) -> SwitchScope {
        match self {
            Self { user: true, .. } => SwitchScope::User,
            Self { shared: true, .. } => SwitchScope::Workspace,
            Self { .. } => SwitchScope::Personal,
        }
    }

    pub fn extent(self) -> Extent {
        if self.user { Extent::Everywhere } else { Extent::Here }
    }
}

pub fn run(workspace: &Workspace, Names { names, scope }: Names, state: SwitchState) -> Outcome {
    let skills = names.into_iter().map(|skill| SwitchRequest { skill, state }).collect();
    let set = workspace.engine.set_switches(params(skills, scope))?;
    report(workspace, &set, scope);
    // A reset asks only for the entries to go.
    success_if(state == SwitchState::Default || set.skills.iter().all(|skill| skill.detail.is_none()))
}

/// `disable --model`. A pattern passes over the skills that are off, since `userOnly` would turn them on.
pub fn hide_from_model(workspace: &Workspace, Names { names, scope }: Names) -> Outcome {
    let catalog = workspace.catalog()?;
    let mut skills = Vec::new();
    for typed in names {
        let pattern = Entry::new(&typed);
        let matches =
            catalog.sorted_skills(|it| pattern.is_pattern() && pattern.matches(it.own_name().inputs.key));
        if matches.is_empty() {
            skills.push(typed);
        }
        skills
            .extend(matches.iter().filter(|skill| skill.status().is_listed()).map(|skill| skill.reference()));
    }
    if skills.is_empty() {
        return Err(Failure::Refused("every skill that matches is off, so the model does not see it".into()));
    }
    run(workspace, Names { names: skills, scope }, SwitchState::UserOnly)
}

pub fn params(skills: Vec<SwitchRequest>, flags: ScopeFlags) -> SetSwitchesParams {
    SetSwitchesParams { session: None, skills, scope: Some(flags.scope()), dry_run: None }
}

/// Says how each skill now stands, which files changed, and why a skill is not as asked.
pub fn report(workspace: &Workspace, set: &SwitchesSet, flags: ScopeFlags) {
    let console = workspace.console;
    console.show(set, || {
        for skill in &set.skills {
            let limit = if skill.enabled && !skill.model_invocable { ", for the user only" } else { "" };
            console.line(format!("{} is {}{limit}.", skill.reference, on_off(skill.enabled)));
        }
        workspace.report_files(&set.files, flags.extent());
        connect::show_still_in(console, set.still_in.as_deref().unwrap_or_default());
    });
    for skill in &set.skills {
        if let Some(detail) = &skill.detail {
            console.note(format!("{}: {detail}", skill.reference));
        }
    }
}

//! `skillcar profile`.

use std::process::ExitCode;

use super::args::ProfileCommand;
use super::failure::{Outcome, success_if};
use super::table;
use super::workspace::{Extent, Workspace};
use crate::model::name;
use crate::protocol::{Change, ProfileParams, SessionParams, UseProfileParams};

pub fn run(workspace: &Workspace, command: ProfileCommand) -> Outcome {
    let (engine, console) = (&workspace.engine, workspace.console);
    let saved = |change: Change, extent| {
        console.show(&change, || workspace.report(&change, extent));
        Ok(ExitCode::SUCCESS)
    };
    match command {
        ProfileCommand::List => list(workspace),
        ProfileCommand::Use { name } => choose(workspace, Some(name)),
        ProfileCommand::Off => choose(workspace, None),
        ProfileCommand::Save { name, scope } => {
            let params = ProfileParams { session: None, profile: name, scope: Some(scope.scope()) };
            saved(engine.save_profile(params)?, scope.extent())
        }
        ProfileCommand::Remove { name, scope } => {
            let params = ProfileParams { session: None, profile: name, scope: Some(scope.scope()) };
            saved(engine.remove_profile(params)?, scope.extent())
        }
    }
}

fn list(workspace: &Workspace) -> Outcome {
    let (list, console) =
        (workspace.engine.list_profiles(SessionParams { session: None })?, workspace.console);
    console.show(&list, || {
        let rows = list.profiles.iter().map(|profile| {
            let active = if list.active.as_ref() == Some(&profile.name) { "yes" } else { "no" };
            let [skills, tokens] = [profile.skills, profile.tokens].map(|number| number.to_string());
            [profile.name.clone(), active.into(), profile.scope.to_string(), skills, tokens]
        });
        table::print(console, ["PROFILE", "ACTIVE", "SCOPE", "SKILLS", "TOKENS"], rows);
        if list.profiles.is_empty() {
            console.note("No profiles. `skillcar profile save NAME` records the skills that are on now.");
        }
    });
    let unknown = list.active.filter(|active| list.profiles.iter().all(|profile| profile.name != *active));
    if let Some(name) = &unknown {
        console.note(format!("error: the active profile \"{name}\" is not defined, so every skill is off"));
    }
    success_if(workspace.has_readable_state()? && unknown.is_none())
}

fn choose(workspace: &Workspace, profile: Option<String>) -> Outcome {
    let console = workspace.console;
    let used = workspace.engine.use_profile(UseProfileParams { session: None, profile: profile.clone() })?;
    console.show(&used, || {
        console.line(match &used.active {
            Some(active) => format!("The profile {active} is active."),
            None => "No profile is active.".into(),
        });
        workspace.report(&used.change, Extent::Here);
    });
    let is_as_asked = used.active.as_deref().map(name::key) == profile.as_deref().map(name::key);
    if !is_as_asked {
        console.note("SKILLCAR_PROFILE comes before your choice; unset it");
    }
    success_if(is_as_asked)
}

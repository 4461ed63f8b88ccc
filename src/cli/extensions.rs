//! `skillcar extension …`.

use std::process::ExitCode;

use super::args::{Activate, ExtensionCommand, SkillStates};
use super::console::{Console, on_off};
use super::failure::{Outcome, success_if};
use super::table;
use super::workspace::{Extent, Workspace};
use crate::model::extension::{Activation, Extension, SkillState};
use crate::model::skill;
use crate::protocol::{
    ActivationChoice, ActivationScope, AddExtensionParams, ExtensionChanged, ExtensionParams,
    ExtensionStateUpdate, SessionParams, SetActivationParams, SetStateParams, SetStateResult,
    SkillStateUpdate, UpdateExtensionParams,
};

pub fn run(workspace: &Workspace, command: ExtensionCommand) -> Outcome {
    let Workspace { engine, console, .. } = workspace;
    match command {
        ExtensionCommand::List => list(workspace),
        ExtensionCommand::Add { path } => {
            let params = AddExtensionParams { session: None, path: workspace.path_param(&path)? };
            let added = engine.add_extension(params)?;
            show(workspace, &added, Extent::Everywhere);
            explain_if_inactive(console, &added.extension);
            Ok(ExitCode::SUCCESS)
        }
        ExtensionCommand::Update { extension, path } => {
            let path = path.map(|path| workspace.path_param(&path)).transpose()?;
            let params = UpdateExtensionParams { session: None, extension, path };
            show(workspace, &engine.update_extension(params)?, Extent::Everywhere);
            Ok(ExitCode::SUCCESS)
        }
        ExtensionCommand::Remove { extension } => {
            let removed = engine.remove_extension(ExtensionParams { session: None, extension })?;
            console.show(&removed, || {
                for origin in &removed.workspaces {
                    console.line(format!("Dropped its overrides in {origin}"));
                }
                workspace.report(&removed.change, Extent::Everywhere);
            });
            Ok(ExitCode::SUCCESS)
        }
        ExtensionCommand::Enable(target) => activate(workspace, target, ActivationChoice::Enabled),
        ExtensionCommand::Disable(target) => activate(workspace, target, ActivationChoice::Disabled),
        ExtensionCommand::Inherit { extension } => {
            activate(workspace, Activate { extension, default: false }, ActivationChoice::Inherit)
        }
        ExtensionCommand::State(SkillStates { extension, clear: true, .. }) => {
            let change = engine.clear_extension_state(ExtensionParams { session: None, extension })?;
            console.show(&change, || workspace.report(&change, Extent::Here));
            Ok(ExitCode::SUCCESS)
        }
        ExtensionCommand::State(SkillStates { extension, on, off, .. })
            if on.is_empty() && off.is_empty() =>
        {
            let state = engine.extension_state(ExtensionParams { session: None, extension })?;
            console.show(&state, || {
                print_states(console, &state.skills);
                if state.skills.is_empty() {
                    console.note(format!("{} gives no skills; `skillcar check` may say why.", state.name));
                }
            });
            Ok(ExitCode::SUCCESS)
        }
        ExtensionCommand::State(states) => set_states(workspace, states),
    }
}

fn list(workspace: &Workspace) -> Outcome {
    let console = workspace.console;
    let list = workspace.engine.list_extensions(SessionParams::default())?;
    console.show(&list, || print(console, &list.extensions));
    let is_readable = workspace.has_readable_state()?;
    if is_readable && list.extensions.is_empty() && !console.wants_json() {
        console.note("There are no extensions; add one with `skillcar extension add PATH`.");
    }
    success_if(is_readable)
}

fn activate(workspace: &Workspace, target: Activate, state: ActivationChoice) -> Outcome {
    let Activate { extension, default } = target;
    let scope = default.then_some(ActivationScope::Default);
    let changed =
        workspace.engine.set_activation(SetActivationParams { session: None, extension, state, scope })?;
    show(workspace, &changed, if default { Extent::Everywhere } else { Extent::Here });

    let Extension { name, active, workspace_activation, .. } = &changed.extension;
    let is_as_asked = state == ActivationChoice::Inherit || *active == (state == ActivationChoice::Enabled);
    if let Some(own) = workspace_activation.filter(|_| default && !is_as_asked) {
        let cure = format!("run `skillcar extension inherit {name}`");
        workspace.console.note(format!("{name} stays {own} here by this workspace's own choice; {cure}"));
    }
    // A default is as asked once it is stored, whatever one workspace has chosen.
    success_if(default || is_as_asked)
}

fn set_states(workspace: &Workspace, SkillStates { extension, on, off, .. }: SkillStates) -> Outcome {
    let Workspace { engine, console, .. } = workspace;
    let updates =
        |names: Vec<String>, state| names.into_iter().map(move |name| SkillStateUpdate { name, state });
    let skills = updates(on, Activation::Enabled).chain(updates(off, Activation::Disabled)).collect();
    let params = SetStateParams {
        session: None,
        extension: extension.clone(),
        update: ExtensionStateUpdate { skills, ..ExtensionStateUpdate::default() },
        if_artifact_generation: None,
        wait: Some(true),
    };
    let SetStateResult::Finished(finished) = engine.set_extension_state(params)? else {
        unreachable!("an operation that is waited for has finished");
    };
    let states = finished.operation.result.as_ref().map_or(&[][..], |result| &result.resource_states.skills);
    console.show(&finished, || {
        print_states(console, states);
        workspace.report(&finished.change, Extent::Here);
    });

    let mut obstacles = finished.operation.warnings.clone().unwrap_or_default();
    for state in states.iter().filter(|state| state.workspace_enabled != Some(state.effective_enabled)) {
        let catalog = workspace.catalog()?;
        let label = catalog.extension(&extension)?.0.label.as_deref();
        obstacles.push(workspace.describe(&skill::reference(label, &state.name))?);
    }
    obstacles.iter().for_each(|obstacle| console.note(obstacle));
    success_if(obstacles.is_empty())
}

pub fn explain_if_inactive(console: &Console, Extension { name, active, .. }: &Extension) {
    if !active {
        console.note(format!("{name} is inactive here; run `skillcar extension enable {name}` to use it."));
    }
}

fn show(workspace: &Workspace, changed: &ExtensionChanged, extent: Extent) {
    workspace.console.show(changed, || {
        print(workspace.console, std::slice::from_ref(&changed.extension));
        workspace.report(&changed.change, extent);
    });
}

fn print(console: &Console, extensions: &[Extension]) {
    let rows = extensions.iter().map(|extension| {
        [
            extension.name.clone(),
            extension.version.clone().unwrap_or_default(),
            if extension.active { "yes" } else { "no" }.to_owned(),
            extension.default_activation.to_string(),
            extension.workspace_activation.map(|own| own.to_string()).unwrap_or_default(),
            extension.state.to_string(),
            extension.installed_by.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join(","),
            extension.path.clone(),
        ]
    });
    table::print(
        console,
        ["EXTENSION", "VERSION", "ACTIVE", "DEFAULT", "HERE", "STATE", "AGENTS", "PATH"],
        rows,
    );
    for Extension { name, detail, .. } in extensions {
        if let Some(detail) = detail {
            console.note(format!("{name}: {detail}"));
        }
    }
}

fn print_states(console: &Console, states: &[SkillState]) {
    let rows = states.iter().map(|state| {
        [
            state.name.clone(),
            on_off(state.default_enabled).to_owned(),
            state.workspace_enabled.map(on_off).unwrap_or_default().to_owned(),
            state.disabled_reason.map_or_else(|| "on".into(), |reason| format!("off:{reason}")),
        ]
    });
    table::print(console, ["SKILL", "DEFAULT", "HERE", "STATE"], rows);
}

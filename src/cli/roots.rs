//! `skillcar root …`.

use std::process::ExitCode;

use super::args::{RootCommand, RootFields};
use super::console::{Console, on_off};
use super::failure::{Outcome, success_if};
use super::table;
use super::workspace::{Extent, Workspace};
use crate::advice;
use crate::model::error::Result;
use crate::model::root::Root;
use crate::model::skill::Caller;
use crate::protocol::{
    AddRootParams, MoveRootParams, RootParams, SessionParams, SetAdditionalRootsParams, UpdateRootParams,
};

pub fn run(workspace: &Workspace, command: RootCommand) -> Outcome {
    let Workspace { engine, console, .. } = workspace;
    match command {
        RootCommand::List => list(workspace),
        RootCommand::Add { path, fields: RootFields { access, alias, alias_id } } => {
            let path = workspace.path_param(&path)?;
            let added = engine.add_root(AddRootParams { session: None, path, access, alias, alias_id })?;
            console.show(&added, || {
                print(console, std::slice::from_ref(&added.root));
                workspace.report(&added.change, Extent::Here);
            });
            explain_if_silent(workspace, &added.root)?;
            Ok(ExitCode::SUCCESS)
        }
        RootCommand::Set { root, skills, fields: RootFields { access, alias, alias_id } } => {
            let params =
                UpdateRootParams { session: None, root, access, alias, alias_id, skills_enabled: skills };
            let updated = engine.update_root(params)?;
            console.show(&updated, || {
                print(console, std::slice::from_ref(&updated.root));
                let files = updated.files.as_deref().unwrap_or(updated.change.file.as_slice());
                workspace.report_files(files, Extent::Here);
            });
            if skills != Some(false) {
                explain_if_silent(workspace, &updated.root)?;
            }
            success_if(skills != Some(true) || updated.root.skill_count.is_some())
        }
        RootCommand::Move { root, before } => {
            let moved = engine.move_root(MoveRootParams { session: None, root, before })?;
            console.show(&moved, || {
                print(console, &moved.roots);
                workspace.report(&moved.change, Extent::Here);
            });
            Ok(ExitCode::SUCCESS)
        }
        RootCommand::Remove { root } => {
            let change = engine.remove_root(RootParams { session: None, root })?;
            console.show(&change, || workspace.report(&change, Extent::Here));
            Ok(ExitCode::SUCCESS)
        }
        RootCommand::All { enabled } => {
            let set = engine.set_additional_roots(SetAdditionalRootsParams { session: None, enabled })?;
            console.show(&set, || {
                console.line(format!("Roots are {}.", on_off(set.additional_roots)));
                workspace.report(&set.change, Extent::Everywhere);
            });
            if enabled {
                mention_global_switch(workspace)?;
            }
            success_if(set.additional_roots == enabled)
        }
    }
}

fn list(workspace: &Workspace) -> Outcome {
    let Workspace { engine, console, origin } = workspace;
    let list = engine.list_roots(SessionParams::default())?;
    console.show(&list, || print(console, &list.roots));
    let is_readable = workspace.has_readable_state()?;
    if is_readable && list.roots.is_empty() && !console.wants_json() {
        console.note(format!("{} has no roots; add one with `skillcar root add PATH`.", origin.display()));
    }
    mention_global_switch(workspace)?;
    success_if(is_readable)
}

fn print(console: &Console, roots: &[Root]) {
    // A malformed row may have no aliasId, and its id is then the only way to remove it.
    let name = |root: &Root| root.alias_id.clone().unwrap_or_else(|| root.id.clone());
    let rows = roots.iter().map(|root| {
        [
            name(root),
            root.skills_enabled.map(on_off).unwrap_or_default().to_owned(),
            root.skill_count.map(|count| count.to_string()).unwrap_or_default(),
            root.access.map(|access| access.to_string()).unwrap_or_default(),
            root.state.to_string(),
            root.alias.clone().unwrap_or_default(),
            root.path.clone().unwrap_or_default(),
        ]
    });
    table::print(console, ["ROOT", "SWITCH", "SKILLS", "ACCESS", "STATE", "ALIAS", "PATH"], rows);
    for root in roots {
        if let Some(detail) = &root.detail {
            console.note(format!("{}: {detail}", name(root)));
        }
    }
}

/// Says why a root that was just asked for gives no skills.
pub fn explain_if_silent(workspace: &Workspace, root: &Root) -> Result<()> {
    if root.skill_count.is_none() {
        let catalog = workspace.catalog()?;
        let cause =
            advice::describe(&catalog, catalog.find_reference(root.alias_id.as_deref(), ""), Caller::User);
        workspace.console.note(format!("It gives no skills: {cause}"));
    }
    Ok(())
}

fn mention_global_switch(workspace: &Workspace) -> Result<()> {
    if let Some(layer) = workspace.catalog()?.inputs.settings.roots_switched_off_by() {
        workspace
            .console
            .note(format!("All roots are off, by skills.additionalRoots in {}", layer.path.display()));
    }
    Ok(())
}

//! `skillcar workspace`: the workspaces that have choices in the state file.

use std::path::Path;
use std::process::ExitCode;

use serde_json::json;

use super::args::WorkspaceCommand;
use super::failure::{Failure, Outcome};
use super::table;
use super::workspace::{Extent, Workspace};
use crate::disk;

pub fn run(workspace: &Workspace, command: WorkspaceCommand) -> Outcome {
    let (engine, console) = (&workspace.engine, workspace.console);
    match command {
        WorkspaceCommand::List => list(workspace)?,
        WorkspaceCommand::Forget { path } => {
            let key = stored_key(workspace, &path)?;
            let change = engine.forget_workspace(&key)?;
            console.show(&change, || match &change.file {
                Some(file) => console.line(format!("Removed the choices of {key} from {file}")),
                None => console.line(format!("{key} has no choices of its own.")),
            });
        }
        WorkspaceCommand::Adopt { old } => {
            let key = stored_key(workspace, &old)?;
            let paths: Vec<_> = engine.stored_workspaces()?.into_iter().map(|it| it.path).collect();
            if paths.contains(&key) && paths.iter().any(|path| workspace.origin == *path) {
                let here = workspace.origin.display();
                let message =
                    format!("{here} has choices of its own; drop them with `skillcar workspace forget`");
                return Err(Failure::Refused(message));
            }
            let change = engine.adopt_workspace(&key)?;
            console.show(&change, || workspace.report(&change, Extent::Here));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(workspace: &Workspace) -> Result<(), Failure> {
    let (stored, console) = (workspace.engine.stored_workspaces()?, workspace.console);
    console.show(&json!({"workspaces": stored}), || {
        let rows = stored.iter().map(|it| {
            let [roots, extensions, entries] = [it.roots, it.extensions, it.entries].map(|it| it.to_string());
            let state = if it.gone { "gone" } else { "present" };
            [
                state.into(),
                roots,
                extensions,
                entries,
                it.profile.clone().unwrap_or_default(),
                it.path.clone(),
            ]
        });
        table::print(console, ["STATE", "ROOTS", "EXTENSIONS", "ENTRIES", "PROFILE", "PATH"], rows);
        if stored.is_empty() {
            console.note("No workspace has stored choices.");
        }
    });
    Ok(())
}

/// The path as it is stored. That is the real path, though the folder may be gone or have become a link.
fn stored_key(workspace: &Workspace, typed: &Path) -> Result<String, Failure> {
    let mut steps = disk::symlink_chain(&workspace.absolute(typed)?);
    let stored = workspace.engine.stored_workspaces()?;
    let end = steps.pop().unwrap_or_default();
    let link = steps.pop().filter(|link| stored.iter().any(|it| *link == *it.path));
    Ok(link.unwrap_or(end).display().to_string())
}

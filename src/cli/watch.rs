//! `skillcar watch`.

use std::process::ExitCode;
use std::sync::mpsc;

use super::console::{Console, count};
use super::failure::Outcome;
use super::workspace::Workspace;
use crate::catalog::Catalog;
use crate::model::skill;
use crate::protocol::{CatalogChanged, Empty};

/// Runs until it is interrupted, or until a change finds the output closed.
pub fn run(workspace: &Workspace) -> Outcome {
    let Workspace { engine, console, origin } = workspace;
    let (sender, changes) = mpsc::channel();
    engine.on_change(move |change| drop(sender.send(change.clone())));
    engine.follow_changes();

    // The status is not given before the watches are in place.
    let polling = engine.status(Empty {})?.watch.detail.map(|cause| format!(", by polling: {cause}"));
    let mut before = workspace.catalog()?;
    let skills = count(before.skills().count(), "skill");
    console.note(format!("Watching {skills} for {}{}", origin.display(), polling.unwrap_or_default()));

    for change in changes {
        let now = workspace.catalog()?;
        console.show(&change, || print(console, &change, [&now, &before]));
        if !console.flush() {
            break;
        }
        before = now;
    }
    Ok(ExitCode::SUCCESS)
}

/// A skill that went with its root is known only to the earlier of the `catalogs`.
fn print(console: &Console, change: &CatalogChanged, catalogs: [&Catalog; 2]) {
    let causes: Vec<_> = change.causes.iter().map(ToString::to_string).collect();
    console.line(format!("generation {} ({})", change.generation, causes.join(", ")));
    for (word, ids) in
        [("added  ", &change.added), ("removed", &change.removed), ("updated", &change.updated)]
    {
        for id in ids {
            let reference = match catalogs.iter().find_map(|catalog| catalog.split_id(id)) {
                Some((namespace, name)) => skill::reference(namespace.label.as_deref(), name),
                None => skill::reference(None, id.trim_start_matches('/')),
            };
            console.line(format!("  {word} {reference}"));
        }
    }
    if change.truncated.is_some() {
        console.line("  and more");
    }
}

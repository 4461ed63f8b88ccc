//! `skillcar add`: what each folder became, and what was left out.

use super::args::Add;
use super::console::{Console, count};
use super::failure::{Failure, Outcome, success_if};
use super::table;
use super::workspace::{Extent, Workspace};
use crate::catalog::Catalog;
use crate::model::error::Result;
use crate::protocol::{AddSourceParams, LeftOut, SourceAdded};

/// More rows than this would bury what was added.
const MAX_CAUSES: usize = 12;
const MAX_PATHS_PER_CAUSE: usize = 3;

/// A path that is refused does not stop the others.
pub fn run(workspace: &Workspace, Add { paths, everywhere }: Add) -> Outcome {
    let Workspace { engine, console, .. } = workspace;
    let (mut all, mut refusals) = (None::<SourceAdded>, Vec::new());
    for path in &paths {
        let path = workspace.path_param(path)?;
        match engine.add_source(AddSourceParams { session: None, path, everywhere: Some(everywhere) }) {
            Ok(added) => all = Some(joined(all, added)),
            Err(error) => refusals.push(error),
        }
    }
    // With nothing added, the last refusal is the command's result.
    let failure = refusals.pop_if(|_| all.is_none());
    if let Some(added) = &all {
        let catalog = workspace.catalog()?;
        console.show(added, || print(workspace, &catalog, added, everywhere));
        explain_silent_sources(workspace, added, everywhere)?;
    }
    refusals.iter().for_each(|error| console.note(format!("error: {error}")));
    failure.map_or_else(|| success_if(refusals.is_empty()), |error| Err(Failure::Engine(error)))
}

fn joined(earlier: Option<SourceAdded>, later: SourceAdded) -> SourceAdded {
    let Some(mut all) = earlier else { return later };
    all.roots.extend(later.roots);
    all.extensions.extend(later.extensions);
    all.left_out.extend(later.left_out);
    all.change.generation = later.change.generation;
    all.change.changed |= later.change.changed;
    all.change.file = later.change.file.or(all.change.file);
    all
}

fn print(workspace: &Workspace, catalog: &Catalog, added: &SourceAdded, everywhere: bool) {
    let count_of = |id| catalog.extension(id).ok().map(|(namespace, _)| catalog.skills_in(namespace).count());
    let roots =
        added.roots.iter().map(|it| (it.alias_id.as_deref(), "root", it.skill_count, it.path.as_deref()));
    let extensions = (added.extensions.iter())
        .map(|it| (Some(it.name.as_str()), "extension", count_of(&it.id), Some(it.path.as_str())));
    let sources: Vec<_> = roots.chain(extensions).collect();
    let rows = sources.iter().map(|(name, kind, skills, path)| {
        [
            format!("/{}:…", name.unwrap_or_default()),
            (*kind).to_owned(),
            skills.map(|skills| skills.to_string()).unwrap_or_default(),
            path.unwrap_or_default().to_owned(),
        ]
    });
    table::print(workspace.console, ["REFERENCES", "KIND", "SKILLS", "PATH"], rows);
    print_left_out(workspace.console, &added.left_out);

    let skills = count(sources.iter().filter_map(|(_, _, skills, _)| *skills).sum(), "skill");
    workspace.console.line(format!("{skills} in all."));
    let is_everywhere = everywhere && !added.extensions.is_empty();
    workspace.report(&added.change, if is_everywhere { Extent::Everywhere } else { Extent::Here });
}

fn print_left_out(console: &Console, left_out: &[LeftOut]) {
    if left_out.is_empty() {
        return;
    }
    console.line("");
    console.line("Left out:");
    let mut by_cause: Vec<(&str, Vec<&str>)> = Vec::new();
    for LeftOut { path, detail } in left_out {
        match by_cause.iter_mut().take(MAX_CAUSES).find(|(cause, _)| cause == detail) {
            Some((_, paths)) => paths.push(path),
            None => by_cause.push((detail, vec![path])),
        }
    }
    let mut shown = 0;
    for (cause, paths) in by_cause.iter().take(MAX_CAUSES) {
        paths.iter().take(MAX_PATHS_PER_CAUSE).for_each(|path| console.line(format!("  {path}")));
        if paths.len() > MAX_PATHS_PER_CAUSE {
            console.line(format!("  and {} more", paths.len() - MAX_PATHS_PER_CAUSE));
        }
        console.line(format!("    {cause}"));
        shown += paths.len();
    }
    if left_out.len() > shown {
        console.line(format!("  and {} more; --json lists them all", left_out.len() - shown));
    }
    console.line("");
}

/// Says why something that was added does not give its skills where the user may expect them.
fn explain_silent_sources(workspace: &Workspace, added: &SourceAdded, everywhere: bool) -> Result<()> {
    for root in &added.roots {
        super::roots::explain_if_silent(workspace, root)?;
        if everywhere {
            let name = root.alias_id.as_deref().unwrap_or_default();
            workspace.console.note(format!("{name} is a root, so it is added to this workspace alone."));
        }
    }
    added.extensions.iter().for_each(|it| super::extensions::explain_if_inactive(workspace.console, it));
    Ok(())
}

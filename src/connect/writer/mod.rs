//! The one writer. It makes an agent's files hold a [`Plan`], and takes back what is no longer in it.

mod config_text;
mod edits;
mod git;
mod ledger;
mod mirror;
mod outcome;
mod outputs;
mod sources;
mod store;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use self::config_text::ConfigText;
use self::edits::FileEdit;
pub use self::outcome::Outcome;
pub use self::sources::Sources;
pub use self::store::Store;
use super::connection::marker_file;
use super::entries::Entry;
use super::formats::Format;
use super::plan::{Edit, Plan};
use super::record::{AgentRecord, EditedFile};
use crate::disk;
use crate::model::agent::AgentId;

/// Makes `agent`'s files hold `plan`. An empty plan takes everything back.
///
/// What an entry refers to is written before the entry, and removed after it. The error is one that
/// kept the record from being saved.
pub fn apply(
    store: &mut Store,
    sources: &Sources,
    agent: AgentId,
    plan: &Plan,
    may_change_tracked: bool,
) -> Result<Outcome, String> {
    let mut outcome = Outcome::default();
    let is_leaving = plan.edits.is_empty() && plan.outputs.is_empty();
    store.record.agents.entry(agent).or_default().traces.extend(plan.traces.iter().cloned());

    let mut outputs = outputs::Outputs::open(store, agent)?;
    let has_required = outputs.write(store, sources, &plan.outputs, &mut outcome)?;
    let is_edited =
        has_required && edit_files(store, Some(agent), &plan.edits, may_change_tracked, &mut outcome);
    if is_edited || !is_leaving {
        outputs.remove_all_but(store, &plan.outputs, &mut outcome)?;
    }

    let mut traces = store.record.agents[&agent].traces.clone();
    traces.retain(|trace| {
        let is_needed = !is_edited || plan.traces.contains(trace);
        is_needed || !outcome.note(&trace.path, edits::remove_trace(trace, store.is_dry_run))
    });
    // Several traces can lie in one file.
    outcome.files.dedup();
    let has_edits = store.record.files.values().any(|file| file.agent == Some(agent));
    let is_done = is_leaving && !has_edits && outputs.paths().next().is_none() && traces.is_empty();
    if is_done {
        store.record.agents.remove(&agent);
    } else {
        let edited = store.record.files.iter().filter(|(_, file)| file.agent == Some(agent));
        // An agent may run `git status` while its hook is writing, so drafts are ignored too.
        let created = edited.flat_map(|(path, file)| {
            let real = disk::link_target(path);
            [Some(disk::draft_of(&real)), file.written.is_created.then_some(real)]
        });
        let created: Vec<_> = created.flatten().collect();
        let made = outputs.paths().chain(created.iter().map(PathBuf::as_path));
        let ignored = made.filter_map(|path| git::ignore_pattern(path, &store.record.workspace)).collect();
        store.record.agents.insert(agent, AgentRecord { traces, ignored });
    }
    Ok(outcome)
}

/// Brings git's exclusions and the marker up to date, and saves the record. It follows [`apply`].
pub fn finish(store: &mut Store) -> Result<Outcome, String> {
    let mut outcome = Outcome::default();
    let (record, id) = (&store.record, &store.connection.id);
    let patterns: BTreeSet<_> = record.agents.values().flat_map(|agent| &agent.ignored).collect();
    let is_edited_inside =
        |(path, file): (&PathBuf, &EditedFile)| file.agent.is_some() && path.starts_with(&record.workspace);
    let mut plan = Plan::default();
    if let Some(exclude) = git::exclude_file(&record.workspace).filter(|_| !patterns.is_empty()) {
        let heading = format!("# Made by `skillcar connect` ({id}), and removed by `skillcar disconnect`:");
        plan.edit(
            exclude,
            Format::Lines,
            [Entry::items(&[], [&heading].into_iter().chain(patterns.iter().copied()).cloned())],
        );
    }
    if !patterns.is_empty() || record.files.iter().any(is_edited_inside) {
        plan.edit(marker_file(&record.workspace), Format::Lines, [Entry::items(&[], [id.as_str()])]);
    }
    edit_files(store, None, &plan.edits, true, &mut outcome);
    store.remove_empty_folders();
    store.close()?;
    Ok(outcome)
}

/// Makes the edits, and takes back those in `agent`'s other files. Tells whether all succeeded.
fn edit_files(
    store: &mut Store,
    agent: Option<AgentId>,
    edits: &[Edit],
    may_change_tracked: bool,
    outcome: &mut Outcome,
) -> bool {
    let recorded = store.record.files.iter().filter(|(_, file)| file.agent == agent);
    let dropped: Vec<_> = recorded
        .filter(|(path, _)| edits.iter().all(|edit| edit.path != **path))
        .map(|(path, file)| Edit { path: path.clone(), format: file.format, entries: Vec::new() })
        .collect();
    let mut has_succeeded = true;
    for edit in edits.iter().chain(&dropped) {
        if !store.can_reach(&edit.path) {
            continue;
        }
        let changed = FileEdit { edit, agent, may_change_tracked }.apply(store);
        has_succeeded &= outcome.note(&edit.path, changed);
    }
    has_succeeded
}

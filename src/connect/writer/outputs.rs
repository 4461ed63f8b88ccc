//! Brings all that is generated for one agent up to date.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use uuid::Uuid;
use xxhash_rust::xxh3::Xxh3Default;

use super::ledger::{Ledger, Row};
use super::mirror;
use super::outcome::Outcome;
use super::sources::{Listing, Sources, outline};
use super::store::Store;
use crate::connect::plan::{Content, FolderCopy, Output};
use crate::connect::render::Text;
use crate::discovery::in_parallel;
use crate::disk;
use crate::model::agent::AgentId;
use crate::protocol::Gap;

pub struct Outputs {
    file: PathBuf,
    ledger: Ledger,
    /// For each folder in the workspace that was looked at, whether a link leads to it.
    is_linked: HashMap<PathBuf, bool>,
}

impl Outputs {
    pub fn open(store: &Store, agent: AgentId) -> Result<Self, String> {
        let (file, ledger) =
            (Ledger::file(&store.connection, agent), Ledger::read(&store.connection, agent)?);
        Ok(Self { file, ledger, is_linked: HashMap::new() })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.ledger.0.keys().map(Path::new)
    }

    /// Writes those of `outputs` that are out of date, and tells whether all required ones are there.
    pub fn write(
        &mut self,
        store: &mut Store,
        sources: &Sources,
        outputs: &[Output],
        outcome: &mut Outcome,
    ) -> Result<bool, String> {
        let looks: Vec<_> = in_parallel(outputs, |output| self.look_at(output, sources));
        let mut has_required = true;
        let mut due = Vec::new();
        for (output, (is_current, gap)) in outputs.iter().zip(looks) {
            outcome.gaps.extend(gap);
            if is_current {
                continue;
            }
            match self.prepare(store, &output.path, outcome) {
                Ok(()) => due.push(output),
                Err(cause) => has_required &= outcome.note(&output.path, Err(cause)) || !output.is_required,
            }
        }
        if due.is_empty() {
            return Ok(has_required);
        }

        due.iter().for_each(|output| store.expect_folders(&output.path));
        store.save()?;
        store.write_own(&self.file, &self.ledger)?;
        let write =
            |output: &&Output| if store.is_dry_run { Ok(None) } else { write(output, sources).map(Some) };
        for (output, row) in due.iter().zip(in_parallel(&due, write)) {
            self.ledger.0.insert(key(&output.path), row.clone().unwrap_or_default());
            has_required &= outcome.note(&output.path, row.map(|_| true)) || !output.is_required;
        }
        store.write_own(&self.file, &self.ledger)?;
        Ok(has_required)
    }

    /// Removes every recorded output that is not among `kept`.
    pub fn remove_all_but(
        &mut self,
        store: &Store,
        kept: &[Output],
        outcome: &mut Outcome,
    ) -> Result<(), String> {
        let kept: HashSet<_> = kept.iter().map(|output| output.path.as_os_str()).collect();
        let stale: Vec<_> = self
            .paths()
            .filter(|path| !kept.contains(path.as_os_str()) && store.can_reach(path))
            .map(Path::to_owned)
            .collect();
        for path in &stale {
            let is_there = path.symlink_metadata().is_ok();
            let removed = self.prepare(store, path, outcome).and_then(|()| match store.is_dry_run {
                true => Ok(()),
                false => [disk::draft_of(path), path.clone()]
                    .iter()
                    .try_for_each(|it| mirror::remove(it))
                    .map_err(|error| error.to_string()),
            });
            if outcome.note(path, removed.map(|()| is_there)) {
                self.ledger.0.remove(&key(path));
            }
        }
        if stale.is_empty() { Ok(()) } else { store.write_own(&self.file, &self.ledger) }
    }

    /// Whether `output` is as the plan wants it, and the gap if it lacks its source's files.
    fn look_at(&self, output: &Output, sources: &Sources) -> (bool, Option<Gap>) {
        with_listing(output, sources, |listing| {
            let row = self.ledger.0.get(&*output.path.to_string_lossy()).copied().flatten();
            let is_current = row.is_some_and(|row| row.stamp == stamp(output, listing.ok().flatten()));
            let gap = match (&output.content, listing) {
                (Content::Copy(FolderCopy { rewritten, .. }), Err(cause)) => match rewritten.first() {
                    Some((_, Text::Derived(skill, _))) => Some(skill.gap(format!(
                        "Its other files were not copied, because {cause}. The copy tells the model where they are."
                    ))),
                    _ => None,
                },
                _ => None,
            };
            (is_current, gap)
        })
    }

    /// Checks that `path` is skillcar's to change, saves what others wrote there, and marks it as unfinished.
    fn prepare(&mut self, store: &Store, path: &Path, outcome: &mut Outcome) -> Result<(), String> {
        let folder = path.parent().unwrap_or(path);
        let is_linked = || folder.starts_with(&store.record.workspace) && disk::link_target(folder) != folder;
        if *self.is_linked.entry(folder.to_owned()).or_insert_with(is_linked) {
            return Err("its folder is a link, through which other agents or workspaces would see it; make that a real folder".into());
        }
        match self.ledger.0.get(&key(path)) {
            None if path.symlink_metadata().is_ok() => {
                return Err("skillcar did not make it; rename or remove it".into());
            }
            Some(Some(row)) if !store.is_dry_run => {
                let saved = store.rescue_folder.join(Uuid::new_v4().simple().to_string());
                if mirror::rescue(path, row.newest(), &saved).map_err(|error| error.to_string())? {
                    let detail = format!(
                        "{} is generated, but was edited. The edits are now in {}.",
                        path.display(),
                        saved.display()
                    );
                    outcome.gaps.push(Gap::imposed(detail));
                }
            }
            _ => {}
        }
        self.ledger.0.insert(key(path), None);
        Ok(())
    }
}

fn key(path: &Path) -> String {
    path.display().to_string()
}

/// Calls `then` with the files of the output's source, if it has one.
fn with_listing<T>(
    output: &Output,
    sources: &Sources,
    then: impl FnOnce(Result<Option<&Listing>, &str>) -> T,
) -> T {
    match &output.content {
        Content::Copy(FolderCopy { source: Some(source), .. }) => {
            then(sources.list(source).as_ref().as_ref().map(Some).map_err(String::as_str))
        }
        _ => then(Ok(None)),
    }
}

fn write(output: &Output, sources: &Sources) -> Result<Row, String> {
    with_listing(output, sources, |listing| {
        let listing = listing.ok().flatten();
        mirror::write(&output.path, &output.content, listing).map_err(|error| error.to_string())?;
        Ok(Row::new(stamp(output, listing), mirror::newest(&output.path)))
    })
}

/// A hash of what the output is made from, and of the present state of the file that is written last.
fn stamp(output: &Output, listing: Option<&Listing>) -> u64 {
    let mut hasher = Xxh3Default::new();
    (env!("CARGO_PKG_VERSION"), &output.content, listing.map(|it| it.digest)).hash(&mut hasher);
    let outline_of = |path: &Path| path.symlink_metadata().ok().map(|metadata| outline(&metadata));
    match &output.content {
        Content::File(_) => outline_of(&output.path).hash(&mut hasher),
        Content::Copy(copy) => {
            copy.rewritten.first().map(|(last, _)| outline_of(&output.path.join(last))).hash(&mut hasher)
        }
        Content::Link(_) => (output.path.read_link().ok(), output.path.is_dir()).hash(&mut hasher),
    }
    hasher.finish()
}

//! Checks what the catalog says against the disk. Watchers speed things up; only this authorises.

use std::sync::Arc;

use super::refresh::Recheck;
use super::session::{Session, Snapshot};
use super::state::Engine;
use crate::catalog::{Lookup, Namespace, Owner};
use crate::discovery::{OpenedSkill, Rescan, SkillFile, Source};
use crate::disk;
use crate::host::Grant;
use crate::inputs::SourceFinder;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::root::Availability;

const MAX_ATTEMPTS: usize = 4;

/// Why an attempt to load gave no result.
pub(super) enum RetryOrFail {
    /// The catalog was behind the disk, perhaps at a known place.
    Retry(Option<Rescan>),
    Fail(Error),
}

impl From<Error> for RetryOrFail {
    fn from(error: Error) -> Self {
        Self::Fail(error)
    }
}

impl Engine {
    /// Runs `attempt` from the start, on a fresher snapshot each time, until nothing in it is stale.
    pub(super) fn until_fresh<T>(
        &self,
        session: &Session,
        mut attempt: impl FnMut(&Snapshot) -> Result<T, RetryOrFail>,
    ) -> Result<T> {
        for round in 0..MAX_ATTEMPTS {
            let stale = match attempt(&self.refresh(session, Recheck::Config)) {
                Ok(result) => return Ok(result),
                Err(RetryOrFail::Fail(error)) => return Err(error),
                Err(RetryOrFail::Retry(stale)) => stale,
            };
            let snapshot = self.refresh(session, Recheck::All);
            // A second miss suggests that many files changed at once.
            self.rescan(match round {
                0 => Vec::from_iter(stale),
                _ => snapshot.catalog.inputs.sources().map(Rescan::whole).collect(),
            });
        }
        Err(ErrorCode::Stale.because("the skill files kept changing during the request; try again"))
    }

    /// Checks that the disk still says what `lookup` says, and returns the file as it was just read.
    pub(super) fn confirm(
        &self,
        snapshot: &Snapshot,
        lookup: Lookup<'_>,
    ) -> Result<Option<OpenedSkill>, RetryOrFail> {
        let namespaces: Vec<_> = match lookup {
            Lookup::Skill(skill) => [skill.own_name()]
                .into_iter()
                .chain(skill.names_at_link_target())
                .map(|it| it.namespace)
                .collect(),
            Lookup::Closed(namespace, _) | Lookup::NotFound(Some(namespace)) => vec![namespace],
            Lookup::Broken(..) | Lookup::NotFound(None) => Vec::new(),
        };
        if !namespaces.into_iter().all(|namespace| self.owner_is_unchanged(snapshot, namespace)) {
            return Err(RetryOrFail::Retry(None));
        }
        let Some((file, source)) = lookup.file() else { return Ok(None) };
        match self.reopen(file, source) {
            Some(opened) if opened.file == **file => Ok(Some(opened)),
            _ => Err(RetryOrFail::Retry(Some(Rescan {
                source: source.clone(),
                touched: Some(vec![file.real.to_path_buf()]),
            }))),
        }
    }

    /// Reads a skill afresh. The result is `None` if it is gone, or if its source does not answer.
    pub(super) fn reopen(&self, file: &Arc<SkillFile>, source: &Arc<Source>) -> Option<OpenedSkill> {
        let (own_file, own_source) = (file.clone(), source.clone());
        self.watchdog.run(&source.boundary, move || own_file.reopen(&own_source)).flatten()
    }

    /// Makes every check again, now that all reading is done. Returns the snapshot in which they hold.
    pub(super) fn confirm_again(
        &self,
        session: &Session,
        snapshot: &Snapshot,
        grants: &[Grant],
    ) -> Result<Arc<Snapshot>, RetryOrFail> {
        for grant in grants {
            self.confirm(snapshot, snapshot.catalog.find(&grant.id))?;
        }
        let latest = self.refresh(session, Recheck::Config);
        if grants.iter().all(|grant| grant.holds_in(&latest.catalog)) {
            Ok(latest)
        } else {
            Err(RetryOrFail::Retry(None))
        }
    }

    fn owner_is_unchanged(&self, snapshot: &Snapshot, namespace: &Namespace) -> bool {
        match (&namespace.owner, namespace.owner.folder()) {
            (Owner::Root(root), Some(folder)) if root.state != Availability::Invalid => {
                let path = folder.to_owned();
                self.watchdog.run(folder, move || disk::availability(&path)).unwrap_or(Availability::Missing)
                    == root.state
            }
            (Owner::Extension(input), Some(folder)) if let Some(installed) = &input.installed => {
                let plugin = installed.plugin.clone();
                self.watchdog.run(folder, move || plugin.is_current()).unwrap_or(false)
            }
            (Owner::Extension(input), _) => {
                let (state, options) = (snapshot.files.state.state(), &snapshot.catalog.inputs.options);
                let finder = SourceFinder { dirs: &self.dirs, watchdog: &self.watchdog, state, options };
                let mut stored = state.into_iter().flat_map(|state| &state.extensions);
                stored
                    .find(|it| it.id == input.extension.id)
                    .is_some_and(|it| finder.extension(it) == **input)
            }
            (Owner::Workspace | Owner::Root(_), _) => true,
        }
    }
}

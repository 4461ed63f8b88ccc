//! Holds the catalog to account against the disk. Watchers speed things up; only this authorises.

use std::path::Path;
use std::sync::Arc;

use super::surveys::Rescan;
use super::{Engine, Recheck};
use crate::catalog::{Catalog, Lookup, Namespace, Owner};
use crate::discovery::OpenedSkill;
use crate::disk;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::root::Availability;

const MAX_ATTEMPTS: usize = 4;

pub(super) enum Setback {
    Refused(Error),
    /// The catalog was behind the disk, perhaps at a known place.
    Stale(Option<Rescan>),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Engine {
    /// Runs `attempt` from the start, on a fresher catalog each time, until nothing in it is stale.
    pub(super) fn until_fresh<T>(
        &self,
        session: Option<&str>,
        mut attempt: impl FnMut(&Arc<Catalog>) -> Result<T, Setback>,
    ) -> Result<T> {
        for round in 0..MAX_ATTEMPTS {
            let place = match attempt(&self.catalog(session, Recheck::Switches)?) {
                Ok(result) => return Ok(result),
                Err(Setback::Refused(error)) => return Err(error),
                Err(Setback::Stale(place)) => place,
            };
            let catalog = self.catalog(session, Recheck::Sources)?;
            // A second miss suggests that many files changed at once.
            let rescans = if round == 0 {
                Vec::from_iter(place)
            } else {
                catalog.inputs.sources().map(Rescan::whole).collect()
            };
            self.rescan(&rescans);
        }
        Err(ErrorCode::Stale.because("the skill files kept changing during the request; try again"))
    }

    /// Checks that the disk still says what `lookup` says, and returns the file as just read.
    pub(super) fn confirm(
        &self,
        catalog: &Catalog,
        lookup: Lookup<'_>,
    ) -> Result<Option<OpenedSkill>, Setback> {
        if let Lookup::Skill(namespace, _) | Lookup::Closed(namespace, _) | Lookup::NotFound(Some(namespace)) =
            lookup
            && !self.owner_holds(catalog, namespace)
        {
            return Err(Setback::Stale(None));
        }
        let Some((found, source)) = lookup.file() else { return Ok(None) };
        let stale = || {
            Setback::Stale(Some(Rescan {
                source: source.clone(),
                touched: Some(vec![found.real.to_path_buf()]),
            }))
        };
        found.reopen(source).filter(|opened| opened.found == **found).map(Some).ok_or_else(stale)
    }

    fn owner_holds(&self, catalog: &Catalog, namespace: &Namespace) -> bool {
        match namespace.owner() {
            Owner::Workspace => true,
            Owner::Root(root) => {
                root.state == Availability::Invalid
                    || disk::availability(Path::new(namespace.owner().place())) == root.state
            }
            Owner::Extension(input) => {
                let core = self.core.lock();
                let mut installed = core.state.state().into_iter().flat_map(|state| &state.extensions);
                let stored = installed.find(|stored| stored.id == input.extension.id);
                stored
                    .is_some_and(|stored| core.gatherer(&catalog.inputs.options).extension(stored) == **input)
            }
        }
    }
}

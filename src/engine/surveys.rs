//! Brings scans up to date without holding the engine's lock.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::Engine;
use crate::discovery::{CachedScan, Source};
use crate::disk;

pub(super) struct Rescan {
    pub source: Arc<Source>,
    /// The real paths that changed. `None` when anything may have.
    pub touched: Option<Vec<PathBuf>>,
}

impl Rescan {
    pub fn whole(source: &Arc<Source>) -> Self {
        Self { source: source.clone(), touched: None }
    }

    fn run(&self, before: &CachedScan) -> CachedScan {
        match &self.touched {
            Some(touched) => before.update(&self.source, touched),
            None => before.sweep(&self.source),
        }
    }
}

impl Engine {
    pub(super) fn rescan(&self, rescans: &[Rescan]) {
        loop {
            let before: Vec<_> = {
                let core = self.core.lock();
                rescans.iter().filter_map(|it| Some((it, core.surveys.get(&it.source)?.clone()))).collect()
            };
            // Waiting out a save makes it one change, never a removal and an addition.
            let after: Vec<_> = disk::retry_while_saving(
                || before.par_iter().map(|(rescan, survey)| rescan.run(survey)).collect(),
                |after: &Vec<CachedScan>| {
                    after.iter().zip(&before).any(|(now, (_, then))| now.lost_a_skill_of(then))
                },
            );
            let mut core = self.core.lock();
            let is_overtaken = |(rescan, started_from): &(&Rescan, Arc<CachedScan>)| {
                core.surveys.get(&rescan.source).is_some_and(|now| !Arc::ptr_eq(now, started_from))
            };
            if !before.iter().any(is_overtaken) {
                return core.install(before.iter().map(|(rescan, _)| rescan.source.clone()).zip(after));
            }
        }
    }
}

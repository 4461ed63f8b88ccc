//! The indexes of a process, and the search of a catalog through them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::collection::{IndexedSource, Location};
use super::explain::explain;
use super::index::{Index, IndexCache};
use super::query::Query;
use super::rank::rank;
use crate::catalog::{Catalog, Namespace, ScannedSource, SkillView};
use crate::discovery::Source;
use crate::disk::Watchdog;
use crate::protocol::Matched;

/// One index for each source that has been searched, whichever sessions use it.
pub struct Indexes {
    by_source: Mutex<HashMap<Arc<Source>, Arc<IndexCache>>>,
    watchdog: Watchdog,
}

/// The answer to a search.
pub struct Found<'a> {
    /// The skills with their scores, best first.
    pub skills: Vec<(SkillView<'a>, f32)>,
    query: Query,
}

impl Indexes {
    pub fn new(watchdog: Watchdog) -> Self {
        Self { by_source: Mutex::default(), watchdog }
    }

    /// Does the slow part of a search of `catalog`: it indexes the files that are new.
    pub fn update(&self, catalog: &Catalog) {
        sources(catalog).for_each(|(_, source)| drop(self.index_of(source)));
    }

    /// Finds the best `limit` skills among those that are `wanted`.
    pub fn search<'a>(
        &self,
        catalog: &'a Catalog,
        text: &str,
        limit: usize,
        wanted: impl Fn(SkillView<'a>) -> bool,
    ) -> Found<'a> {
        let sources: Vec<_> = sources(catalog).collect();
        let indexes: Vec<_> = sources.iter().map(|(_, source)| self.index_of(source)).collect();
        let indexed: Vec<_> = (indexes.iter().zip(&sources))
            .map(|(index, (namespace, _))| IndexedSource { index, namespace: namespace.label.as_deref() })
            .collect();
        let skill_at = |location: Location| {
            let (namespace, source) = sources[location.source];
            let file = &source.scan.skills[location.position];
            let is_same = |skill: &SkillView<'_>| Arc::ptr_eq(skill.file, file);
            catalog.namesakes(namespace, &file.key).find(is_same).filter(|skill| wanted(*skill))
        };
        let (query, skills) = rank(&indexed, text, limit, skill_at);
        Found { skills, query }
    }

    /// Says why one of the skills that were `found` matched. This reads its file.
    pub fn explain(&self, found: &Found<'_>, skill: SkillView<'_>) -> Matched {
        explain(&found.query, skill, &self.watchdog)
    }

    /// Frees the indexes of the sources that are no longer in use.
    pub fn retain(&self, is_in_use: impl Fn(&Source) -> bool) {
        self.by_source.lock().retain(|source, _| is_in_use(source));
    }

    fn index_of(&self, source: &ScannedSource) -> Arc<Index> {
        let cache = self.by_source.lock().entry(source.source.clone()).or_default().clone();
        cache.index(&source.source, &source.scan, &self.watchdog)
    }
}

/// The sources that have skills.
fn sources(catalog: &Catalog) -> impl Iterator<Item = (&Namespace, &ScannedSource)> {
    let all = catalog.namespaces.iter().flat_map(|it| it.sources.iter().map(move |source| (it, source)));
    all.filter(|(_, source)| !source.scan.skills.is_empty())
}

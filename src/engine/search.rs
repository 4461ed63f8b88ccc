//! `catalog/search` and `catalog/prompt`, the two methods that take a query.

use std::sync::Arc;

use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::{Catalog, SkillView};
use crate::delivery;
use crate::model::error::Result;
use crate::model::skill::Caller;
use crate::protocol::{Prompt, PromptNames, PromptParams, Score, SearchParams, SearchResults, SearchRow};
use crate::text::listing;

const DEFAULT_SEARCH_RESULTS: usize = 10;

impl Engine {
    pub fn search(&self, params: SearchParams) -> Result<SearchResults> {
        let catalog = self.indexed_catalog(params.session.as_deref(), Recheck::Config)?;
        let caller = params.caller.unwrap_or(Caller::Model);
        let limit = params.limit.unwrap_or(DEFAULT_SEARCH_RESULTS);
        let found = self.indexes.search(&catalog, &params.query, limit, |it| it.refusal(caller).is_none());
        let rows = found.skills.iter().map(|&(skill, score)| SearchRow {
            skill: skill.to_skill(),
            score: Score(score),
            matched: (params.explain == Some(true)).then(|| self.indexes.explain(&found, skill)),
        });
        Ok(SearchResults { generation: catalog.generation, skills: rows.collect() })
    }

    pub fn prompt(&self, PromptParams { session, budget, names, query }: PromptParams) -> Result<Prompt> {
        let names = names.unwrap_or(PromptNames::Reference);
        let Some(query) = query else {
            let catalog = self.catalog(session.as_deref(), Recheck::Folders)?;
            return Ok(delivery::prompt(&catalog, &[], |skill| skill.is_advertised(), budget, names));
        };
        let catalog = self.indexed_catalog(session.as_deref(), Recheck::Folders)?;
        let found =
            self.indexes.search(&catalog, &query, listing::most_lines(budget), SkillView::is_advertised);
        let matches: Vec<_> = found.skills.iter().map(|(skill, _)| *skill).collect();
        Ok(delivery::prompt(&catalog, &matches, |skill| skill.is_advertised(), budget, names))
    }

    /// Indexing can be slow, so the catalog is taken again after it, with any switch made meanwhile.
    fn indexed_catalog(&self, session: Option<&str>, recheck: Recheck) -> Result<Arc<Catalog>> {
        self.indexes.update(&*self.catalog(session, recheck)?);
        self.drop_unused_indexes();
        self.catalog(session, Recheck::Config)
    }

    pub(super) fn drop_unused_indexes(&self) {
        self.indexes.retain(|source| self.scans.find(source).is_some());
    }
}

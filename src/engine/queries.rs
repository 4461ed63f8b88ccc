//! `catalog/list`, `complete`, `prompt` and `search`.

use super::{Engine, Recheck};
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{
    CompleteParams, Completion, Completions, ListParams, Prompt, PromptNames, PromptParams, SearchParams,
    SearchResults, SkillList,
};
use crate::text::utf16;

pub const DEFAULT_COMPLETIONS: usize = 50;
const DEFAULT_SEARCH_RESULTS: usize = 10;

impl Engine {
    pub fn list(&self, params: ListParams) -> Result<SkillList> {
        let all = params.all.unwrap_or(false);
        let (catalog, earlier) = {
            let mut core = self.core.lock();
            let session = core.refresh(params.session.as_deref(), Recheck::Sources)?;
            (
                session.catalog.clone(),
                params.since.filter(|_| !all).and_then(|since| session.catalog_at(since)),
            )
        };
        let (generation, problems) = (catalog.generation, catalog.problems());
        let Some(earlier) = earlier else {
            let skills = catalog.skills().iter().filter(|skill| all || skill.is_listed()).cloned().collect();
            return Ok(SkillList {
                generation,
                skills,
                problems: Some(problems),
                partial: None,
                removed: None,
            });
        };
        let difference = catalog.difference_since(&earlier);
        let mut skills = [difference.added, difference.updated].concat();
        skills.sort_by(|a, b| a.reference.cmp(&b.reference));
        Ok(SkillList {
            generation,
            skills,
            problems: (problems != earlier.problems()).then_some(problems),
            partial: Some(true),
            removed: Some(difference.removed),
        })
    }

    pub fn complete(
        &self,
        CompleteParams { session, text, offset, limit }: CompleteParams,
    ) -> Result<Completions> {
        let offset =
            offset.map_or(Some(text.len()), |units| utf16::to_byte(&text, units)).ok_or_else(|| {
                ErrorCode::InvalidParams
                    .because("offset: it must lie between two characters of text, in UTF-16 units")
            })?;
        let catalog = self.catalog(session.as_deref(), Recheck::Switches)?;
        let offer = catalog.complete(&text, offset, limit.unwrap_or(DEFAULT_COMPLETIONS));
        let items = offer.iter().flat_map(|offer| &offer.rows).map(|row| Completion {
            id: row.skill.id.clone(),
            reference: row.skill.reference.clone(),
            description: row.skill.description.clone(),
            argument_hint: row.skill.argument_hint.clone(),
            insert_text: row.insert_text(),
        });
        let mut counter = utf16::Counter::new(&text);
        Ok(Completions {
            generation: catalog.generation,
            items: items.collect(),
            start: offer.as_ref().map(|offer| counter.at(offer.span.start)),
            end: offer.as_ref().map(|offer| counter.at(offer.span.end)),
            more: offer.is_some_and(|offer| offer.more),
        })
    }

    pub fn prompt(&self, params: PromptParams) -> Result<Prompt> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::Sources)?;
        Ok(catalog.prompt(params.budget, params.names.unwrap_or(PromptNames::Reference)))
    }

    pub fn search(&self, params: SearchParams) -> Result<SearchResults> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::Switches)?;
        let caller = params.caller.unwrap_or(Caller::Model);
        let usable =
            catalog.search(&params.query).into_iter().filter(|row| row.skill.refusal(caller).is_none());
        let skills = usable.take(params.limit.unwrap_or(DEFAULT_SEARCH_RESULTS)).map(|row| row.skill.clone());
        Ok(SearchResults { generation: catalog.generation, skills: skills.collect() })
    }
}

//! `catalog/list`, `complete` and `explain`.

use std::sync::Arc;

use super::refresh::Recheck;
use super::state::Engine;
use crate::agent_report;
use crate::catalog::SkillView;
use crate::explain;
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Skill;
use crate::protocol::{
    Agents, CompleteParams, Completion, Completions, ExplainParams, Explanation, ListParams, SessionParams,
    SkillList,
};
use crate::text::utf16;

pub const DEFAULT_COMPLETIONS: usize = 50;

impl Engine {
    pub fn list(&self, params: ListParams) -> Result<SkillList> {
        self.list_with(params, |mut list, skills| {
            list.skills.extend(rows(skills));
            list
        })
    }

    /// Gives `finish` the list, and apart from it the skills whose rows are still to be made.
    pub fn list_with<T>(
        &self,
        params: ListParams,
        finish: impl FnOnce(SkillList, Vec<SkillView<'_>>) -> T,
    ) -> Result<T> {
        let all = params.all.unwrap_or(false);
        let session = self.sessions.get(params.session.as_deref())?;
        let catalog = &self.refresh(&session, Recheck::Folders).catalog;
        let generation = catalog.generation;
        if let Some(agent) = params.agent {
            let skills = agent_report::rows(catalog, agent, all, &self.check_agents(&session.snapshot()))
                .into_iter()
                .map(Arc::new)
                .collect();
            let problems = Some(catalog.problems());
            return Ok(finish(
                SkillList { generation, skills, problems, partial: None, removed: None },
                Vec::new(),
            ));
        }
        let Some(earlier) = params.since.filter(|_| !all).and_then(|since| session.catalog_at(since)) else {
            let problems = Some(catalog.problems());
            let list = SkillList { generation, skills: Vec::new(), problems, partial: None, removed: None };
            return Ok(finish(list, catalog.sorted_skills(|skill| all || skill.status().is_listed())));
        };
        let difference = catalog.difference_since(&earlier);
        let mut skills = [difference.added, difference.updated].concat();
        skills.sort_by(SkillView::compare_references);
        let list = SkillList {
            generation,
            skills: Vec::new(),
            problems: catalog.has_other_problems_than(&earlier).then(|| catalog.problems()),
            partial: Some(true),
            removed: Some(difference.removed),
        };
        Ok(finish(list, skills))
    }

    pub fn list_agents(&self, params: SessionParams) -> Result<Agents> {
        let snapshot = self.refresh(&*self.sessions.get(params.session.as_deref())?, Recheck::All);
        let agents = agent_report::agents(&snapshot.catalog, &self.check_agents(&snapshot));
        Ok(Agents { generation: snapshot.catalog.generation, agents })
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
        let catalog = self.catalog(session.as_deref(), Recheck::Config)?;
        let offer = catalog.complete(&text, offset, limit.unwrap_or(DEFAULT_COMPLETIONS));
        let items = offer.iter().flat_map(|offer| &offer.skills).map(|skill| Completion {
            id: skill.id(),
            reference: skill.reference(),
            description: skill.header.description.clone(),
            argument_hint: skill.header.argument_hint.clone(),
            insert_text: skill.insert_text(),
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

    pub fn explain(&self, params: ExplainParams) -> Result<Explanation> {
        let snapshot = self.refresh(&*self.sessions.get(params.session.as_deref())?, Recheck::All);
        Ok(explain::explain(&snapshot.catalog, &self.watchdog, &self.check_agents(&snapshot), &params.name))
    }
}

fn rows<'a>(skills: impl IntoIterator<Item = SkillView<'a>>) -> Vec<Arc<Skill>> {
    skills.into_iter().map(|skill| Arc::new(skill.to_skill())).collect()
}

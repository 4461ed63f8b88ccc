//! `catalog/*`.

use std::sync::Arc;

use super::AgentNote;
use crate::model::agent::AgentId;
use crate::model::problem::Problem;
use crate::model::skill::{Caller, Reason, Skill};
use crate::model::{wire, words};

params! {
    #[derive(Default)]
    pub struct ListParams {
        /// Adds the skills that are off or shadowed.
        pub all: Option<bool>,
        /// A generation that the client holds.
        pub since: Option<u64>,
        /// Lists what this agent has, in place of the catalog.
        pub agent: Option<AgentId>,
    }

    #[derive(Default)]
    pub struct CompleteParams {
        pub text: String,
        /// In UTF-16 units. Defaults to the end.
        pub offset: Option<usize>,
        pub limit: Option<usize>,
    }

    #[derive(Default)]
    pub struct PromptParams {
        /// In characters.
        pub budget: Option<usize>,
        pub names: Option<PromptNames>,
        /// The skills that match it come first, and have the first claim on the budget.
        pub query: Option<String>,
    }

    #[derive(Default)]
    pub struct SearchParams {
        pub query: String,
        pub caller: Option<Caller>,
        pub limit: Option<usize>,
        /// Adds `matched` to each row.
        pub explain: Option<bool>,
    }

    pub struct ExplainParams {
        /// A name, a reference or an id.
        pub name: String,
    }
}

words! { "snake_case":
    pub enum PromptNames { Reference, Id }

    pub enum Cause { Roots, Settings, Extensions, Files, Session, Agents }
}

/// How well a skill matches, from 0 to 1. It is a hint for comparing the rows of one search.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Score(pub f32);

/// JSON has no NaN, so every score equals itself.
impl Eq for Score {}

/// A row reads as its skill.
impl std::ops::Deref for SearchRow {
    type Target = Skill;

    fn deref(&self) -> &Skill {
        &self.skill
    }
}

wire! {
    pub struct SkillList {
        pub generation: u64,
        pub skills: Vec<Arc<Skill>>,
        /// Left out of a partial list when they have not changed.
        pub problems: Option<Vec<Problem>>,
        pub partial: Option<bool>,
        pub removed: Option<Vec<String>>,
    }

    pub struct Completions {
        pub generation: u64,
        pub items: Vec<Completion>,
        pub start: Option<usize>,
        pub end: Option<usize>,
        pub more: bool,
    }

    pub struct Completion {
        pub id: String,
        pub reference: String,
        pub description: Arc<str>,
        pub argument_hint: Option<String>,
        pub insert_text: String,
    }

    pub struct Prompt {
        pub generation: u64,
        pub text: String,
        pub digest: String,
        pub shortened: Vec<String>,
        pub omitted: Vec<String>,
        /// What emptied the listing, or kept a whole source out of it.
        pub problems: Vec<Problem>,
    }

    pub struct SearchResults {
        pub generation: u64,
        pub skills: Vec<SearchRow>,
    }

    /// A skill that a search found.
    pub struct SearchRow {
        #[serde(flatten)]
        pub skill: Skill,
        pub score: Score,
        pub matched: Option<Matched>,
    }

    /// The words of the query that a skill has, heaviest first, under the first field that has each.
    #[derive(Default)]
    pub struct Matched {
        pub name: Vec<String>,
        pub description: Vec<String>,
        pub body: Vec<String>,
        /// The passage that holds most of the words in `body`.
        pub snippet: Option<String>,
    }

    pub struct Explanation {
        pub generation: u64,
        pub candidates: Vec<Candidate>,
        pub suggestions: Vec<String>,
    }

    pub struct Candidate {
        pub reference: Option<String>,
        pub path: Option<String>,
        /// Whether the user or the model can load it.
        pub usable: bool,
        pub reason: Option<Reason>,
        /// Names what decided, and how to change it.
        pub detail: String,
        /// The present agents that have it.
        pub agents: Option<Vec<AgentId>>,
        /// What each agent that finds it, or another file of its name, does with it.
        pub agent_notes: Option<Vec<AgentNote>>,
    }

    pub struct CatalogChanged {
        pub session: String,
        pub generation: u64,
        pub causes: Vec<Cause>,
        pub added: Vec<String>,
        pub removed: Vec<String>,
        pub updated: Vec<String>,
        /// Skills that this session loaded and can no longer use.
        pub revoked: Vec<String>,
        /// Revoked skills that this session can use again.
        pub restored: Vec<String>,
        pub truncated: Option<bool>,
    }
}

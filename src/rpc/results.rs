//! A method's result, encoded as JSON and ready to be written.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::engine::Engine;
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::protocol::{ListParams, SkillList};

/// A list with fewer rows than twice this is encoded on one thread.
const MIN_ROWS_PER_THREAD: usize = 256;

/// An encoded result. Serialising it only copies bytes.
#[derive(Serialize)]
#[serde(untagged)]
pub enum EncodedResult {
    Whole(Box<RawValue>),
    List(EncodedList),
}

/// A [`SkillList`] whose rows were encoded one by one, so that no whole list of `Skill`s is ever built.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct EncodedList {
    generation: u64,
    skills: Vec<Box<RawValue>>,
    problems: Option<Vec<Problem>>,
    partial: Option<bool>,
    removed: Option<Vec<String>>,
}

impl EncodedResult {
    pub(super) fn of(result: &impl Serialize) -> Self {
        Self::Whole(encode(result))
    }
}

/// Answers `catalog/list`.
pub(super) fn list(engine: &Engine, params: ListParams) -> Result<EncodedResult> {
    engine.list_with(params, |SkillList { generation, skills: made, problems, partial, removed }, views| {
        let mut skills: Vec<_> = made.iter().map(encode).collect();
        let views = views.into_par_iter().with_min_len(MIN_ROWS_PER_THREAD);
        skills.par_extend(views.map(|skill| encode(&skill.to_skill())));
        EncodedResult::List(EncodedList { generation, skills, problems, partial, removed })
    })
}

fn encode(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("results have only text for keys")
}

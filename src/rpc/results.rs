//! A method's result, encoded as JSON and ready to be written.

use std::borrow::Borrow;

use rayon::prelude::*;
use serde::Serialize;

use crate::catalog::SkillView;
use crate::engine::Engine;
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::model::skill::Skill;
use crate::protocol::{ListParams, SkillList};

const ROWS_PER_PIECE: usize = 32;
/// Fewer rows than this are encoded sooner than other threads start.
const MIN_PARALLEL_ROWS: usize = 256;

/// JSON text in pieces, so that threads can encode a long list together, and nothing copies it afterwards.
pub struct EncodedResult {
    pub pieces: Vec<Vec<u8>>,
}

impl EncodedResult {
    pub fn of(value: &impl Serialize) -> Self {
        Self { pieces: vec![serde_json::to_vec(value).expect("messages have only text for keys")] }
    }

    /// The fields of `object`, which must have some, and then `name` with `value`.
    pub fn with_field(object: &impl Serialize, name: &'static str, value: Self) -> Self {
        let mut pieces = Self::of(object).pieces;
        assert_eq!(pieces[0].pop(), Some(b'}'));
        pieces[0].extend(format!(",\"{name}\":").bytes());
        pieces.extend(value.pieces);
        pieces.push(b"}".into());
        Self { pieces }
    }

    pub fn len(&self) -> usize {
        self.pieces.iter().map(Vec::len).sum()
    }
}

/// A [`SkillList`] without its rows.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct ListSummary {
    generation: u64,
    problems: Option<Vec<Problem>>,
    partial: Option<bool>,
    removed: Option<Vec<String>>,
}

/// Answers `catalog/list`. Each row is encoded as it is made, so no whole list of `Skill`s is ever built.
pub(super) fn list(engine: &Engine, params: ListParams) -> Result<EncodedResult> {
    engine.list_with(params, |SkillList { generation, skills: made, problems, partial, removed }, views| {
        let mut pieces = vec![b"[".into(), encode_rows(&mut Vec::new(), made.into_iter())];
        let encode = |scratch: &mut Vec<u8>, run: &[SkillView<'_>]| {
            encode_rows(scratch, run.iter().map(|skill| skill.to_skill()))
        };
        if views.len() < MIN_PARALLEL_ROWS {
            pieces.push(encode(&mut Vec::new(), &views));
        } else {
            pieces.par_extend(views.par_chunks(ROWS_PER_PIECE).map_init(Vec::new, encode));
        }
        if let Some(last_rows) = pieces[1..].iter_mut().rfind(|rows| !rows.is_empty()) {
            last_rows.pop();
        }
        pieces.push(b"]".into());
        let summary = ListSummary { generation, problems, partial, removed };
        EncodedResult::with_field(&summary, "skills", EncodedResult { pieces })
    })
}

/// Each row with a comma after it. They grow in `scratch`, so that the result has no spare capacity.
fn encode_rows(scratch: &mut Vec<u8>, rows: impl Iterator<Item = impl Borrow<Skill>>) -> Vec<u8> {
    scratch.clear();
    for row in rows {
        serde_json::to_writer(&mut *scratch, row.borrow()).expect("a row has only text for keys");
        scratch.push(b',');
    }
    scratch.clone()
}

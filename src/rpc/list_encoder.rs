//! Encodes `catalog/list` in parallel runs of rows, and each run only once.
//!
//! A whole catalog is megabytes of JSON that seldom changes. jsonrpsee would encode it on one core
//! and then parse it again to check it, on every request.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Serialize;

use super::Reply;
use crate::model::skill::Skill;
use crate::protocol::SkillList;

const ROWS_PER_RUN: usize = 128;
const SKILLS_OPENING: &str = r#""skills":["#;

struct Run {
    rows: Vec<Arc<Skill>>,
    /// The rows with commas between them, and one before unless this run is the first.
    json: Arc<String>,
}

#[derive(Default)]
pub(super) struct ListEncoder {
    /// Of the last whole list.
    runs: Mutex<Vec<Run>>,
}

impl ListEncoder {
    pub fn encode(&self, mut list: SkillList) -> Reply {
        let skills = std::mem::take(&mut list.skills);
        let is_whole = list.partial.is_none();
        let mut earlier =
            if is_whole { std::mem::take(&mut *self.runs.lock()) } else { Vec::new() }.into_iter();
        // Outdated runs are dropped before any is encoded, so that two lists never take memory at once.
        let kept: Vec<_> = skills
            .chunks(ROWS_PER_RUN)
            .map(|rows| (rows, earlier.next().filter(|run| run.rows == rows)))
            .collect();
        drop(earlier);
        let encode = |(position, (rows, kept)): (usize, (_, Option<Run>))| {
            kept.unwrap_or_else(|| Run::new(rows, position == 0))
        };
        let runs: Vec<_> = kept.into_par_iter().enumerate().map(encode).collect();

        let frame = to_json(&list);
        let (before, after) = frame.split_once(SKILLS_OPENING).expect("the skills follow the generation");
        let mut pieces = vec![Arc::new(format!(r#""result":{before}{SKILLS_OPENING}"#))];
        pieces.extend(runs.iter().map(|run| run.json.clone()));
        pieces.push(Arc::new(format!("{after}}}")));
        if is_whole {
            *self.runs.lock() = runs;
        }
        Reply(pieces)
    }
}

impl Run {
    fn new(rows: &[Arc<Skill>], is_first: bool) -> Self {
        let array = to_json(rows);
        let json = [if is_first { "" } else { "," }, &array[1..array.len() - 1]].concat();
        Self { rows: rows.to_vec(), json: Arc::new(json) }
    }
}

fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("a list has only string keys")
}

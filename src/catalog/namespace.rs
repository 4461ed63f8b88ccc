//! The skills that compete for names: the bare ones, one root's, or one extension's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::plan::{Owner, Plan, Row};
use crate::discovery::{Scan, SkillFile, Source};
use crate::model::decision::{Circumstances, Decision};
use crate::model::problem::{Problem, ProblemCode};
use crate::model::skill::Reason;

#[derive(Debug)]
pub struct Namespace {
    pub(super) plan: Plan,
    /// By key, then by precedence.
    pub rows: Vec<Row>,
    /// Broken files that hold a name, by key, with their part.
    broken: Vec<(Arc<SkillFile>, usize)>,
    pub(super) problems: Vec<Problem>,
}

impl Namespace {
    /// Rows that come out as in `earlier` are shared with it.
    pub(super) fn build(plan: Plan, earlier: Option<&Self>) -> Self {
        let mut files: Vec<_> = (plan.parts.iter().enumerate())
            .flat_map(|(part, it)| it.skills().map(move |found| (found, part)))
            .collect();
        // Stable, so that equal names stay in order of precedence. Untrusted files shadow nothing.
        files.sort_by(|a, b| {
            a.0.key.cmp(&b.0.key).then_with(|| plan.is_untrusted(a.0, a.1).cmp(&plan.is_untrusted(b.0, b.1)))
        });

        let mut problems: Vec<_> = plan.parts.iter().flat_map(|part| part.scan.problems.clone()).collect();
        let (mut rows, mut broken) = (Vec::with_capacity(files.len()), Vec::new());
        let earlier = earlier.filter(|earlier| earlier.plan.names_alike(&plan));
        let same_viewpoint = earlier.is_some_and(|earlier| earlier.plan.options == plan.options);
        let mut earlier_rows = earlier.map_or(&[][..], |earlier| &earlier.rows);
        for namesakes in files.chunk_by(|a, b| a.0.key == b.0.key) {
            let (winner, _) = namesakes[0];
            let earlier_namesakes = take_namesakes(&mut earlier_rows, winner);
            let mut real_files = BTreeSet::new();
            for (place, &(found, part)) in namesakes.iter().enumerate() {
                if namesakes.len() > 1 && !real_files.insert(&found.real) {
                    continue;
                }
                problems.extend_from_slice(&found.problems);
                let Some(header) = &found.header else {
                    broken.extend((place == 0).then(|| (found.clone(), part)));
                    continue;
                };
                let shadow =
                    (place > 0 && !plan.is_untrusted(found, part)).then(|| winner.path.display().to_string());
                if let Some(winner) = &shadow {
                    let message = format!("{winner} has the same name and wins; rename one of them");
                    problems.push(Problem::warning(ProblemCode::Shadowed, &found.path, message));
                }
                let before = earlier_namesakes
                    .get(place)
                    .filter(|it| Arc::ptr_eq(&it.found, found) && it.part == part);
                let path_gated = match before {
                    Some(before) if same_viewpoint => before.skill.path_gated.is_some(),
                    _ => plan.is_path_gated(header, part),
                };
                let shadow = plan.taken_by.clone().or(shadow);
                rows.push(plan.row(found, header, part, shadow, path_gated, before));
            }
        }
        for id in &plan.taken_ids {
            let rows = rows.iter().filter(|row| plan.id_prefix.clone() + &row.skill.name == *id);
            problems.extend(rows.map(|row| {
                let message =
                    format!("a skill is named after this one's id, so its id is {}", row.skill.reference);
                Problem::warning(ProblemCode::IdTaken, &row.found.path, message)
            }));
        }
        Self { plan, rows, broken, problems }
    }

    pub fn owner(&self) -> &Owner {
        &self.plan.owner
    }

    /// What stands before the colon.
    pub fn label(&self) -> Option<&str> {
        self.plan.label.as_deref()
    }

    /// Why the namespace gives no skills at all.
    pub fn closed(&self) -> Option<Reason> {
        self.plan.closed
    }

    pub fn scans(&self) -> impl Iterator<Item = (&Arc<Source>, &Scan)> {
        self.plan.parts.iter().map(|part| (&part.source, part.scan.as_ref()))
    }

    pub fn source_of(&self, row: &Row) -> &Arc<Source> {
        &self.plan.parts[row.part].source
    }

    /// The rows with this key, the winner first.
    pub fn namesakes(&self, key: &str) -> &[Row] {
        let rest = self.rows_from(key);
        &rest[..rest.partition_point(|row| row.found.key == key)]
    }

    pub(super) fn rows_with_prefix(&self, prefix: &str) -> &[Row] {
        let rest = self.rows_from(prefix);
        &rest[..rest.partition_point(|row| row.found.key.starts_with(prefix))]
    }

    fn rows_from(&self, key: &str) -> &[Row] {
        &self.rows[self.rows.partition_point(|row| row.found.key.as_str() < key)..]
    }

    /// The broken file that holds this key, if one does, and its source.
    pub(super) fn broken(&self, key: &str) -> Option<(&Arc<SkillFile>, &Arc<Source>)> {
        let at = self.broken.binary_search_by(|(found, _)| found.key.as_str().cmp(key)).ok()?;
        let (found, part) = &self.broken[at];
        Some((found, &self.plan.parts[*part].source))
    }

    pub fn decision(&self, row: &Row) -> Decision<'_> {
        self.plan.settings.decide(&row.skill.reference, self.circumstances(row))
    }

    pub fn circumstances(&self, row: &Row) -> Circumstances {
        self.plan.circumstances(&row.found, row.part)
    }
}

/// Advances `rows` past the key of `found`, and returns those that have it.
fn take_namesakes<'a>(rows: &mut &'a [Row], found: &SkillFile) -> &'a [Row] {
    let start = rows.iter().take_while(|row| row.found.key < found.key).count();
    let count = rows[start..].iter().take_while(|row| row.found.key == found.key).count();
    let (namesakes, rest) = rows[start..].split_at(count);
    *rows = rest;
    namesakes
}

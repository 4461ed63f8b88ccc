//! Puts each problem beside the line that it is about, and its fix.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::Boundaries;
use crate::discovery::fallback_name;
use crate::model::lines;
use crate::model::problem::{Finding, Problem};
use crate::settings::parse;
use crate::{disk, header};

/// The limit of a settings file, which is the largest kind whose problems have lines.
const MAX_SOURCE_BYTES: u64 = 4 << 20;
/// Each part of an excerpt is cut to this length, so that many problems on one long line stay cheap.
const MAX_PART_BYTES: usize = 400;

/// A problem with what a report shows beside it.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct AnnotatedProblem<'a> {
    #[serde(flatten)]
    pub problem: &'a Problem,
    pub fix: Option<FixSummary>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A fix as a report describes it.
#[derive(Serialize)]
pub struct FixSummary {
    pub title: String,
    /// Whether `--fix` applies it.
    pub automatic: bool,
}

/// One line of a file, in three parts.
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

/// `problems` come sorted by path, so each file is read once.
pub fn annotate<'a>(problems: &'a [Problem], boundaries: &Boundaries) -> Vec<AnnotatedProblem<'a>> {
    problems
        .chunk_by(|a, b| a.path == b.path)
        .flat_map(|of_file| annotate_file(of_file, boundaries))
        .collect()
}

fn annotate_file<'a>(problems: &'a [Problem], boundaries: &Boundaries) -> Vec<AnnotatedProblem<'a>> {
    let path = Path::new(&problems[0].path);
    // A problem with a line shows that the file was fit to be read.
    let has_lines = problems.iter().any(|problem| problem.line.is_some());
    let text = has_lines.then(|| source_text(path, boundaries)).flatten().unwrap_or_default();
    let lines: Vec<_> = lines::from(&text, 0).map(|line| line.span()).collect();
    let line_of = |offset| lines.partition_point(|line| line.start <= offset) as u32;
    // A problem does not carry its span or its fix, so the text is read again for them.
    let findings = if has_extension(path, "md") {
        header::read(&text, &fallback_name(path)).findings
    } else {
        parse::parse(&text, path.ends_with(disk::WORKSPACE_SETTINGS)).findings
    };
    let findings: HashMap<_, &Finding> =
        findings.iter().map(|it| ((Some(line_of(it.span.start)), it.message.as_str()), it)).collect();

    let annotated = |problem| {
        let Problem { line, message, .. }: &Problem = problem;
        let finding = findings.get(&(*line, message.as_str()));
        let line = line.and_then(|number| lines.get((number as usize).checked_sub(1)?));
        let fix = finding.and_then(|finding| finding.fix.as_ref());
        AnnotatedProblem {
            problem,
            fix: fix.map(|fix| FixSummary { title: fix.title.clone(), automatic: fix.automatic }),
            excerpt: line.map(|line| excerpt(&text, line, finding.map_or(line, |finding| &finding.span))),
        }
    };
    problems.iter().map(annotated).collect()
}

/// The text of a file that may be quoted.
fn source_text(path: &Path, boundaries: &Boundaries) -> Option<String> {
    let real =
        boundaries.admit(path).filter(|real| has_extension(real, "md") || has_extension(real, "json"))?;
    let (bytes, _) = disk::read_unconfined(&real, MAX_SOURCE_BYTES).ok()?;
    Some(disk::decode(&bytes).ok()?.0.into_owned())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn excerpt(text: &str, line: &Range<usize>, span: &Range<usize>) -> Excerpt {
    let [start, end] = [span.start, span.end].map(|offset| offset.clamp(line.start, line.end));
    let clipped = |part: &str| match part.floor_char_boundary(MAX_PART_BYTES) {
        cut if cut < part.len() => format!("{}…", &part[..cut]),
        _ => part.to_owned(),
    };
    Excerpt {
        before: clipped(&text[line.start..start]),
        marked: clipped(&text[start..end]),
        after: clipped(&text[end..line.end]),
    }
}

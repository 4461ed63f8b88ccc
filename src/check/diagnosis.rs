//! Puts each problem beside the line that it is about, and its fix.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use crate::discovery::fallback_name;
use crate::model::problem::{Finding, Problem};
use crate::{disk, header};

/// As large as the largest file that has problems with lines.
const MAX_SOURCE_BYTES: u64 = 4 << 20;
/// Of each part of an excerpt, so that many problems on one long line stay cheap.
const MAX_PART_BYTES: usize = 400;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Diagnosis<'a> {
    #[serde(flatten)]
    pub problem: &'a Problem,
    pub fix: Option<Remedy>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

#[derive(Serialize)]
pub struct Remedy {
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
pub fn diagnose(problems: &[Problem]) -> impl Iterator<Item = Diagnosis<'_>> {
    problems.chunk_by(|a, b| a.path == b.path).flat_map(diagnose_file)
}

fn diagnose_file(problems: &[Problem]) -> Vec<Diagnosis<'_>> {
    let path = Path::new(&problems[0].path);
    // A problem with a line shows that the file was fit to be read.
    let has_lines = problems.iter().any(|problem| problem.line.is_some());
    let text = has_lines.then(|| source_text(path)).flatten().unwrap_or_default();
    let lines = line_spans(&text);
    let line_of = |offset| lines.partition_point(|line| line.start <= offset) as u32;
    let findings = match has_extension(path, "md") {
        true => header::read(&text, &fallback_name(path)).findings,
        false => Vec::new(),
    };
    let findings: HashMap<_, &Finding> =
        findings.iter().map(|it| ((Some(line_of(it.span.start)), it.message.as_str()), it)).collect();

    let diagnosis = |problem| {
        let Problem { line, message, .. }: &Problem = problem;
        let finding = findings.get(&(*line, message.as_str()));
        let line = line.and_then(|number| lines.get((number as usize).checked_sub(1)?));
        let fix = finding.and_then(|finding| finding.fix.as_ref());
        Diagnosis {
            problem,
            fix: fix.map(|fix| Remedy { title: fix.title.clone(), automatic: fix.automatic }),
            excerpt: line.map(|line| excerpt(&text, line, finding.map_or(line, |finding| &finding.span))),
        }
    };
    problems.iter().map(diagnosis).collect()
}

/// A link in a cloned repository must not bring a line of some private file into a log.
fn source_text(path: &Path) -> Option<String> {
    let real =
        disk::real_path(path).ok().filter(|it| has_extension(it, "md") || has_extension(it, "json"))?;
    let (bytes, _) = disk::read_unconfined(&real, MAX_SOURCE_BYTES).ok()?;
    Some(disk::decode(&bytes).ok()?.0.into_owned())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Each line without its ending. An empty text has none.
fn line_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let end = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
        spans.push(start..end);
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    spans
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

//! Splitting and repair: a skill loads or says why, and no text can swallow a restriction.

#![no_main]

use std::ops::Range;

use libfuzzer_sys::fuzz_target;
use skillcar::fuzzing::header::{self, Header};
use skillcar::model::name;
use skillcar::model::problem::{ProblemCode, Severity};

const FOLDER: &str = "folder";

fn read(text: &str) -> Option<Header> {
    header::read(text, FOLDER).header
}

fn check(text: &str) {
    let reading = header::read(text, FOLDER);
    let is_in_text = |span: &Range<usize>| text.get(span.clone()).is_some();
    assert!(text.is_char_boundary(reading.body_start) && reading.name_span.iter().all(is_in_text));
    for finding in &reading.findings {
        assert!(is_in_text(&finding.span) && finding.fix.iter().all(|fix| is_in_text(&fix.span)));
    }
    let has_error = reading.findings.iter().any(|finding| finding.severity == Severity::Error);
    assert_eq!(reading.header.is_none(), has_error);
    if let Some(header) = &reading.header {
        assert!(name::is_valid(&header.name) && !header.description.is_empty());
    }
    if !text.contains('\r') {
        assert_eq!(read(&text.replace('\n', "\r\n")), reading.header, "CRLF changed the reading");
    }
    let is_cut = reading.findings.iter().any(|finding| finding.code == ProblemCode::DescriptionCut);
    if let Some(fixed) = header::fixed(text, FOLDER).filter(|_| !is_cut) {
        assert_eq!(read(&fixed), reading.header, "a fix changed the reading");
    }
}

fuzz_target!(|text: &str| {
    check(text);
    check(&format!("---\n{text}\n---\nBody\n"));

    let restricted = format!("---\n{text}\ndisable-model-invocation: true\n---\nBody\n");
    let holds_the_line =
        header::span(&restricted).is_some_and(|span| span.end > text.len() + "---\n\n".len());
    if let Some(header) = read(&restricted).filter(|_| holds_the_line) {
        assert!(!header.model_invocable, "a restriction was swallowed");
    }
});

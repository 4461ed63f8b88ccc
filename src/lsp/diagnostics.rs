//! Puts a document's problems in LSP's terms.

use std::sync::Arc;

use tower_lsp::ls_types::{Diagnostic, DiagnosticSeverity, NumberOrString};

use super::analysis::checks::{self, DocumentProblem, Level};
use super::analysis::spelling::SuggestionCache;
use super::document::Document;
use super::text::Ranges;
use crate::catalog::Catalog;
use crate::text::plain;

pub fn of_document(
    document: &Document,
    catalog: &Arc<Catalog>,
    suggestions: &mut SuggestionCache,
) -> Vec<Diagnostic> {
    let mut ranges = document.text.ranges();
    let problems = checks::check(document, catalog, 0..document.text.as_str().len(), suggestions);
    problems.iter().map(|problem| of_problem(problem, &mut ranges)).collect()
}

pub fn of_problem(problem: &DocumentProblem, ranges: &mut Ranges<'_>) -> Diagnostic {
    Diagnostic {
        range: ranges.of(&problem.span),
        severity: Some(match problem.level {
            Level::Error => DiagnosticSeverity::ERROR,
            Level::Warning => DiagnosticSeverity::WARNING,
            Level::Information => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(problem.code.clone())),
        source: Some("skillcar".into()),
        message: plain::one_line(&problem.message).into_owned(),
        ..Diagnostic::default()
    }
}

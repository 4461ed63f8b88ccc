//! Puts a document's notes in LSP's terms.

use std::sync::Arc;

use tower_lsp::ls_types::{Diagnostic, DiagnosticSeverity, NumberOrString};

use super::analysis::checks::{self, Note, Weight};
use super::analysis::spelling::Speller;
use super::document::Document;
use super::text::Ranges;
use crate::catalog::Catalog;
use crate::text::plain;

pub fn of_document(document: &Document, catalog: &Arc<Catalog>, speller: &mut Speller) -> Vec<Diagnostic> {
    let mut ranges = document.text.ranges();
    let notes = checks::check(document, catalog, 0..document.text.as_str().len(), speller);
    notes.iter().map(|note| of_note(note, &mut ranges)).collect()
}

pub fn of_note(note: &Note, ranges: &mut Ranges<'_>) -> Diagnostic {
    Diagnostic {
        range: ranges.of(&note.span),
        severity: Some(match note.weight {
            Weight::Error => DiagnosticSeverity::ERROR,
            Weight::Warning => DiagnosticSeverity::WARNING,
            Weight::Remark => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(note.code.clone())),
        source: Some("skillcar".into()),
        message: plain::one_line(&note.message).into_owned(),
        ..Diagnostic::default()
    }
}

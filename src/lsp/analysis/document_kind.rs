//! Whether a document is a skill, a settings file or prose, and its reading as such.

use std::ops::Range;
use std::path::Path;

use super::file_types::has_extension;
use crate::catalog::Catalog;
use crate::discovery::{SKILL_FILE, fallback_name, is_skill_file_name, may_be_loose_skill};
use crate::header::{self, Reading};
use crate::lsp::document::{Document, EditorPath};
use crate::model::decision::Scope;
use crate::model::problem::Finding;
use crate::settings::parse;

/// What a document is to skillcar, which decides how it is checked and completed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocumentKind<'a> {
    Skill(&'a EditorPath),
    /// A Markdown file directly in a skill folder is a skill only if its header says so.
    LooseFile(&'a EditorPath),
    Settings {
        is_workspace: bool,
    },
    Prose,
}

impl<'a> DocumentKind<'a> {
    pub fn of(document: &'a Document, catalog: &Catalog) -> Self {
        let Some(path) = &document.path else { return Self::Prose };
        let name = path.given.file_name().unwrap_or_default();
        let folders = || catalog.inputs.sources().flat_map(|source| &source.folders);
        let is_directly_in =
            |folder: &Path| [&path.given, &path.real].iter().any(|it| it.parent() == Some(folder));
        if has_extension(&path.given, &["json"]) {
            catalog
                .inputs
                .settings
                .scope_of(&path.given)
                .map_or(Self::Prose, |it| Self::Settings { is_workspace: it == Scope::Workspace })
        } else if name == SKILL_FILE || (is_skill_file_name(name) && folders().any(|it| path.is_in(it))) {
            Self::Skill(path)
        } else if has_extension(&path.given, &["md"]) && folders().any(|folder| is_directly_in(folder)) {
            Self::LooseFile(path)
        } else {
            Self::Prose
        }
    }

    /// Reads `text` as a skill, if it is one.
    pub fn read_skill(self, text: &str) -> Option<(&'a EditorPath, Reading)> {
        let (Self::Skill(path) | Self::LooseFile(path)) = self else { return None };
        let reading = read_header(text, &fallback_name(&path.given));
        (may_be_loose_skill(&reading) || matches!(self, Self::Skill(_))).then_some((path, reading))
    }
}

/// The length of the byte order mark, which some editors leave in the buffer, and the text after it.
pub fn split_bom(text: &str) -> (usize, &str) {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    (text.len() - rest.len(), rest)
}

/// Reads a buffer's header, with spans that count its byte order mark.
pub fn read_header(text: &str, folder_name: &str) -> Reading {
    let (bom, text) = split_bom(text);
    let reading = header::read(text, folder_name);
    Reading {
        findings: shift_findings(reading.findings, bom),
        body_start: reading.body_start + bom,
        name_span: reading.name_span.map(|span| shift(&span, bom)),
        ..reading
    }
}

/// Finds what is wrong with a buffer of settings.
pub fn read_settings(text: &str, is_workspace: bool) -> Vec<Finding> {
    let (bom, text) = split_bom(text);
    shift_findings(parse::parse(text, is_workspace).findings, bom)
}

pub fn shift(span: &Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}

fn shift_findings(mut findings: Vec<Finding>, by: usize) -> Vec<Finding> {
    for finding in &mut findings {
        finding.span = shift(&finding.span, by);
        finding.fix.iter_mut().for_each(|fix| fix.span = shift(&fix.span, by));
    }
    findings
}

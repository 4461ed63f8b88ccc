//! Whether a document is a skill, a settings file or prose, and its reading as such.

use std::ops::Range;
use std::path::Path;

use crate::catalog::Catalog;
use crate::discovery::{SKILL_FILE, fallback_name, is_skill_file_name};
use crate::disk;
use crate::header::{self, Reading};
use crate::lsp::document::{Document, Place};
use crate::model::decision::Scope;
use crate::model::problem::Finding;
use crate::settings::parse;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    Skill(&'a Place),
    /// Markdown directly in a skill folder, which is a skill only if its header says so.
    Loose(&'a Place),
    Settings {
        is_workspace: bool,
    },
    Prose,
}

impl<'a> Role<'a> {
    pub fn of(document: &'a Document, catalog: &Catalog) -> Self {
        let Some(place) = &document.place else { return Self::Prose };
        let has_extension =
            |wanted: &str| place.given.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let name = place.given.file_name().unwrap_or_default();
        let folders = || catalog.inputs.sources().flat_map(|source| &source.folders);
        let is_directly_in =
            |folder: &Path| [&place.given, &place.real].iter().any(|it| it.parent() == Some(folder));
        if has_extension("json") {
            settings_scope(place, catalog)
                .map_or(Self::Prose, |it| Self::Settings { is_workspace: it == Scope::Workspace })
        } else if name == SKILL_FILE || (is_skill_file_name(name) && folders().any(|it| place.is_in(it))) {
            Self::Skill(place)
        } else if has_extension("md") && folders().any(|folder| is_directly_in(folder)) {
            Self::Loose(place)
        } else {
            Self::Prose
        }
    }

    /// What `text` says as a skill, if it is one.
    pub fn read_skill(self, text: &str) -> Option<(&'a Place, Reading)> {
        let (Self::Skill(place) | Self::Loose(place)) = self else { return None };
        let reading = read_header(text, &fallback_name(&place.given));
        let is_claimed =
            reading.declares_name_and_description || (reading.has_header && reading.header.is_none());
        (is_claimed || matches!(self, Self::Skill(_))).then_some((place, reading))
    }
}

fn settings_scope(place: &Place, catalog: &Catalog) -> Option<Scope> {
    let mut layers = catalog.inputs.settings.layers.iter();
    let applied = layers.find(|layer| disk::symlink_chain(&layer.path).last() == Some(&place.real));
    let of_any_workspace = place.given.ends_with(disk::WORKSPACE_SETTINGS).then_some(Scope::Workspace);
    applied.map(|layer| layer.scope).or(of_any_workspace)
}

/// The length of the byte order mark, which some editors leave in the buffer, and the text after it.
pub fn split_bom(text: &str) -> (usize, &str) {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    (text.len() - rest.len(), rest)
}

/// [`header::read`] for a buffer.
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

/// What is wrong with a buffer of settings.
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

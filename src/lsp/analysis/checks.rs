//! What is wrong with a document, and what would mend it.
//!
//! A check costs a pass over the text, plus a bounded number of passes over the catalog.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::role::{self, Role};
use super::spelling::Speller;
use super::switch::{self, Switch};
use super::{links, symbol};
use crate::catalog::{Catalog, Lookup};
use crate::header::Reading;
use crate::lsp::document::{Document, Place};
use crate::model::name;
use crate::model::problem::{Finding, Fix, ProblemCode, Severity};
use crate::model::skill::{self, Caller, Reason};
use crate::text::mentions::Mention;

/// Editors show no more than this for one file.
const MAX_NOTES: usize = 1000;
const DEAD_LINK: &str = "dead_link";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Error,
    Warning,
    Remark,
}

#[derive(Debug, Clone)]
pub struct Note {
    pub span: Range<usize>,
    pub weight: Weight,
    pub code: String,
    pub message: String,
    pub cures: Vec<Cure>,
}

#[derive(Debug, Clone)]
pub enum Cure {
    Fix(Fix),
    /// The reference to put in the note's span.
    Reference(String),
    Switch(Switch),
}

impl Note {
    fn warning(span: Range<usize>, code: impl ToString, message: String) -> Self {
        Self { span, weight: Weight::Warning, code: code.to_string(), message, cures: Vec::new() }
    }
}

impl From<Finding> for Note {
    fn from(Finding { severity, code, message, span, fix }: Finding) -> Self {
        Self {
            weight: if severity == Severity::Error { Weight::Error } else { Weight::Warning },
            cures: fix.map(Cure::Fix).into_iter().collect(),
            ..Self::warning(span, code, message)
        }
    }
}

/// The notes that touch `within`, in the order of the text.
pub fn check(
    document: &Document,
    catalog: &Arc<Catalog>,
    within: Range<usize>,
    speller: &mut Speller,
) -> Vec<Note> {
    speller.begin_check(catalog);
    let (text, role) = (document.text.as_str(), Role::of(document, catalog));
    let touches = |span: &Range<usize>| span.start <= within.end && within.start <= span.end;
    let mut notes = Vec::new();
    if let Role::Settings { is_workspace } = role {
        notes.extend(role::read_settings(text, is_workspace).into_iter().map(Note::from));
    } else {
        let mentions = catalog.mentions(text).into_iter().filter(|mention| touches(&mention.span));
        notes.extend(check_references(catalog, mentions, speller).take(MAX_NOTES));
    }
    if let Some((place, reading)) = role.read_skill(text) {
        notes.extend(check_links(text, place, &reading).filter(|note| touches(&note.span)).take(MAX_NOTES));
        notes.extend(check_standing(catalog, place, &reading));
        notes.extend(reading.findings.into_iter().map(Note::from));
    }
    notes.retain(|note| touches(&note.span));
    notes.sort_by_key(|note| note.span.start);
    notes.truncate(MAX_NOTES);
    notes
}

fn check_references<'a>(
    catalog: &Catalog,
    mentions: impl Iterator<Item = Mention<'a>>,
    speller: &mut Speller,
) -> impl Iterator<Item = Note> {
    let mut verdicts = HashMap::new();
    mentions.filter_map(move |mention| {
        let verdict = verdicts
            .entry((mention.namespace, mention.name))
            .or_insert_with(|| check_reference(catalog, &mention, speller).map(Box::new));
        Some(Note { span: mention.span, ..verdict.as_deref()?.clone() })
    })
}

fn check_reference(catalog: &Catalog, mention: &Mention<'_>, speller: &mut Speller) -> Option<Note> {
    let lookup = catalog.find_reference(mention.namespace, mention.name);
    let reason = lookup.usable_by(Caller::User).err()?;
    let weight = match reason {
        Reason::NotFound => return check_spelling(catalog, mention, speller),
        // It names the host's own command, which works.
        Reason::Reserved => return None,
        // Instructions for the model may well name it.
        Reason::NotUserInvocable => Weight::Remark,
        _ => Weight::Warning,
    };
    let reference = skill::reference(mention.namespace, mention.name);
    let message = format!("{reference}: {}", catalog.describe(lookup, Caller::User));
    let cures = switch::switch_on(catalog, lookup).map(Cure::Switch).into_iter().collect();
    Some(Note { weight, cures, ..Note::warning(mention.span.clone(), reason, message) })
}

/// Only in a known namespace: anything else may be a path, or another program's command.
fn check_spelling(catalog: &Catalog, mention: &Mention<'_>, speller: &mut Speller) -> Option<Note> {
    let label = catalog.namespace(mention.namespace)?.label.as_deref()?;
    let near = speller.suggestions(label, mention.name);
    let question = near.first().map(|nearest| format!("; did you mean {nearest}?")).unwrap_or_default();
    let message = format!("{label} has no skill named {}{question}", mention.name);
    let cures = near.into_iter().map(Cure::Reference).collect();
    Some(Note { cures, ..Note::warning(mention.span.clone(), Reason::NotFound, message) })
}

fn check_links(text: &str, place: &Place, reading: &Reading) -> impl Iterator<Item = Note> {
    let (start, folder) = (reading.body_start, place.given.parent().unwrap_or(&place.given));
    links::dead(&text[start..], folder).map(move |(span, target)| {
        let message = format!("there is nothing at {target}; links start from the skill's own folder");
        Note::warning(role::shift(&span, start), DEAD_LINK, message)
    })
}

/// What the text alone cannot tell: that a namesake wins, or that something is wrong beside the file.
fn check_standing(catalog: &Catalog, place: &Place, reading: &Reading) -> Vec<Note> {
    let Some(header) = &reading.header else { return Vec::new() };
    let Some(skill) = symbol::skills_of_file(catalog, &name::key(&header.name), &place.real).next() else {
        return Vec::new();
    };
    let span = reading.name_span.clone().unwrap_or_default();
    let shadowed = skill
        .shadowed_by()
        .map(|_| (ProblemCode::Shadowed, catalog.describe(Lookup::Skill(skill), Caller::User)));
    let beside =
        skill.file.problems.iter().filter(|it| it.line.is_none()).map(|it| (it.code, it.message.clone()));
    shadowed
        .into_iter()
        .chain(beside)
        .map(|(code, message)| Note::warning(span.clone(), code, message))
        .collect()
}

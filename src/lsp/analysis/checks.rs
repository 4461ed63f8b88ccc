//! What is wrong with a document, and what would fix it.
//!
//! A check costs a pass over the text, plus a bounded number of passes over the catalog.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::document_kind::{self, DocumentKind};
use super::spelling::SuggestionCache;
use super::switch::{self, SwitchOnCall};
use super::symbol;
use crate::advice;
use crate::catalog::{Catalog, Lookup};
use crate::check::dead_links;
use crate::header::Reading;
use crate::lsp::document::{Document, EditorPath};
use crate::model::name;
use crate::model::problem::{Finding, Fix, ProblemCode, Severity};
use crate::model::skill::{self, Caller, Reason};
use crate::text::mentions::Mention;

/// Editors show no more than this for one file.
const MAX_PROBLEMS: usize = 1000;

/// How serious a problem is. An editor has one more level than a catalog's [`Severity`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Information,
}

/// A problem at one place in a document.
#[derive(Debug, Clone)]
pub struct DocumentProblem {
    pub span: Range<usize>,
    pub level: Level,
    pub code: String,
    pub message: String,
    /// The best fix comes first.
    pub fixes: Vec<QuickFix>,
}

/// One way to fix a problem: an edit of the document, or a change of a switch.
#[derive(Debug, Clone)]
pub enum QuickFix {
    Edit(Fix),
    Switch(SwitchOnCall),
}

impl DocumentProblem {
    fn warning(span: Range<usize>, code: impl ToString, message: String) -> Self {
        Self { span, level: Level::Warning, code: code.to_string(), message, fixes: Vec::new() }
    }
}

impl From<Finding> for DocumentProblem {
    fn from(Finding { severity, code, message, span, fix }: Finding) -> Self {
        Self {
            level: if severity == Severity::Error { Level::Error } else { Level::Warning },
            fixes: fix.map(QuickFix::Edit).into_iter().collect(),
            ..Self::warning(span, code, message)
        }
    }
}

/// The problems that touch `within`, in the order of the text.
pub fn check(
    document: &Document,
    catalog: &Arc<Catalog>,
    within: Range<usize>,
    suggestions: &mut SuggestionCache,
) -> Vec<DocumentProblem> {
    suggestions.begin_check(catalog);
    let (text, kind) = (document.text.as_str(), DocumentKind::of(document, catalog));
    let touches = |span: &Range<usize>| span.start <= within.end && within.start <= span.end;
    let mut problems = Vec::new();
    if let DocumentKind::Settings { is_workspace } = kind {
        problems
            .extend(document_kind::read_settings(text, is_workspace).into_iter().map(DocumentProblem::from));
    } else {
        let mentions = catalog.mentions(text).into_iter().filter(|mention| touches(&mention.span));
        problems.extend(check_references(catalog, mentions, suggestions).take(MAX_PROBLEMS));
    }
    if let Some((path, reading)) = kind.read_skill(text) {
        problems.extend(
            check_links(text, path, &reading).filter(|problem| touches(&problem.span)).take(MAX_PROBLEMS),
        );
        problems.extend(check_in_catalog(catalog, path, &reading));
        problems.extend(reading.findings.into_iter().map(DocumentProblem::from));
    }
    problems.retain(|problem| touches(&problem.span));
    problems.sort_by_key(|problem| problem.span.start);
    problems.truncate(MAX_PROBLEMS);
    problems
}

/// Each distinct reference is checked once, however often it stands in the text.
fn check_references<'a>(
    catalog: &Catalog,
    mentions: impl Iterator<Item = Mention<'a>>,
    suggestions: &mut SuggestionCache,
) -> impl Iterator<Item = DocumentProblem> {
    let mut verdicts = HashMap::new();
    mentions.filter_map(move |mention| {
        let verdict = verdicts
            .entry((mention.namespace, mention.name))
            .or_insert_with(|| check_reference(catalog, &mention, suggestions).map(Box::new));
        let mut problem = DocumentProblem { span: mention.span, ..verdict.as_deref()?.clone() };
        for fix in &mut problem.fixes {
            if let QuickFix::Edit(fix) = fix {
                fix.span = problem.span.clone();
            }
        }
        Some(problem)
    })
}

fn check_reference(
    catalog: &Catalog,
    mention: &Mention<'_>,
    suggestions: &mut SuggestionCache,
) -> Option<DocumentProblem> {
    let lookup = catalog.find_reference(mention.namespace, mention.name);
    let reason = lookup.usable_by(Caller::User).err()?;
    let level = match reason {
        Reason::NotFound => return check_spelling(catalog, mention, suggestions),
        // It names the host's own command, which works.
        Reason::Reserved => return None,
        // Instructions for the model may well name it.
        Reason::NotUserInvocable => Level::Information,
        _ => Level::Warning,
    };
    let reference = skill::reference(mention.namespace, mention.name);
    let message = format!("{reference}: {}", advice::describe(catalog, lookup, Caller::User));
    let fixes = switch::switch_on(catalog, lookup).map(QuickFix::Switch).into_iter().collect();
    Some(DocumentProblem { level, fixes, ..DocumentProblem::warning(mention.span.clone(), reason, message) })
}

/// Only a name in a known namespace is checked. Any other may be a path, or another program's command.
fn check_spelling(
    catalog: &Catalog,
    mention: &Mention<'_>,
    suggestions: &mut SuggestionCache,
) -> Option<DocumentProblem> {
    let label = catalog.namespace(mention.namespace)?.label.as_deref()?;
    let near = suggestions.near_names(label, mention.name);
    let question = near.first().map(|nearest| format!("; did you mean {nearest}?")).unwrap_or_default();
    let message = format!("{label} has no skill named {}{question}", mention.name);
    let change_to = |reference: String| {
        let title = format!("Change to {reference}");
        QuickFix::Edit(Fix { title, span: mention.span.clone(), replacement: reference, automatic: false })
    };
    let fixes = near.into_iter().map(change_to).collect();
    Some(DocumentProblem {
        fixes,
        ..DocumentProblem::warning(mention.span.clone(), Reason::NotFound, message)
    })
}

fn check_links(text: &str, path: &EditorPath, reading: &Reading) -> impl Iterator<Item = DocumentProblem> {
    let (start, folder) = (reading.body_start, path.given.parent().unwrap_or(&path.given));
    dead_links(&text[start..], folder).map(move |(span, message)| {
        DocumentProblem::warning(document_kind::shift(&span, start), ProblemCode::DeadLink, message)
    })
}

/// Finds what the text alone cannot tell: that a namesake wins, or that something is wrong beside the file.
fn check_in_catalog(catalog: &Catalog, path: &EditorPath, reading: &Reading) -> Vec<DocumentProblem> {
    let Some(header) = &reading.header else { return Vec::new() };
    let Some(skill) = symbol::skills_of_file(catalog, &name::key(&header.name), &path.real).next() else {
        return Vec::new();
    };
    let span = reading.name_span.clone().unwrap_or_default();
    let shadowed = skill
        .shadowed_by()
        .map(|_| (ProblemCode::Shadowed, advice::describe(catalog, Lookup::Skill(skill), Caller::User)));
    let beside =
        skill.file.problems.iter().filter(|it| it.line.is_none()).map(|it| (it.code, it.message.clone()));
    shadowed
        .into_iter()
        .chain(beside)
        .map(|(code, message)| DocumentProblem::warning(span.clone(), code, message))
        .collect()
}

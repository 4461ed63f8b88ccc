//! The skill that a place in a document stands for, and the skills that a query finds.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::role::Role;
use crate::catalog::{Catalog, Lookup, Namespace, Row};
use crate::lsp::document::Document;
use crate::model::name;
use crate::text::mentions::Mention;

/// A reference, or the `name` in a skill's own header.
pub struct Symbol<'a> {
    pub span: Range<usize>,
    /// The span less the slash and the namespace.
    pub name_span: Range<usize>,
    /// Never `NotFound`.
    pub lookup: Lookup<'a>,
}

/// The cursor may also stand just past the end.
pub fn at<'a>(document: &Document, catalog: &'a Catalog, offset: usize) -> Option<Symbol<'a>> {
    let text = document.text.as_str();
    let touches = |span: &Range<usize>| span.start <= offset && offset <= span.end;
    if let Some(mention) = catalog.mentions(text).into_iter().find(|mention| touches(&mention.span)) {
        let lookup = Some(look_up(catalog, &mention)).filter(|it| !matches!(it, Lookup::NotFound(_)))?;
        return Some(Symbol { name_span: name_span(&mention), span: mention.span, lookup });
    }
    let (place, reading) = Role::of(document, catalog).read_skill(text)?;
    let span = reading.name_span.filter(touches)?;
    // By file, since the buffer may already hold another name than the catalog.
    let lookup = catalog.namespaces.iter().find_map(|namespace| {
        let row = namespace.rows.iter().find(|row| row.found.real.as_os_str() == place.real.as_os_str())?;
        Some(Lookup::Skill(namespace, row))
    })?;
    Some(Symbol { name_span: span.clone(), span, lookup })
}

pub fn name_span(mention: &Mention<'_>) -> Range<usize> {
    mention.span.end - mention.name.len()..mention.span.end
}

/// What resolution finds or, failing that, the skill of an extension whose name a root holds.
pub fn look_up<'a>(catalog: &'a Catalog, mention: &Mention<'_>) -> Lookup<'a> {
    let found = catalog.find_reference(mention.namespace, mention.name);
    let known_label = mention.namespace.filter(|_| catalog.namespace(mention.namespace).is_some());
    let (Lookup::NotFound(_), Some(label)) = (found, known_label.map(name::key)) else { return found };
    let rivals = catalog.namespaces.iter().filter(|it| it.label().is_some_and(|it| name::key(it) == label));
    rivals.map(|rival| rival.find(mention.name)).find(|it| it.skill().is_some()).unwrap_or(found)
}

/// The rows of one real file, which has one in each namespace that reaches it.
pub fn rows_of_file<'a>(
    catalog: &'a Catalog,
    key: &str,
    real: &Path,
) -> impl Iterator<Item = (&'a Namespace, &'a Row)> {
    catalog.namespaces.iter().filter_map(move |namespace| {
        Some((namespace.as_ref(), namespace.namesakes(key).iter().find(|row| *row.found.real == *real)?))
    })
}

/// The best fuzzy matches among all skills, on or off. One that several catalogs share comes once.
pub fn search<'a>(catalogs: &'a [Arc<Catalog>], query: &str, limit: usize) -> Vec<(&'a Catalog, &'a Row)> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut chars) = (Matcher::new(Config::DEFAULT), Vec::new());
    let rows = catalogs.iter().flat_map(|catalog| catalog.rows().map(|row| (catalog.as_ref(), row)));
    let mut scored: Vec<_> = rows
        .filter_map(|(catalog, row)| {
            let reference = &row.skill.reference;
            let score = pattern.score(Utf32Str::new(reference, &mut chars), &mut matcher)?;
            Some(((Reverse(score), reference.len(), reference), (catalog, row)))
        })
        .collect();
    scored.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    let best = scored.into_iter().map(|(_, found)| found);
    best.filter(|(_, row)| seen.insert((&row.skill.reference, &row.skill.path))).take(limit).collect()
}

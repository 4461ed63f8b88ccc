//! The skill that a place in a document stands for, and the skills that a query finds.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::document_kind::DocumentKind;
use crate::catalog::{Catalog, Lookup, SkillView};
use crate::lsp::document::Document;
use crate::lsp::sessions::FolderCatalogs;
use crate::model::name;
use crate::text::mentions::Mention;

/// A reference, or the `name` in a skill's own header.
pub struct Symbol<'a> {
    pub span: Range<usize>,
    /// The span less the slash and the namespace.
    pub name_span: Range<usize>,
    /// This is never `NotFound`.
    pub lookup: Lookup<'a>,
}

/// The symbol under the cursor, which may also stand just past its end.
pub fn at<'a>(document: &Document, catalog: &'a Catalog, offset: usize) -> Option<Symbol<'a>> {
    let text = document.text.as_str();
    let touches = |span: &Range<usize>| span.start <= offset && offset <= span.end;
    if let Some(mention) = catalog.mentions(text).into_iter().find(|mention| touches(&mention.span)) {
        let lookup = Some(catalog.find_reference(mention.namespace, mention.name))
            .filter(|it| !matches!(it, Lookup::NotFound(_)))?;
        return Some(Symbol { name_span: name_span(&mention), span: mention.span, lookup });
    }
    let (path, reading) = DocumentKind::of(document, catalog).read_skill(text)?;
    let span = reading.name_span.filter(touches)?;
    // The skill is found by its file, since the buffer may already hold another name than the catalog.
    let lookup =
        Lookup::Skill(catalog.skills().find(|it| it.file.real.as_os_str() == path.real.as_os_str())?);
    Some(Symbol { name_span: span.clone(), span, lookup })
}

pub fn name_span(mention: &Mention<'_>) -> Range<usize> {
    mention.span.end - mention.name.len()..mention.span.end
}

/// The skills of one real file, which is one in each namespace that reaches it.
pub fn skills_of_file<'a>(
    catalog: &'a Catalog,
    key: &str,
    real: &Path,
) -> impl Iterator<Item = SkillView<'a>> {
    catalog
        .namespaces
        .iter()
        .filter_map(move |it| catalog.namesakes(it, key).find(|skill| *skill.file.real == *real))
}

/// The best fuzzy matches among all skills, on or off. One that several catalogs share comes once.
pub fn search<'a>(catalogs: &'a FolderCatalogs, query: &str, limit: usize) -> Vec<SkillView<'a>> {
    let query: String = name::key(query).split_whitespace().collect();
    let best = catalogs.all().flat_map(|catalog| {
        catalog.fuzzy_matches(&Vec::from_iter(&catalog.namespaces), &query, false).take(limit)
    });
    let mut seen = HashSet::new();
    best.filter(|skill| seen.insert((skill.reference(), &skill.file.path))).collect()
}

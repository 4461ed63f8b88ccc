//! Hover, definition, references and workspace symbols.

use std::sync::Arc;

use tower_lsp::ls_types::{Hover, HoverContents, Location, Position, Range, SymbolInformation, SymbolKind};

use super::analysis::fields::FieldLine;
use super::analysis::role::{self, Role};
use super::analysis::{references, symbol};
use super::card::{self, Card};
use super::document::Document;
use super::files::Files;
use crate::catalog::Catalog;
use crate::discovery::{SkillFile, fallback_name};

const MAX_SYMBOLS: usize = 200;

pub fn hover(document: &Document, catalog: &Catalog, position: Position, markdown: bool) -> Option<Hover> {
    let (text, offset) = (document.text.as_str(), document.text.offset(position));
    let (content, span) = match symbol::at(document, catalog, offset) {
        Some(it) => (Card::full(catalog, it.lookup, &text[it.span.clone()]).render(markdown), it.span),
        None => {
            let line =
                FieldLine::at(Role::of(document, catalog), text, offset).filter(|it| offset <= it.key.end)?;
            (card::field(line.field()?, markdown), line.key)
        }
    };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(document.text.range(&span)) })
}

pub fn definition(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    files: &Files,
) -> Option<Location> {
    skill_at(document, catalog, position).map(|skill| declaration(skill, files))
}

pub fn references(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    files: &Files,
    with_declaration: bool,
) -> Option<Vec<Location>> {
    let skill = skill_at(document, catalog, position)?;
    let mut locations = Vec::from_iter(with_declaration.then(|| declaration(skill, files)));
    for (document, references) in references::search(catalog, files, skill, document).found {
        let mut ranges = document.text.ranges();
        locations
            .extend(references.iter().map(|it| Location::new(document.uri.clone(), ranges.of(&it.span))));
    }
    Some(locations)
}

pub fn symbols(catalogs: &[Arc<Catalog>], query: &str, files: &Files) -> Vec<SymbolInformation> {
    let found = symbol::search(catalogs, query, MAX_SYMBOLS).into_iter();
    found
        .map(|skill| {
            let standing = match skill.status() {
                status if status.is_shadowed => " (shadowed)",
                status if status.disabled_reason.is_some() => " (off)",
                _ => "",
            };
            #[expect(deprecated, reason = "the type has no constructor")]
            SymbolInformation {
                name: skill.reference(),
                kind: SymbolKind::FUNCTION,
                location: Location::new(files.uri(&skill.file.real), Range::default()),
                container_name: Some(card::source(skill) + standing),
                tags: None,
                deprecated: None,
            }
        })
        .collect()
}

/// A broken skill counts, since going there is how to mend it.
fn skill_at<'a>(document: &Document, catalog: &'a Catalog, position: Position) -> Option<&'a SkillFile> {
    Some(symbol::at(document, catalog, document.text.offset(position))?.lookup.file()?.0)
}

/// The name in the skill's header, else the top of its file.
fn declaration(skill: &SkillFile, files: &Files) -> Location {
    // A broken skill may be one that discovery refused to read.
    let name = skill.header.as_ref().and_then(|_| {
        let document = files.read(&skill.real).ok()?;
        let span = role::read_header(document.text.as_str(), &fallback_name(&skill.path)).name_span?;
        Some(document.text.range(&span))
    });
    Location::new(files.uri(&skill.real), name.unwrap_or_default())
}

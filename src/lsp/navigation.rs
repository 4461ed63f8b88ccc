//! Hover, definition, references and workspace symbols.

use tower_lsp::ls_types::{Hover, HoverContents, Location, Position, Range, SymbolInformation, SymbolKind};

use super::analysis::document_kind::{self, DocumentKind};
use super::analysis::fields::FieldLine;
use super::analysis::references::{Search, Snapshot};
use super::analysis::{file_types, symbol};
use super::document::Document;
use super::files::EditorFiles;
use super::sessions::FolderCatalogs;
use super::summary::{self, Summary};
use crate::catalog::Catalog;
use crate::discovery::{SkillFile, fallback_name};

const MAX_SYMBOLS: usize = 200;

pub fn hover(document: &Document, catalog: &Catalog, position: Position, markdown: bool) -> Option<Hover> {
    let (text, offset) = (document.text.as_str(), document.text.offset(position));
    let (content, span) = match symbol::at(document, catalog, offset) {
        Some(it) => (Summary::full(catalog, it.lookup, &text[it.span.clone()]).render(markdown), it.span),
        None => {
            let line = FieldLine::at(DocumentKind::of(document, catalog), text, offset)
                .filter(|it| offset <= it.key.end)?;
            (summary::field(line.field()?, markdown), line.key)
        }
    };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(document.text.range(&span)) })
}

/// A broken skill has a definition too, since going there is how to fix it.
pub fn definition(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    files: &EditorFiles,
) -> Option<Location> {
    let (file, _) = symbol::at(document, catalog, document.text.offset(position))?.lookup.file()?;
    Some(declaration(file, files))
}

pub fn references(snapshot: &Snapshot, position: Position, with_declaration: bool) -> Option<Vec<Location>> {
    let Snapshot { asked_in, catalog, files, .. } = snapshot;
    let search =
        Search::new(snapshot, symbol::at(asked_in, catalog, asked_in.text.offset(position))?.lookup)?;
    let mut locations = Vec::from_iter(with_declaration.then(|| declaration(search.file, files)));
    for (document, references) in search.run(file_types::is_prose, |it| search.references_in(it)).by_document
    {
        let mut ranges = document.text.ranges();
        locations
            .extend(references.iter().map(|it| Location::new(document.uri.clone(), ranges.of(&it.span))));
    }
    Some(locations)
}

pub fn symbols(catalogs: &FolderCatalogs, query: &str, files: &EditorFiles) -> Vec<SymbolInformation> {
    let found = symbol::search(catalogs, query, MAX_SYMBOLS).into_iter();
    found
        .map(|skill| {
            let status_text = match skill.status() {
                status if status.is_shadowed => " (shadowed)",
                status if status.disabled_reason.is_some() => " (off)",
                _ => "",
            };
            #[expect(deprecated, reason = "the type has no constructor")]
            SymbolInformation {
                name: skill.reference(),
                kind: SymbolKind::FUNCTION,
                location: Location::new(files.uri(&skill.file.real), Range::default()),
                container_name: Some(summary::source(skill) + status_text),
                tags: None,
                deprecated: None,
            }
        })
        .collect()
}

/// A skill is declared at the name in its header, or else at the top of its file.
fn declaration(skill: &SkillFile, files: &EditorFiles) -> Location {
    // A broken skill may be one that discovery refused to read.
    let name = skill.header.as_ref().and_then(|_| {
        let document = files.read(&skill.real).ok()?;
        let span =
            document_kind::read_header(document.text.as_str(), &fallback_name(&skill.path)).name_span?;
        Some(document.text.range(&span))
    });
    Location::new(files.uri(&skill.real), name.unwrap_or_default())
}

//! Puts a rename in LSP's terms.

use tower_lsp::ls_types::*;

use super::analysis::rename::{Edits, Plan, Renaming};
use super::analysis::symbol;
use super::capabilities::Abilities;
use super::document::Document;
use super::files::Files;
use crate::catalog::Catalog;
use crate::model::error::Result;
use crate::text::plain;

const MAX_SHOWN_CAVEATS: usize = 3;

pub struct Renamed {
    pub edit: WorkspaceEdit,
    /// What the edit leaves undone.
    pub warning: Option<String>,
}

/// Refuses before the user has typed a name, where it can.
pub fn prepare(
    document: &Document,
    catalog: &Catalog,
    position: Position,
) -> Result<Option<PrepareRenameResponse>> {
    let Some(symbol) = symbol::at(document, catalog, document.text.offset(position)) else { return Ok(None) };
    Renaming::begin(catalog, symbol.lookup)?;
    // VS Code wants the cursor inside the range, and it may be on the namespace.
    let is_on_name = document.text.offset(position) >= symbol.name_span.start;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: document.text.range(if is_on_name { &symbol.name_span } else { &symbol.span }),
        placeholder: document.text.as_str()[symbol.name_span].to_owned(),
    }))
}

pub fn rename(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    new_name: &str,
    files: &Files,
    abilities: Abilities,
) -> Result<Option<Renamed>> {
    let Some(symbol) = symbol::at(document, catalog, document.text.offset(position)) else { return Ok(None) };
    let plan =
        Renaming::begin(catalog, symbol.lookup)?.plan(new_name, files, document, abilities.moves_files)?;
    let warning = warning(&plan.caveats);
    let edit = if abilities.versioned_edits { versioned(plan, files) } else { unversioned(plan) };
    Ok(Some(Renamed { edit, warning }))
}

fn versioned(plan: Plan, files: &Files) -> WorkspaceEdit {
    let edits = plan.edits.into_iter().map(|(document, edits)| {
        DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier {
                uri: document.uri.clone(),
                version: document.version,
            },
            edits: text_edits(&document, edits).into_iter().map(OneOf::Left).collect(),
        })
    });
    let relocation = plan.relocation.map(|(from, to)| {
        let (old_uri, new_uri) = (files.uri(&from), files.uri(&to));
        DocumentChangeOperation::Op(ResourceOp::Rename(RenameFile {
            old_uri,
            new_uri,
            options: None,
            annotation_id: None,
        }))
    });
    let operations = DocumentChanges::Operations(edits.chain(relocation).collect());
    WorkspaceEdit { document_changes: Some(operations), ..Default::default() }
}

fn unversioned(plan: Plan) -> WorkspaceEdit {
    let changes =
        plan.edits.into_iter().map(|(document, edits)| (document.uri.clone(), text_edits(&document, edits)));
    WorkspaceEdit::new(changes.collect())
}

fn text_edits(document: &Document, edits: Edits) -> Vec<TextEdit> {
    let mut ranges = document.text.ranges();
    edits.into_iter().map(|(span, new)| TextEdit::new(ranges.of(&span), new)).collect()
}

fn warning(caveats: &[String]) -> Option<String> {
    let (shown, rest) = caveats.split_at(caveats.len().min(MAX_SHOWN_CAVEATS));
    let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
    (!shown.is_empty())
        .then(|| format!("The rename is not complete: {}{more}", plain::one_line(&shown.join("; "))))
}

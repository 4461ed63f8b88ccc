//! Puts a rename in LSP's terms.

use tower_lsp::ls_types::*;

use super::analysis::references::{Search, Snapshot};
use super::analysis::rename::{self, Edit, RenameEdits};
use super::analysis::symbol;
use super::client_support::ClientSupport;
use super::document::Document;
use super::files::EditorFiles;
use super::text::Ranges;
use crate::catalog::Catalog;
use crate::engine::Engine;
use crate::model::error::Result;
use crate::text::plain;

/// The warning names this many of the things left undone. The log has them all.
const MAX_SHOWN: usize = 3;
/// The id of the annotation on each edit that needs confirmation.
const CONFIRM: &str = "confirm";

/// A rename's edit, and the messages about what it leaves undone.
pub struct Renamed {
    pub edit: WorkspaceEdit,
    pub left_undone: Option<LeftUndone>,
}

/// What a rename leaves undone, in short and in full.
pub struct LeftUndone {
    pub warning: String,
    pub log: String,
}

/// Gives the name to edit. Where it can, it refuses before the user has typed a new one.
pub fn prepare(
    document: &Document,
    catalog: &Catalog,
    position: Position,
) -> Result<Option<PrepareRenameResponse>> {
    let Some(symbol) = symbol::at(document, catalog, document.text.offset(position)) else { return Ok(None) };
    rename::check_skill(catalog, symbol.lookup)?;
    // VS Code wants the cursor inside the range, and it may be on the namespace.
    let is_on_name = document.text.offset(position) >= symbol.name_span.start;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: document.text.range(if is_on_name { &symbol.name_span } else { &symbol.span }),
        placeholder: document.text.as_str()[symbol.name_span].to_owned(),
    }))
}

pub fn rename(
    engine: &Engine,
    snapshot: &Snapshot,
    position: Position,
    new_name: &str,
    client: ClientSupport,
) -> Result<Option<Renamed>> {
    let Snapshot { asked_in, catalog, files, .. } = snapshot;
    let Some(symbol) = symbol::at(asked_in, catalog, asked_in.text.offset(position)) else { return Ok(None) };
    let skill = rename::check_skill(catalog, symbol.lookup)?;
    let search = Search { snapshot, file: skill.file, source: &skill.source.source };
    let edits = rename::work_out(engine, &search, skill, new_name, client)?;
    let left_undone = describe(&edits.left_undone);
    let edit = if client.versioned_edits { versioned(edits, files) } else { unversioned(edits) };
    Ok(Some(Renamed { edit, left_undone }))
}

fn versioned(RenameEdits { by_document, moved, .. }: RenameEdits, files: &EditorFiles) -> WorkspaceEdit {
    let needs_confirmation = by_document.iter().flat_map(|(_, edits)| edits).any(|it| it.needs_confirmation);
    let mut operations = Vec::new();
    for (document, edits) in by_document {
        let mut ranges = document.text.ranges();
        let annotate = |edit: Edit| match (edit.needs_confirmation, text_edit(edit, &mut ranges)) {
            (true, text_edit) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: CONFIRM.into() }),
            (false, text_edit) => OneOf::Left(text_edit),
        };
        let text_document =
            OptionalVersionedTextDocumentIdentifier { uri: document.uri.clone(), version: document.version };
        let edits = edits.into_iter().map(annotate).collect();
        operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits }));
    }
    if let Some((from, to)) = moved {
        let (old_uri, new_uri) = (files.uri(&from), files.uri(&to));
        let rename = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
        operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
    }
    let annotation = ChangeAnnotation {
        label: "Text that may not mean the skill".into(),
        needs_confirmation: Some(true),
        description: Some(
            "It lies outside skills, commands and instruction files, or looks like a URL.".into(),
        ),
    };
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        change_annotations: needs_confirmation.then(|| [(CONFIRM.into(), annotation)].into()),
        changes: None,
    }
}

fn unversioned(edits: RenameEdits) -> WorkspaceEdit {
    let changes = edits.by_document.into_iter().map(|(document, edits)| {
        let mut ranges = document.text.ranges();
        (document.uri.clone(), edits.into_iter().map(|edit| text_edit(edit, &mut ranges)).collect())
    });
    WorkspaceEdit::new(changes.collect())
}

fn text_edit(edit: Edit, ranges: &mut Ranges<'_>) -> TextEdit {
    TextEdit::new(ranges.of(&edit.span), edit.new_text)
}

fn describe(left_undone: &[String]) -> Option<LeftUndone> {
    let lines: Vec<_> = left_undone.iter().map(|line| plain::one_line(line)).collect();
    let (shown, rest) = lines.split_at(lines.len().min(MAX_SHOWN));
    let more = if rest.is_empty() { String::new() } else { format!(" (and {} more in the log)", rest.len()) };
    (!lines.is_empty()).then(|| LeftUndone {
        warning: format!("The rename is not complete: {}{more}", shown.join("; ")),
        log: format!("The rename is not complete:\n{}", lines.join("\n")),
    })
}

//! What this server can do, and what matters of what the client can.

use serde_json::json;
use tower_lsp::ls_types::*;

use super::{actions, completion};
use crate::protocol::Handshake;

/// A client that says nothing on a subject is taken to be able.
#[derive(Debug, Clone, Copy, Default)]
pub struct Abilities {
    pub markdown_in_completion: bool,
    pub markdown_in_hover: bool,
    pub versioned_edits: bool,
    pub moves_files: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let has_markdown =
            |formats: Option<&Vec<_>>| formats.is_none_or(|it| it.contains(&MarkupKind::Markdown));
        let document = client.text_document.as_ref();
        let item = document.and_then(|it| it.completion.as_ref()?.completion_item.as_ref());
        let edit = client.workspace.as_ref().and_then(|it| it.workspace_edit.as_ref());
        let moves_files = edit.is_none_or(|it| {
            it.resource_operations.iter().flatten().any(|it| *it == ResourceOperationKind::Rename)
        });
        Self {
            markdown_in_completion: has_markdown(item.and_then(|it| it.documentation_format.as_ref())),
            markdown_in_hover: has_markdown(
                document.and_then(|it| it.hover.as_ref()?.content_format.as_ref()),
            ),
            versioned_edits: moves_files || edit.is_some_and(|it| it.document_changes == Some(true)),
            moves_files,
        }
    }
}

/// References stay plain text, so there are no semantic tokens and no document links.
pub fn of_server(handshake: &Handshake) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions =
        CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(completion::TRIGGERS.map(String::from).into()),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![actions::APPLY_SWITCH.into()],
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            ..Default::default()
        }),
        experimental: Some(json!({"skillcar": handshake})),
        ..Default::default()
    }
}

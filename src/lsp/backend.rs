//! The LSP methods. Each converts its params, calls on, and converts the result.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{self, Result};
use tower_lsp::ls_types::*;
use tower_lsp::{Client, LanguageServer};

use super::completion;
use super::document::Place;
use super::editor::{Abilities, Editor};
use crate::engine::Engine;
use crate::model::error::{self, Error, ErrorCode};
use crate::protocol::{self, Handshake, InitializationOptions};

pub struct Backend {
    engine: Arc<Engine>,
    editor: Arc<Editor>,
}

impl Backend {
    pub fn new(engine: Arc<Engine>, _client: Client, _runtime: Handle) -> Self {
        Self { editor: Arc::new(Editor::new(engine.clone())), engine }
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = read_options(params.initialization_options)?;
        let (trusted, reserved) =
            (options.trusted.unwrap_or(true), options.reserved_names.unwrap_or_default());
        #[expect(deprecated, reason = "many clients send nothing else")]
        let folders: Vec<_> = match params.workspace_folders {
            Some(folders) => folders.iter().map(|folder| Place::of(&folder.uri)).collect(),
            None => params.root_uri.iter().map(Place::of).collect(),
        };
        let cwd = folders.first().and_then(Option::as_ref).map(|folder| folder.real.as_path());
        let handshake = self.engine.initialize(cwd, trusted, &reserved).or_else(|error| {
            // An editor whose folder is gone can still use the user's own skills.
            tracing::warn!("{error}");
            self.engine.initialize(None, trusted, &reserved)
        })?;
        self.editor.sessions.start(folders.into_iter().flatten().collect(), trusted);
        self.editor.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        Ok(InitializeResult {
            capabilities: capabilities(&handshake),
            server_info: Some(ServerInfo {
                name: "skillcar".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..Default::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let places = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|it| Place::of(&it.uri)).collect::<Vec<_>>()
        };
        self.editor.sessions.change_folders(places(&params.event.added), &places(&params.event.removed));
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.editor.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.editor.change(&params.text_document.uri, params.text_document.version, params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.editor.close(&params.text_document.uri);
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let markdown = self.editor.abilities().markdown_in_completion;
        Ok(self.editor.ask(&text_document.uri, |document, view| {
            Ok(Some(completion::complete(document, &view.catalog, position, markdown).into()))
        })?)
    }
}

fn capabilities(handshake: &Handshake) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(completion::TRIGGERS.map(String::from).into()),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            ..Default::default()
        }),
        experimental: Some(json!({"skillcar": handshake})),
        ..Default::default()
    }
}

fn read_options(options: Option<Value>) -> error::Result<InitializationOptions> {
    let invalid = |cause: String| ErrorCode::InvalidParams.because(format!("initializationOptions{cause}"));
    match options {
        None => Ok(InitializationOptions::default()),
        Some(options @ Value::Object(_)) => serde_path_to_error::deserialize(options)
            .map_err(|error| invalid(format!(".{}: {}", error.path(), error.inner()))),
        Some(_) => Err(invalid(": give an object".into())),
    }
}

impl From<Error> for jsonrpc::Error {
    fn from(error: Error) -> Self {
        let code = i64::from(protocol::error_number(error.code)).into();
        Self { code, data: Some(json!(error)), message: error.message.into() }
    }
}

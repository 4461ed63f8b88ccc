//! The LSP methods. Each converts its params, calls on, and converts the result.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{self, Result};
use tower_lsp::ls_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::{self, Abilities};
use super::document::Place;
use super::editor::Editor;
use super::publisher::Publisher;
use super::{actions, completion, navigation, rename};
use crate::engine::Engine;
use crate::model::error::{self, Error, ErrorCode};
use crate::protocol::{self, InitializationOptions};

pub struct Backend {
    engine: Arc<Engine>,
    editor: Arc<Editor>,
    client: Client,
    runtime: Handle,
    abilities: OnceLock<Abilities>,
    publisher: OnceLock<Publisher>,
}

impl Backend {
    pub fn new(engine: Arc<Engine>, client: Client, runtime: Handle) -> Self {
        let editor = Arc::new(Editor::new(engine.clone()));
        Self { engine, editor, client, runtime, abilities: OnceLock::new(), publisher: OnceLock::new() }
    }

    fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    fn edited(&self, uri: Uri) {
        let start =
            || Publisher::start(&self.engine, self.editor.clone(), self.client.clone(), &self.runtime);
        self.publisher.get_or_init(start).edited(uri);
    }

    fn recheck_all(&self) {
        self.publisher.get().into_iter().for_each(Publisher::recheck_all);
    }

    fn warn(&self, message: String) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.show_message(MessageType::WARNING, message).await });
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
        self.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        Ok(InitializeResult {
            capabilities: capabilities::of_server(&handshake),
            server_info: Some(ServerInfo {
                name: "skillcar".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..Default::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        self.publisher.get().into_iter().for_each(Publisher::stop);
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let places = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|it| Place::of(&it.uri)).collect::<Vec<_>>()
        };
        self.editor.sessions.change_folders(places(&params.event.added), &places(&params.event.removed));
        self.recheck_all();
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri.clone();
        self.editor.open(params.text_document);
        self.edited(uri);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.editor.change(&params.text_document.uri, params.text_document.version, params.content_changes);
        self.edited(params.text_document.uri);
    }

    /// The file may be one that a dead link leads to, which makes no generation.
    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.recheck_all();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.editor.close(&params.text_document.uri);
        self.edited(params.text_document.uri);
    }

    /// Clients send this unasked. Settings live in skillcar's own files.
    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        let markdown = self.abilities().markdown_in_completion;
        Ok(Some(completion::complete(&document, &view.catalog, position, markdown).into()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(navigation::hover(&document, &view.catalog, position, self.abilities().markdown_in_hover))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(navigation::definition(&document, &view.catalog, position, &self.editor.files()).map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        let files = self.editor.files_of(&view);
        Ok(navigation::references(
            &document,
            &view.catalog,
            position,
            &files,
            params.context.include_declaration,
        ))
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let TextDocumentPositionParams { text_document, position } = params;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(rename::prepare(&document, &view.catalog, position)?)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let Some((document, view)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        let files = self.editor.files_of(&view);
        let renamed =
            rename::rename(&document, &view.catalog, position, &params.new_name, &files, self.abilities())?;
        Ok(renamed.map(|renamed| {
            renamed.warning.into_iter().for_each(|warning| self.warn(warning));
            renamed.edit
        }))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let is_wanted = |kinds: Vec<_>| {
            kinds.contains(&CodeActionKind::QUICKFIX) || kinds.contains(&CodeActionKind::EMPTY)
        };
        if !params.context.only.is_none_or(is_wanted) {
            return Ok(None);
        }
        let open = self.editor.document(&params.text_document.uri)?;
        Ok(open.map(|(document, view)| actions::within(&document, &view, params.range)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let catalogs = self.editor.sessions.catalogs()?;
        Ok(Some(navigation::symbols(&catalogs, &params.query, &self.editor.files()).into()))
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

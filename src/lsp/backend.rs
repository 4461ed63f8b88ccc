//! The LSP methods. Each converts its params, calls on, and converts the result.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tower_lsp::jsonrpc::{self, Result};
use tower_lsp::ls_types::*;
use tower_lsp::{Client, LanguageServer};

use super::analysis::references::Snapshot;
use super::cancellation::Cancellation;
use super::client_support::ClientSupport;
use super::document::EditorPath;
use super::editor::Editor;
use super::publisher::DiagnosticsPublisher;
use super::rename::LeftUndone;
use super::{actions, capabilities, completion, navigation, rename};
use crate::engine::Engine;
use crate::model::error::{self, Error, ErrorCode};
use crate::protocol::{self, InitializationOptions};

/// Further searches wait for one of these to end.
const MAX_SEARCHES: usize = 4;

/// The language server, whose methods tower-lsp calls.
pub struct Backend {
    engine: Arc<Engine>,
    editor: Arc<Editor>,
    client: Client,
    runtime: Handle,
    searches: Semaphore,
    client_support: OnceLock<ClientSupport>,
    publisher: OnceLock<DiagnosticsPublisher>,
}

impl Backend {
    pub fn new(engine: Arc<Engine>, client: Client, runtime: Handle) -> Self {
        let editor = Arc::new(Editor::new(engine.clone()));
        Self {
            engine,
            editor,
            client,
            runtime,
            searches: Semaphore::new(MAX_SEARCHES),
            client_support: OnceLock::new(),
            publisher: OnceLock::new(),
        }
    }

    fn client_support(&self) -> ClientSupport {
        self.client_support.get().copied().unwrap_or_default()
    }

    fn edited(&self, uri: Uri) {
        let start = || {
            DiagnosticsPublisher::start(&self.engine, self.editor.clone(), self.client.clone(), &self.runtime)
        };
        self.publisher.get_or_init(start).edited(uri);
    }

    fn recheck_all(&self) {
        self.publisher.get().into_iter().for_each(DiagnosticsPublisher::recheck_all);
    }

    fn report(&self, LeftUndone { warning, log }: LeftUndone) {
        let client = self.client.clone();
        self.runtime.spawn(async move {
            client.show_message(MessageType::WARNING, warning).await;
            client.log_message(MessageType::WARNING, log).await;
        });
    }

    /// Runs `work` on another thread. Cancelling the request drops this future, which `work` can see.
    async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Editor, Cancellation) -> error::Result<T> + Send + 'static,
    ) -> Result<T> {
        let _permit = self.searches.acquire().await;
        let ((cancellation, _cancel_on_drop), editor) = (Cancellation::new(), self.editor.clone());
        match self.runtime.spawn_blocking(move || work(&editor, cancellation)).await {
            Ok(outcome) => Ok(outcome?),
            Err(error) => std::panic::resume_unwind(error.into_panic()),
        }
    }

    /// Runs `search` in the background, on the open documents and on `uri`'s catalog as they are now.
    async fn search<T: Send + 'static>(
        &self,
        uri: &Uri,
        search: impl FnOnce(&Snapshot) -> error::Result<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some((asked_in, session)) = self.editor.document(uri)? else { return Ok(None) };
        let files = self.editor.files();
        self.in_background(move |editor, cancellation| {
            let catalogs = editor.sessions.catalogs()?;
            search(&Snapshot { asked_in, catalog: session.catalog, catalogs, files, cancellation })
        })
        .await
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = read_options(params.initialization_options)?;
        let trusted = options.trusted.unwrap_or(true);
        #[expect(deprecated, reason = "many clients send nothing else")]
        let folders: Vec<_> = match params.workspace_folders {
            Some(folders) => folders.iter().map(|folder| EditorPath::of(&folder.uri)).collect(),
            None => params.root_uri.iter().map(EditorPath::of).collect(),
        };
        let cwd = folders.first().and_then(Option::as_ref).map(|folder| folder.real.as_path());
        let handshake = self.engine.initialize(cwd, trusted, options.host_options()).or_else(|error| {
            if error.code != ErrorCode::WorkspaceMissing {
                return Err(error);
            }
            // An editor whose folder is gone can still use the user's own skills.
            tracing::warn!("{error}");
            self.engine.initialize(None, trusted, options.host_options())
        })?;
        self.editor.sessions.start(folders.into_iter().flatten().collect(), trusted);
        self.client_support
            .get_or_init(|| ClientSupport::of(&params.capabilities.experimental.unwrap_or_default()));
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
        self.publisher.get().into_iter().for_each(DiagnosticsPublisher::stop);
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let places = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|it| EditorPath::of(&it.uri)).collect::<Vec<_>>()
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

    /// The saved file may be the target of a dead link, and saving that changes no catalog.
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
        let Some((document, session)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        let markdown = self.client_support().markdown_in_completion;
        Ok(Some(completion::complete(&document, &session.catalog, position, markdown).into()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let Some((document, session)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(navigation::hover(&document, &session.catalog, position, self.client_support().markdown_in_hover))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let Some((document, session)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(navigation::definition(&document, &session.catalog, position, &self.editor.files())
            .map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let with_declaration = params.context.include_declaration;
        self.search(&text_document.uri, move |it| Ok(navigation::references(it, position, with_declaration)))
            .await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let TextDocumentPositionParams { text_document, position } = params;
        let Some((document, session)) = self.editor.document(&text_document.uri)? else { return Ok(None) };
        Ok(rename::prepare(&document, &session.catalog, position)?)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let (engine, client) = (self.engine.clone(), self.client_support());
        let rename = move |it: &Snapshot| rename::rename(&engine, it, position, &params.new_name, client);
        let Some(renamed) = self.search(&text_document.uri, rename).await? else { return Ok(None) };
        if let Some(left_undone) = renamed.left_undone {
            self.report(left_undone);
        }
        Ok(Some(renamed.edit))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let is_wanted = |kinds: Vec<_>| {
            kinds.contains(&CodeActionKind::QUICKFIX) || kinds.contains(&CodeActionKind::EMPTY)
        };
        if !params.context.only.is_none_or(is_wanted) {
            return Ok(None);
        }
        let open = self.editor.document(&params.text_document.uri)?;
        Ok(open.map(|(document, session)| actions::within(&document, &session, params.range)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.in_background(move |editor, _| {
            Ok(Some(navigation::symbols(&editor.sessions.catalogs()?, &params.query, &editor.files()).into()))
        })
        .await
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

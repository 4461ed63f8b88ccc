//! The language server: a thin front over the engine.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::ls_types::{InitializeParams, InitializeResult, ServerCapabilities, ServerInfo};
use tower_lsp::{Client, LanguageServer};

use crate::engine::Engine;
use crate::protocol::InitializationOptions;

pub struct Backend {
    engine: Arc<Engine>,
}

impl Backend {
    pub fn new(engine: Arc<Engine>, _client: Client, _runtime: Handle) -> Self {
        Self { engine }
    }
}

/// Makes what real clients send acceptable to the stricter LSP types.
pub fn normalise_params(method: &str, params: Option<Value>) -> Option<Value> {
    params.or_else(|| (method != "shutdown").then(|| json!({})))
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = params.initialization_options.map(serde_json::from_value::<InitializationOptions>);
        let options = options
            .transpose()
            .map_err(|error| Error::invalid_params(error.to_string()))?
            .unwrap_or_default();
        #[allow(deprecated)]
        let folder =
            params.workspace_folders.into_iter().flatten().next().map(|it| it.uri).or(params.root_uri);
        let cwd = folder.as_ref().and_then(|uri| uri.to_file_path());
        let handshake = (self.engine)
            .initialize(
                cwd.as_deref(),
                options.trusted.unwrap_or(true),
                &options.reserved_names.unwrap_or_default(),
            )
            .map_err(|error| Error {
                code: ErrorCode::ServerError(-32803),
                message: error.message.clone().into(),
                data: Some(json!(error)),
            })?;
        Ok(InitializeResult {
            capabilities: ServerCapabilities {
                experimental: Some(json!({"skillcar": handshake})),
                ..Default::default()
            },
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
}

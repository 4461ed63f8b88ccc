//! `skillcar mcp`: the catalog as MCP tools, prompts and skills, for agents that know no other way.
//!
//! Tools and the skills extension act as the model, prompts as the user. Nothing here changes a
//! switch, and the engine decides every read.

mod address;
mod changes;
mod handler;
mod media;
mod page;
mod prompts;
mod skills;
mod tools;
mod transport;

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use rmcp::model::JsonObject;
use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::changes::Changes;
use self::handler::Handler;
use self::transport::BoundedStdio;
use crate::catalog::SessionOptions;
use crate::engine::Engine;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{LoadParams, Loaded};

/// With the words around it, the listing fits the 2,048 characters that Claude Code keeps of a
/// tool's description.
pub const DEFAULT_BUDGET: usize = 1800;

/// Serves the workspace around `cwd` on standard input and output, until the end of input.
///
/// `budget` is the most characters that the model's listing may take.
pub fn serve(engine: Arc<Engine>, cwd: &Path, trusted: bool, budget: usize) -> io::Result<ExitCode> {
    let options = engine.options_at(cwd, trusted).map_err(io::Error::other)?;
    // MCP has no way to report the files that the agent works on.
    engine
        .open_default_session(SessionOptions { reports_touched_paths: false, ..options })
        .map_err(io::Error::other)?;
    let changes = Changes::follow(&engine, budget).map_err(io::Error::other)?;
    engine.follow_changes();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        let (transport, end_of_input) = BoundedStdio::new();
        match (Handler { engine, budget, changes, end_of_input }).serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            // A client may ask `server/discover` of one process, and then start another.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

/// Reads the arguments of a tool or a prompt.
fn parse_arguments<T: DeserializeOwned>(arguments: Option<JsonObject>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments.unwrap_or_default()))
        .map_err(|error| ErrorCode::InvalidParams.because(error.to_string()))
}

fn load(engine: &Engine, skill: String, caller: Caller, arguments: Option<String>) -> Result<Loaded> {
    let params = LoadParams { session: None, skill, caller, arguments, preview: None, expect_path: None };
    Ok(engine.load(params)?.skill)
}

impl From<Error> for ErrorData {
    fn from(Error { code, message, reason, .. }: Error) -> Self {
        let data = reason.map_or_else(|| json!({"code": code}), |it| json!({"code": code, "reason": it}));
        if code == ErrorCode::Stale {
            Self::internal_error(message, Some(data))
        } else {
            Self::invalid_params(message, Some(data))
        }
    }
}

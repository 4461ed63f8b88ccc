//! Runs the MCP server on standard input and output.

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::client::Client;
use super::connection::Connection;
use super::handler::Handler;
use super::transport::BoundedStdio;
use crate::engine::Engine;
use crate::model::agent::AgentId;

/// With the words around it, the listing fits the 2,048 characters that Claude Code keeps of a
/// tool's description.
pub const DEFAULT_BUDGET: usize = 1800;

/// Serves the workspace around `cwd` on standard input and output, until the end of input.
///
/// `agent` overrules the client's own name. `budget` is the most characters that the model's listing may take.
pub fn serve(
    engine: Arc<Engine>,
    cwd: &Path,
    trusted: bool,
    agent: Option<AgentId>,
    budget: usize,
) -> io::Result<ExitCode> {
    let options = engine.options_at(cwd, trusted).map_err(io::Error::other)?;
    crate::disk::leave_current_folder();
    let connection = Arc::new(Connection::new(engine, options, Client { agent, budget }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        let (transport, end_of_input) = BoundedStdio::new();
        match (Handler { connection, end_of_input }).serve(transport).await {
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

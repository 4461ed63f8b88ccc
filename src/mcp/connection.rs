//! Opens the session at the client's first request, which is the first to say what agent it is.

use std::sync::Arc;

use parking_lot::Mutex;

use super::changes::Changes;
use super::client::Client;
use crate::catalog::SessionOptions;
use crate::engine::Engine;
use crate::model::error::Result;

/// What the server keeps for its one client.
pub struct Connection {
    pub engine: Arc<Engine>,
    options: SessionOptions,
    /// The client as the command line describes it.
    configured: Client,
    opened: Mutex<Option<(Client, Changes)>>,
}

impl Connection {
    pub fn new(engine: Arc<Engine>, options: SessionOptions, configured: Client) -> Self {
        Self { engine, options, configured, opened: Mutex::default() }
    }

    /// The client and its changes. Only the first call's `client_name` counts.
    pub fn open(&self, client_name: &str) -> Result<(Client, Changes)> {
        let mut opened = self.opened.lock();
        if let Some(opened) = &*opened {
            return Ok(opened.clone());
        }
        let client = self.configured.identified(client_name);
        // MCP has no way to report the files that the agent works on.
        let options =
            SessionOptions { agent: client.agent, reports_touched_paths: false, ..self.options.clone() };
        self.engine.open_default_session(options)?;
        let changes = Changes::follow(&self.engine, client)?;
        self.engine.follow_changes();
        Ok(opened.insert((client, changes)).clone())
    }
}

//! A typed client that spawns `skillcar serve`, for hosts written in Rust. It runs on tokio.
//!
//! ```no_run
//! use std::process::Command;
//!
//! use skillcar::client::{Client, Options};
//! use skillcar::protocol::{InvocationResolve, InvocationVerify, Message, ResolveParams, VerifyParams};
//!
//! # async fn host() -> Result<(), skillcar::client::Error> {
//! let client = Client::spawn(Command::new("skillcar"), Options::in_folder("/src/app")).await?;
//! for skill in &client.live_catalog(None).refresh().await?.skills {
//!     println!("{}", skill.reference);
//! }
//!
//! let messages = vec![Message { source: "user".into(), text: "/api:deploy staging".into() }];
//! let resolved = client.call::<InvocationResolve>(ResolveParams { session: None, messages }).await?;
//! // A skill may be switched off meanwhile, so verify just before the model gets it.
//! let receipt = VerifyParams { session: None, receipt: resolved.receipt };
//! if client.call::<InvocationVerify>(receipt).await?.valid {
//!     resolved.skills.iter().for_each(|skill| println!("{}", skill.content));
//! }
//! client.shutdown().await
//! # }
//! ```

mod connection;
mod error;
mod events;
mod live;
mod process;

use std::process::Command;
use std::sync::Arc;

use parking_lot::Mutex;

use self::connection::Connection;
pub use self::connection::Options;
pub use self::error::Error;
use self::events::Listeners;
pub use self::events::{Event, Events};
pub use self::live::{LiveCatalog, Snapshot};
use crate::protocol::{Handshake, Method};

/// A running sidecar. Clones share it, and it ends when the last of them is dropped.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

/// What the clones of a client share, and what outlives a restart.
struct Shared {
    /// Its lock is held for the length of a restart, so that restarts take turns.
    command: tokio::sync::Mutex<Command>,
    options: Options,
    listeners: Listeners,
    connection: Mutex<Arc<Connection>>,
}

impl Client {
    /// Runs `command` with `serve` added to its arguments. Its standard error stays as it was set.
    pub async fn spawn(mut command: Command, options: Options) -> Result<Self, Error> {
        let listeners = Listeners::default();
        let connection = Connection::open(command.arg("serve"), &options, &listeners, 0).await?;
        let connection = Mutex::new(Arc::new(connection));
        Ok(Self(Arc::new(Shared { command: command.into(), options, listeners, connection })))
    }

    /// Sends one request, once. After [`Error::Disconnected`] a mutation may or may not have been made.
    pub async fn call<M: Method>(&self, params: M::Params) -> Result<M::Result, Error> {
        self.connection().call::<M>(params).await
    }

    /// The epoch, the features and the default session of the present process.
    pub fn handshake(&self) -> Handshake {
        self.connection().handshake.clone()
    }

    pub fn process_id(&self) -> u32 {
        self.connection().process.id()
    }

    /// Subscribes to every event from now on, across restarts.
    pub fn events(&self) -> Events {
        self.0.listeners.add()
    }

    /// Ends the process if it still runs, and starts another with a new epoch and a new default session.
    ///
    /// Pending calls fail and nothing is sent again. Other sessions and all receipts are gone.
    pub async fn restart(&self) -> Result<(), Error> {
        let Shared { command, options, listeners, connection } = self.0.as_ref();
        let mut command = command.lock().await;
        let old = self.connection();
        old.process.kill().await;
        let new = Connection::open(&mut command, options, listeners, old.restarts + 1).await?;
        let handshake = new.handshake.clone();
        *connection.lock() = Arc::new(new);
        listeners.notify(&Event::Restarted(handshake));
        Ok(())
    }

    /// Lets the sidecar finish its writes, and waits for it to exit.
    pub async fn shutdown(&self) -> Result<(), Error> {
        self.connection().close().await
    }

    fn connection(&self) -> Arc<Connection> {
        self.0.connection.lock().clone()
    }
}

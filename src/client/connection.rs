//! One process's life, from `initialize` to `exit`.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use jsonrpsee::core::client::{Client as Rpc, ClientBuilder, ClientT};
use jsonrpsee::core::traits::ToRpcParams;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use url::Url;

use super::Error;
use super::events::Listeners;
use super::process::Process;
use crate::model::error::ErrorCode;
use crate::protocol::{self, Handshake, InitializationOptions, Method};
use crate::server::framing::MAX_INCOMING_BYTES;

/// The limit on params leaves room for the envelope.
const MAX_PARAMS_BYTES: usize = MAX_INCOMING_BYTES - 256;

/// How to start a sidecar.
#[derive(Debug, Clone)]
pub struct Options {
    /// The cwd of the default session. Without one, open sessions with `session/open`.
    pub folder: Option<PathBuf>,
    pub trusted: bool,
    /// Bare names that the host keeps for commands of its own.
    pub reserved_names: Vec<String>,
    /// How long a call waits for its reply.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self { folder: None, trusted: true, reserved_names: Vec::new(), timeout: Duration::from_secs(60) }
    }
}

impl Options {
    /// A trusted default session in `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    fn initialize_params(&self) -> Result<Value, Error> {
        let uri = self.folder.as_ref().map(|folder| {
            let uri = path::absolute(folder).ok().and_then(|it| Url::from_file_path(it).ok());
            uri.ok_or_else(|| no_folder(folder))
        });
        let options = InitializationOptions {
            trusted: Some(self.trusted),
            reserved_names: Some(self.reserved_names.clone()),
            ..Default::default()
        };
        Ok(json!({
            "capabilities": {},
            "rootUri": uri.transpose()?.map(String::from),
            "initializationOptions": options,
        }))
    }
}

/// One sidecar process that has been initialized.
pub(super) struct Connection {
    /// How many processes this client had before.
    pub restarts: u64,
    pub handshake: Handshake,
    pub process: Process,
    rpc: Rpc,
}

impl Connection {
    pub async fn open(
        command: &mut Command,
        options: &Options,
        listeners: &Listeners,
        restarts: u64,
    ) -> Result<Self, Error> {
        let params = Params::of(&options.initialize_params()?)?;
        let (process, requests, replies) =
            Process::spawn(command, listeners.clone()).map_err(Error::Spawn)?;
        let rpc =
            ClientBuilder::default().request_timeout(options.timeout).build_with_tokio(requests, replies);
        // For an editor's sake the server goes on without a session, where a host would rather be told.
        let outcome = initialize(&rpc, params).await.and_then(|handshake| match &options.folder {
            Some(folder) if handshake.session.is_none() => Err(no_folder(folder)),
            _ => Ok(handshake),
        });
        match outcome {
            Ok(handshake) => Ok(Self { restarts, handshake, process, rpc }),
            Err(error) => {
                process.kill().await;
                Err(error)
            }
        }
    }

    pub async fn call<M: Method>(&self, params: M::Params) -> Result<M::Result, Error> {
        self.rpc.request(M::NAME, Params::of(&params)?).await.map_err(Error::from_rpc)
    }

    pub async fn close(&self) -> Result<(), Error> {
        let () = self.rpc.request("shutdown", Params(None)).await.map_err(Error::from_rpc)?;
        self.rpc.notification("exit", Params(None)).await.map_err(Error::from_rpc)?;
        self.process.exited().await;
        Ok(())
    }
}

async fn initialize(rpc: &Rpc, params: Params) -> Result<Handshake, Error> {
    let result: Value = rpc.request("initialize", params).await.map_err(Error::from_rpc)?;
    let handshake = Handshake::deserialize(&result["capabilities"]["experimental"]["skillcar"])
        .map_err(|_| Error::Protocol("it is not skillcar".into()))?;
    if handshake.protocol != protocol::VERSION {
        return Err(Error::Protocol(format!(
            "it has version {}, not {}",
            handshake.protocol,
            protocol::VERSION
        )));
    }
    rpc.notification("initialized", Params::of(&json!({}))?).await.map_err(Error::from_rpc)?;
    Ok(handshake)
}

fn no_folder(folder: &Path) -> Error {
    ErrorCode::WorkspaceMissing
        .because(format!("{} is not a folder; give one that is", folder.display()))
        .into()
}

/// Params that are already encoded.
struct Params(Option<Box<RawValue>>);

impl Params {
    /// The sidecar would refuse a message over its limit, so none is sent.
    fn of(params: &impl serde::Serialize) -> Result<Self, Error> {
        let json = to_raw_value(params).expect("params have only text for keys");
        if json.get().len() > MAX_PARAMS_BYTES {
            let message = format!("a request holds at most {} MiB; send less", MAX_INCOMING_BYTES >> 20);
            return Err(ErrorCode::LimitExceeded.because(message).into());
        }
        Ok(Self(Some(json)))
    }
}

impl ToRpcParams for Params {
    fn to_rpc_params(self) -> serde_json::Result<Option<Box<RawValue>>> {
        Ok(self.0)
    }
}

//! Why a call gave no result.

use std::io;

use jsonrpsee::core::ClientError;

use crate::model::error::{Error as Refusal, ErrorCode};

/// The ways in which a call can fail.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The sidecar refused the request, with a code to match on.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A JSON-RPC error without a code that this client knows.
    #[error("{message} (JSON-RPC error {code})")]
    Rpc { code: i32, message: String },
    #[error("skillcar could not be started: {0}")]
    Spawn(#[source] io::Error),
    /// Every call fails in this way until [`Client::restart`](super::Client::restart).
    #[error("the skillcar process has ended; restart it")]
    Disconnected,
    /// The request may still take effect.
    #[error("skillcar did not answer in time")]
    TimedOut,
    #[error("the process does not speak this client's protocol: {0}")]
    Protocol(String),
}

impl Error {
    /// The code of a refusal.
    pub fn code(&self) -> Option<ErrorCode> {
        if let Self::Refused(refusal) = self { Some(refusal.code) } else { None }
    }

    pub(super) fn from_rpc(error: ClientError) -> Self {
        match error {
            ClientError::Call(error) => match error.data().and_then(|it| serde_json::from_str(it.get()).ok())
            {
                Some(refusal) => Self::Refused(refusal),
                None => Self::Rpc { code: error.code(), message: error.message().to_owned() },
            },
            ClientError::RequestTimeout => Self::TimedOut,
            ClientError::ParseError(error) => Self::Protocol(error.to_string()),
            _ => Self::Disconnected,
        }
    }
}

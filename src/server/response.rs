//! The envelope of an outgoing JSON-RPC response.

use jsonrpsee::types::ErrorObjectOwned;
use jsonrpsee::types::error::INTERNAL_ERROR_CODE;
use serde::Serialize;
use serde_json::Value;

use crate::model::error::{Error, Result};
use crate::protocol;
use crate::rpc::EncodedResult;

const CANCELLED_CODE: i32 = -32800;

/// The answer to one request. It is not jsonrpsee's type, because LSP allows negative ids.
#[derive(Serialize)]
pub(super) struct Response {
    jsonrpc: &'static str,
    id: Value,
    /// [`Self::encode`] adds this field.
    #[serde(skip)]
    result: Option<EncodedResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorObjectOwned>,
}

impl Response {
    pub fn new(id: Value, outcome: Result<EncodedResult>) -> Self {
        match outcome {
            Ok(result) => Self { jsonrpc: "2.0", id, result: Some(result), error: None },
            Err(error) => {
                let (code, message) = (protocol::error_number(error.code), error.message.clone());
                Self::failure(id, code, message, Some(error))
            }
        }
    }

    /// An error of JSON-RPC or of the lifecycle, which has no `data`.
    pub fn error(id: Value, code: i32, message: impl Into<String>) -> Self {
        Self::failure(id, code, message.into(), None)
    }

    pub fn cancelled(id: Value) -> Self {
        Self::error(id, CANCELLED_CODE, "the request was cancelled")
    }

    pub fn panicked(id: Value, method: &str) -> Self {
        let message = format!("skillcar failed inside {method}; its standard error has the details");
        Self::error(id, INTERNAL_ERROR_CODE, message)
    }

    pub fn encode(mut self) -> EncodedResult {
        match self.result.take() {
            Some(result) => EncodedResult::with_field(&self, "result", result),
            None => EncodedResult::of(&self),
        }
    }

    fn failure(id: Value, code: i32, message: String, data: Option<Error>) -> Self {
        Self { jsonrpc: "2.0", id, result: None, error: Some(ErrorObjectOwned::owned(code, message, data)) }
    }
}

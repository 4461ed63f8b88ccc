//! The envelope of an incoming JSON-RPC message.

use std::io::{self, BufRead, BufReader, Read};

use jsonrpsee::types::error::{INVALID_REQUEST_CODE, PARSE_ERROR_CODE};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::framing::FrameError;
use super::response::Response;

/// A well-formed message from the client.
pub(super) enum Incoming {
    Call(Call),
    /// The client's answer to a request of ours.
    Response,
}

/// A request or a notification.
pub(super) struct Call {
    /// A notification has no id.
    pub id: Option<Value>,
    pub method: String,
    pub params: Option<Box<RawValue>>,
}

/// The fields of any message, before they are checked.
#[derive(Deserialize)]
struct Envelope {
    #[serde(default, deserialize_with = "present")]
    id: Option<Value>,
    jsonrpc: Option<Value>,
    method: Option<Value>,
    params: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "present")]
    result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
}

/// Tells a null field from an absent one.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// Reads a message. The error is the response that refuses it.
pub(super) fn parse(body: &[u8]) -> Result<Incoming, Box<Response>> {
    let unparsable = |cause: String| Box::new(Response::error(Value::Null, PARSE_ERROR_CODE, cause));
    let invalid = |id: Option<Value>, cause: &str| {
        Box::new(Response::error(id.unwrap_or_default(), INVALID_REQUEST_CODE, cause))
    };

    let text =
        str::from_utf8(body).map_err(|error| unparsable(format!("the message is not UTF-8: {error}")))?;
    let not_json = |error: serde_json::Error| unparsable(format!("the message is not JSON: {error}"));
    if !text.trim_start().starts_with('{') {
        serde_json::from_str::<&RawValue>(text).map_err(not_json)?;
        return Err(invalid(None, "send one object to a message; batches are not supported"));
    }
    let Envelope { id, jsonrpc, method, params, result, error } =
        serde_json::from_str(text).map_err(not_json)?;
    if id.as_ref().is_some_and(|id| !(id.is_i64() || id.is_string() || (id.is_null() && method.is_none()))) {
        return Err(invalid(None, "id: give an integer or a string"));
    }
    if jsonrpc.is_none_or(|version| version != "2.0") {
        return Err(invalid(id, "jsonrpc: give \"2.0\""));
    }
    match method {
        Some(Value::String(method)) => Ok(Incoming::Call(Call { id, method, params })),
        None if result.is_some() || error.is_some() => Ok(Incoming::Response),
        _ => Err(invalid(id, "method: give a string")),
    }
}

impl Call {
    pub fn params(&self) -> Option<&str> {
        self.params.as_deref().map(RawValue::get)
    }

    /// Reads a few fields of the params, ignoring the rest.
    pub fn peek<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(self.params()?).ok()
    }
}

/// The little that is kept of a message that is too long to hold.
#[derive(Default, Deserialize)]
pub(super) struct Oversized {
    pub id: Option<Value>,
    pub method: Option<String>,
    params: Option<DocumentParams>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentParams {
    text_document: Option<DocumentIdentifier>,
}

#[derive(Deserialize)]
struct DocumentIdentifier {
    uri: String,
}

impl Oversized {
    /// Reads past a body of `length` bytes. If it is malformed, every field is empty.
    pub fn skip(input: &mut impl BufRead, length: usize) -> Result<Self, FrameError> {
        let mut body = input.take(length as u64);
        let message = serde_json::from_reader(BufReader::new(&mut body)).unwrap_or_default();
        io::copy(&mut body, &mut io::sink())?;
        if body.limit() == 0 { Ok(message) } else { Err(FrameError::Cut) }
    }

    /// The document that the message is about, if it is about one.
    pub fn document_uri(&self) -> Option<&str> {
        Some(&self.params.as_ref()?.text_document.as_ref()?.uri)
    }
}

//! `skillcar mcp`: the catalog as MCP tools, prompts and skills, for agents that know no other way.
//!
//! Tools and the skills extension act as the model, prompts as the user. Nothing here changes a
//! switch, and the engine decides every read.

mod address;
mod changes;
mod client;
mod connection;
mod handler;
mod listed;
mod media;
mod page;
mod prompt_arguments;
mod prompts;
mod serve;
mod skills;
mod tools;
mod transport;

use rmcp::ErrorData;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::serve::{DEFAULT_BUDGET, serve};
use crate::engine::Engine;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{LoadParams, Loaded};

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

//! `skillcar call`: any method, through the same table as the server's.

use std::io::{self, Read};
use std::process::ExitCode;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::failure::{Failure, Outcome};
use super::workspace::Workspace;
use crate::disk;
use crate::model::error::Error;
use crate::protocol::METHOD_NAMES;
use crate::rpc::MethodTable;
use crate::server::framing::MAX_INCOMING_BYTES;

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
}

pub fn run(Workspace { engine, console, .. }: &Workspace, method: &str, params: Option<String>) -> Outcome {
    let table = MethodTable::new(Arc::clone(engine));
    if !table.has(method) {
        return Err(Failure::Usage(format!(
            "there is no method {method}; give one of {}",
            METHOD_NAMES.join(", ")
        )));
    }
    let text = match params {
        Some(dash) if dash == "-" => read_standard_input()?,
        given => given.unwrap_or_else(|| "{}".into()),
    };
    let params: &RawValue = serde_json::from_str(&text)
        .map_err(|error| Failure::Usage(format!("the params are not JSON: {error}")))?;

    let reply = table.call(method, Some(params.get()));
    engine.finish_operations();
    let json = reply.json();
    let response: Response = serde_json::from_str(&json).map_err(io::Error::from)?;
    if let Some(error) = response.error {
        return Err(Error::deserialize(&error["data"])
            .map_or_else(|_| Failure::Refused(error.to_string()), Into::into));
    }
    console.json(&response.result);
    Ok(ExitCode::SUCCESS)
}

fn read_standard_input() -> Result<String, Failure> {
    let mut bytes = Vec::new();
    if io::stdin().take(MAX_INCOMING_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_INCOMING_BYTES {
        return Err(Failure::Usage(format!(
            "the params are over the limit of {} MiB",
            MAX_INCOMING_BYTES >> 20
        )));
    }
    let (text, _) = disk::decode(&bytes).map_err(|error| Failure::Usage(format!("the params: {error}")))?;
    Ok(text.into_owned())
}

//! `skillcar call`: any method, through the same table as the server's.

use std::io::{self, Read};
use std::process::ExitCode;

use serde_json::value::RawValue;

use super::failure::{Failure, Outcome};
use super::workspace::Workspace;
use crate::disk;
use crate::protocol::METHOD_NAMES;
use crate::rpc;
use crate::server::framing::MAX_INCOMING_BYTES;

pub fn run(Workspace { engine, console, .. }: &Workspace, method: &str, params: Option<String>) -> Outcome {
    if !METHOD_NAMES.contains(&method) {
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

    let (methods, params) = (rpc::methods(), Some(params.get()));
    let answer = methods.get(method, params).expect("every method has a handler").call(engine, params)?;
    if let Some(write) = answer.accepted_write {
        write(engine);
    }
    let result: serde_json::Value =
        serde_json::from_slice(&answer.result.pieces.concat()).expect("a result is JSON");
    console.json(&result);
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

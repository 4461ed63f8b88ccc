//! Finds a method's handler by name, and converts its params and result from and to JSON.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::engine::Engine;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::Method;

/// How the server runs a method. Every kind keeps the order of its session's requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheduling {
    /// A quick read that opens no skill's file. It runs on the thread that reads the connection.
    Inline,
    /// A read that may be slow. It runs on another thread, and can be cancelled even after it began.
    Background,
    /// It opens, changes or closes a session. It runs on another thread, and always finishes.
    Session,
    /// It writes files, and may wait for another process. It runs on another thread, and always finishes.
    Write,
}

type JsonFunction = dyn Fn(&Arc<Engine>, Option<&str>) -> Result<Box<RawValue>> + Send + Sync;

/// One method's function, from JSON params to a JSON result.
pub struct Handler {
    pub scheduling: Scheduling,
    function: Box<JsonFunction>,
}

impl Handler {
    pub fn call(&self, engine: &Arc<Engine>, params: Option<&str>) -> Result<Box<RawValue>> {
        let _ = crate::disk::fault::point("request");
        (self.function)(engine, params)
    }
}

/// The handlers, by the names of their methods.
#[derive(Default)]
pub struct MethodTable {
    handlers: HashMap<&'static str, Arc<Handler>>,
}

impl MethodTable {
    pub fn get(&self, method: &str) -> Option<&Arc<Handler>> {
        self.handlers.get(method)
    }

    pub(super) fn add<M: Method>(
        &mut self,
        scheduling: Scheduling,
        function: impl Fn(&Engine, M::Params) -> Result<M::Result> + Send + Sync + 'static,
    ) {
        self.add_shared::<M>(scheduling, move |engine, params| function(engine, params));
    }

    /// Adds a method whose function keeps hold of the engine after it has returned.
    pub(super) fn add_shared<M: Method>(
        &mut self,
        scheduling: Scheduling,
        function: impl Fn(&Arc<Engine>, M::Params) -> Result<M::Result> + Send + Sync + 'static,
    ) {
        let function = Box::new(move |engine: &Arc<Engine>, params: Option<&str>| {
            let result = function(engine, parse_params(params)?)?;
            Ok(to_raw_value(&result).expect("results have only text for keys"))
        });
        self.handlers.insert(M::NAME, Arc::new(Handler { scheduling, function }));
    }
}

/// Reads a method's params. The error names the field that is wrong.
fn parse_params<P: DeserializeOwned>(params: Option<&str>) -> Result<P> {
    let json = params.filter(|json| *json != "null").unwrap_or("{}");
    if !json.starts_with('{') {
        return Err(ErrorCode::InvalidParams.because("params: give an object"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let field = error.path().to_string();
        let code = if field.starts_with("update.") {
            ErrorCode::InvalidSkillStates
        } else {
            ErrorCode::InvalidParams
        };
        code.because(format!("{}: {}", if field == "." { "params" } else { &field }, error.inner()))
    })
}

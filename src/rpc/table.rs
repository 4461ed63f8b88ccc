//! Finds a method's handler by name, and converts its params and result from and to JSON.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::results::EncodedResult;
use crate::engine::Engine;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::Method;

/// How the server runs a method. Every kind begins after the requests that its session sent earlier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheduling {
    /// A quick read that opens no skill's file. It runs on the thread that reads the connection.
    Inline,
    /// A read that may be slow. It runs on another thread, and can be cancelled even after it began.
    Background,
    /// A background read that may take so long that only the session's later writes wait for it.
    Detached,
    /// It opens, changes or closes a session. It runs on another thread, and always finishes.
    Session,
    /// It writes files, and may wait for another process. It runs on another thread, and always finishes.
    Write,
}

/// A write that has been accepted and has yet to run. It never panics.
pub type AcceptedWrite = Box<dyn FnOnce(&Engine) + Send>;

/// What a handler gives back.
pub struct Answer {
    pub result: EncodedResult,
    /// The caller must run this before the session's next write.
    pub accepted_write: Option<AcceptedWrite>,
}

type JsonFunction = dyn Fn(&Engine, Option<&str>) -> Result<Answer> + Send + Sync;

/// One method's function, from JSON params to a JSON result.
pub struct Handler {
    pub scheduling: Scheduling,
    function: Box<JsonFunction>,
}

impl Handler {
    fn new<P: DeserializeOwned>(
        scheduling: Scheduling,
        function: impl Fn(&Engine, P) -> Result<Answer> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            scheduling,
            function: Box::new(move |engine, json| function(engine, parse_params(json)?)),
        })
    }

    pub fn call(&self, engine: &Engine, params: Option<&str>) -> Result<Answer> {
        let _ = crate::disk::fault::point("request");
        (self.function)(engine, params)
    }
}

/// The handlers, by the names of their methods.
#[derive(Default)]
pub struct MethodTable {
    handlers: HashMap<&'static str, Arc<Handler>>,
    /// The handlers that stand in for those of writes when the params say `wait: false`.
    without_waiting: HashMap<&'static str, Arc<Handler>>,
}

impl MethodTable {
    pub fn get(&self, method: &str, params: Option<&str>) -> Option<&Arc<Handler>> {
        #[derive(Deserialize)]
        struct Params {
            wait: bool,
        }
        let declines_to_wait = |json: &str| serde_json::from_str(json).is_ok_and(|it: Params| !it.wait);
        let stand_in = self.without_waiting.get(method).filter(|_| params.is_some_and(declines_to_wait));
        stand_in.or(self.handlers.get(method))
    }

    pub(super) fn add<M: Method>(
        &mut self,
        scheduling: Scheduling,
        function: impl Fn(&Engine, M::Params) -> Result<M::Result> + Send + Sync + 'static,
    ) {
        self.add_encoded::<M>(scheduling, move |engine, params| {
            Ok(EncodedResult::of(&function(engine, params)?))
        });
    }

    /// Adds a method whose function encodes its own result.
    pub(super) fn add_encoded<M: Method>(
        &mut self,
        scheduling: Scheduling,
        function: impl Fn(&Engine, M::Params) -> Result<EncodedResult> + Send + Sync + 'static,
    ) {
        let answer = move |engine: &Engine, params| {
            Ok(Answer { result: function(engine, params)?, accepted_write: None })
        };
        self.handlers.insert(M::NAME, Handler::new(scheduling, answer));
    }

    /// Adds the form of a write that only accepts it. `accept` returns the result, and the write itself.
    pub(super) fn add_without_waiting<M: Method, W: FnOnce(&Engine) + Send + 'static>(
        &mut self,
        accept: impl Fn(&Engine, M::Params) -> Result<(M::Result, W)> + Send + Sync + 'static,
    ) {
        let answer = move |engine: &Engine, params| {
            let (result, write) = accept(engine, params)?;
            Ok(Answer { result: EncodedResult::of(&result), accepted_write: Some(Box::new(write)) })
        };
        self.without_waiting.insert(M::NAME, Handler::new(Scheduling::Session, answer));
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

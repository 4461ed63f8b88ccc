//! The loop that reads messages, keeps the lifecycle, and routes each to LSP or to the method table.

use std::io::BufRead;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;

use jsonrpsee::types::error::{INVALID_PARAMS_CODE, INVALID_REQUEST_CODE, PARSE_ERROR_CODE};
use serde::Deserialize;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::framing::{self, FrameError, MAX_INCOMING_BYTES};
use super::language_service::LanguageService;
use super::message::{self, Call, Incoming, Oversized};
use super::outbox::Outbox;
use super::platform;
use super::response::Response;
use super::session_queues::{Request, SessionQueues};
use crate::engine::Engine;
use crate::lsp;
use crate::model::error::ErrorCode;
use crate::protocol::{Method, SessionOpen};
use crate::rpc::{self, MethodTable};

const NOT_INITIALIZED_CODE: i32 = -32002;
/// A longer `Content-Length` is taken for lost framing, and not for a message to skip.
const MAX_SKIPPED_BYTES: usize = 1 << 30;

/// Where the connection stands in LSP's lifecycle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Running,
    ShutDown,
}

/// The server's side of the conversation with one client.
pub(super) struct Connection {
    engine: Arc<Engine>,
    methods: MethodTable,
    queues: Arc<SessionQueues>,
    language_service: LanguageService,
    outbox: Arc<Outbox>,
    phase: Phase,
}

impl Connection {
    pub fn new(engine: Arc<Engine>, outbox: Arc<Outbox>, runtime: Handle) -> Self {
        let listener = outbox.clone();
        engine.on_change(move |change| listener.announce(change));
        Self {
            methods: rpc::methods(),
            queues: SessionQueues::new(engine.clone(), outbox.clone(), runtime.clone()),
            language_service: LanguageService::new(engine.clone(), outbox.clone(), runtime),
            engine,
            outbox,
            phase: Phase::New,
        }
    }

    /// Serves `input` until `exit`, its end or lost framing, and then finishes what was asked.
    pub fn run(mut self, mut input: impl BufRead) -> ExitCode {
        let status = loop {
            self.outbox.wait_for_room();
            match self.receive(&mut input) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(status)) => break status,
                Err(error) => {
                    tracing::error!("{error}");
                    self.outbox.send(&Response::error(Value::Null, PARSE_ERROR_CODE, error.to_string()));
                    break ExitCode::FAILURE;
                }
            }
        };
        self.finish_work();
        status
    }

    fn finish_work(&mut self) {
        self.queues.wait_until_idle();
        self.language_service.wait_until_idle();
    }

    fn receive(&mut self, input: &mut impl BufRead) -> Result<ControlFlow<ExitCode>, FrameError> {
        match framing::read_frame(input, MAX_INCOMING_BYTES) {
            Ok(Some(body)) => match message::parse(&body) {
                Ok(Incoming::Call(call)) => return Ok(self.route(call)),
                Ok(Incoming::Response) => self.language_service.receive_response(&body),
                Err(refusal) => self.outbox.send(&refusal),
            },
            Ok(None) => return Ok(ControlFlow::Break(ExitCode::SUCCESS)),
            Err(error @ FrameError::TooLong { length, .. }) if length <= MAX_SKIPPED_BYTES => {
                self.refuse_oversized(Oversized::skip(input, length)?, &error.to_string());
            }
            Err(error) => return Err(error),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn route(&mut self, call: Call) -> ControlFlow<ExitCode> {
        tracing::debug!(method = call.method, "received");
        match (call.method.as_str(), self.phase) {
            ("exit", Phase::ShutDown) => return ControlFlow::Break(ExitCode::SUCCESS),
            ("exit", _) => return ControlFlow::Break(ExitCode::FAILURE),
            ("initialize", Phase::New) => self.initialize(&call),
            (_, Phase::New) => self.refuse(call, NOT_INITIALIZED_CODE, "send initialize first"),
            (_, Phase::ShutDown) => self.refuse(call, INVALID_REQUEST_CODE, "only exit may follow shutdown"),
            ("shutdown", _) => {
                self.finish_work();
                self.phase = Phase::ShutDown;
                self.language_service.call(&Call { params: None, ..call });
            }
            ("$/cancelRequest", _) => self.cancel(&call),
            // A command stands for a sidecar method that writes, so it joins its session's queue.
            ("workspace/executeCommand", _) => match lsp::command_call(call.params()) {
                Ok((method, params)) => return self.route(Call { method, params: Some(params), ..call }),
                Err(error) => self.refuse(call, INVALID_PARAMS_CODE, &error.message),
            },
            (method, _) => match self.methods.get(method, call.params()).cloned() {
                Some(handler) => self.queues.submit(self.queue_name(&call), Request { call, handler }),
                None => drop(self.language_service.call(&call)),
            },
        }
        ControlFlow::Continue(())
    }

    /// The name of the queue that `call` joins, which is the id of its session.
    fn queue_name(&self, call: &Call) -> String {
        #[derive(Deserialize)]
        struct Params {
            session: String,
        }
        // A session that is being opened has no id yet, and must not hold up the default one.
        if call.method == SessionOpen::NAME {
            return call.params().unwrap_or_default().to_owned();
        }
        let named = call.peek().map(|params: Params| params.session);
        named.or_else(|| self.engine.default_session()).unwrap_or_default()
    }

    fn initialize(&mut self, call: &Call) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Params {
            process_id: i32,
        }
        if self.language_service.call(call) {
            self.phase = Phase::Running;
            self.engine.follow_changes();
            if let Some(Params { process_id }) = call.peek() {
                platform::exit_with_process(process_id);
            }
        }
    }

    fn cancel(&mut self, call: &Call) {
        #[derive(Deserialize)]
        struct Params {
            id: Value,
        }
        if let Some(Params { id }) = call.peek() {
            self.queues.cancel(&id);
        }
        self.language_service.call(call);
    }

    fn refuse(&self, call: Call, code: i32, message: &str) {
        if let Some(id) = call.id {
            self.outbox.send(&Response::error(id, code, message));
        }
    }

    /// Answers a request with an error. A notification cannot be answered, so it is logged.
    fn refuse_oversized(&mut self, message: Oversized, cause: &str) {
        if message.method.is_none() || message.id.is_some() {
            let error = ErrorCode::LimitExceeded.because(cause);
            return self.outbox.send(&Response::new(message.id.unwrap_or_default(), Err(error)));
        }
        let Some(uri) = message.document_uri() else {
            return tracing::warn!("a notification is ignored: {cause}");
        };
        tracing::warn!("{uri} is not checked: {cause}");
        // The server's copy of the text is now out of date, and edits worked out from it would do harm.
        let params = to_raw_value(&json!({"textDocument": {"uri": uri}})).ok();
        self.language_service.call(&Call { id: None, method: "textDocument/didClose".into(), params });
    }
}

//! The loop that reads messages, keeps the lifecycle, and routes each to LSP or to the method table.

use std::io::BufRead;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;

use futures_util::{Sink, SinkExt, StreamExt};
use jsonrpsee::types::error::{
    INTERNAL_ERROR_CODE, INVALID_PARAMS_CODE, INVALID_REQUEST_CODE, METHOD_NOT_FOUND_CODE, PARSE_ERROR_CODE,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Id, Request, Response};
use tower_lsp::{ExitedError, LspService};
use tower_service::Service;

use super::framing::{self, MAX_INCOMING_BYTES};
use super::lanes::Lanes;
use super::message::{self, Call, Incoming};
use super::outbox::Outbox;
use super::platform;
use crate::engine::Engine;
use crate::lsp::{self, Backend};
use crate::protocol::CATALOG_CHANGED;
use crate::rpc::{MethodTable, Reply};

const NOT_INITIALIZED_CODE: i32 = -32002;
const CANCELLED_CODE: i32 = -32800;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Running,
    ShutDown,
}

pub(super) struct Connection {
    engine: Arc<Engine>,
    table: Arc<MethodTable>,
    lanes: Arc<Lanes>,
    outbox: Arc<Outbox>,
    runtime: Handle,
    editor: LspService<Backend>,
    editor_responses: Pin<Box<dyn Sink<Response, Error = ExitedError>>>,
    phase: Phase,
    default_session: String,
}

impl Connection {
    pub fn new(engine: Arc<Engine>, outbox: Arc<Outbox>, runtime: Handle) -> Self {
        let notices = outbox.clone();
        engine.on_change(move |it| {
            notices.send(&json!({"jsonrpc": "2.0", "method": CATALOG_CHANGED, "params": it}))
        });

        let (editor, socket) =
            LspService::new(|client| Backend::new(engine.clone(), client, runtime.clone()));
        let (editor_requests, editor_responses) = socket.split();
        let requests = outbox.clone();
        runtime.spawn(editor_requests.for_each(move |request| {
            requests.send(&request);
            std::future::ready(())
        }));

        let table = Arc::new(MethodTable::new(engine.clone()));
        let (methods, replies) = (table.clone(), outbox.clone());
        let lanes = Lanes::new(runtime.clone(), move |call| {
            let reply = catch_unwind(AssertUnwindSafe(|| methods.call(&call.method, call.params())));
            if let Some(id) = &call.id {
                replies.reply(id, reply.unwrap_or_else(|_| panicked(&call.method)));
            }
        });
        let editor_responses = Box::pin(editor_responses);
        let (phase, default_session) = (Phase::New, String::new());
        Self { engine, table, lanes, outbox, runtime, editor, editor_responses, phase, default_session }
    }

    pub fn run(mut self, mut input: impl BufRead) -> ExitCode {
        let status = loop {
            match framing::read_frame(&mut input, MAX_INCOMING_BYTES) {
                Ok(Some(body)) => {
                    if let ControlFlow::Break(status) = self.receive(body) {
                        break status;
                    }
                }
                Ok(None) => break ExitCode::SUCCESS,
                Err(error) => {
                    tracing::error!("{error}");
                    self.outbox.reply(&Value::Null, Reply::error(PARSE_ERROR_CODE, error.to_string()));
                    break ExitCode::FAILURE;
                }
            }
        };
        self.finish_work();
        status
    }

    fn finish_work(&self) {
        self.lanes.wait_until_idle();
        self.engine.finish_operations();
    }

    fn receive(&mut self, body: Vec<u8>) -> ControlFlow<ExitCode> {
        match message::parse(&body) {
            Ok(Incoming::Call(call)) => return self.route(call),
            Ok(Incoming::Response) => {
                if let Ok(response) = serde_json::from_slice(&body) {
                    let _ = self.runtime.block_on(self.editor_responses.send(response));
                }
            }
            Err((id, error)) => self.outbox.reply(&id, error),
        }
        ControlFlow::Continue(())
    }

    fn route(&mut self, call: Call) -> ControlFlow<ExitCode> {
        tracing::debug!(method = call.method, "received");
        match (call.method.as_str(), self.phase) {
            ("exit", Phase::ShutDown) => return ControlFlow::Break(ExitCode::SUCCESS),
            ("exit", _) => return ControlFlow::Break(ExitCode::FAILURE),
            ("initialize", Phase::New) => self.initialize(&call),
            (_, Phase::New) => self.refuse(&call, NOT_INITIALIZED_CODE, "send initialize first"),
            (_, Phase::ShutDown) => self.refuse(&call, INVALID_REQUEST_CODE, "only exit may follow shutdown"),
            ("shutdown", _) => {
                self.finish_work();
                self.phase = Phase::ShutDown;
                self.ask_editor(&Call { params: None, ..call });
            }
            ("$/cancelRequest", _) => self.cancel(&call),
            // A command writes, so it must not run on this thread as other LSP requests do.
            ("workspace/executeCommand", _) => match lsp::command_call(call.params()) {
                Ok((method, params)) => return self.route(Call { method, params: Some(params), ..call }),
                Err(error) => self.refuse(&call, INVALID_PARAMS_CODE, &error.message),
            },
            (method, _) if self.table.has(method) => {
                #[derive(Deserialize)]
                struct Addressed {
                    session: String,
                }
                let session = |call: &Call| {
                    call.peek().map_or(self.default_session.clone(), |it: Addressed| it.session)
                };
                let writes = self.table.writes(method);
                self.lanes.submit(call, writes, session);
            }
            _ => drop(self.ask_editor(&call)),
        }
        ControlFlow::Continue(())
    }

    fn initialize(&mut self, call: &Call) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Spawner {
            process_id: i32,
        }
        if self.ask_editor(call) {
            self.phase = Phase::Running;
            self.default_session = self.engine.default_session().unwrap_or_default();
            self.engine.follow_changes();
            call.peek().inspect(|it: &Spawner| platform::exit_with_process(it.process_id));
        }
    }

    fn cancel(&self, call: &Call) {
        #[derive(Deserialize)]
        struct Cancelled {
            id: Value,
        }
        if let Some(Cancelled { id }) = call.peek().filter(|it: &Cancelled| self.lanes.withdraw(&it.id)) {
            self.outbox.reply(&id, Reply::error(CANCELLED_CODE, "cancelled before it began"));
        }
    }

    fn refuse(&self, call: &Call, code: i32, message: &str) {
        if let Some(id) = &call.id {
            self.outbox.reply(id, Reply::error(code, message));
        }
    }

    /// Hands a standard LSP message to the language server. Returns whether it gave a result.
    fn ask_editor(&mut self, call: &Call) -> bool {
        let mut request = Request::build(call.method.clone());
        if let Some(id) = call.id.as_ref().and_then(|id| Id::deserialize(id).ok()) {
            request = request.id(id);
        }
        let params = match call.params().map(serde_json::from_str).transpose() {
            Ok(params) => lsp::normalise_params(&call.method, params),
            Err(error) => {
                self.refuse(call, INVALID_PARAMS_CODE, &format!("params: {error}"));
                return false;
            }
        };
        let request = params.into_iter().fold(request, |request, params| request.params(params)).finish();
        match catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(self.editor.call(request)))) {
            Ok(Ok(Some(response))) => {
                self.outbox.send(&response);
                return response.is_ok();
            }
            Ok(_) => self.refuse(call, METHOD_NOT_FOUND_CODE, "there is no such request"),
            Err(_) => call.id.iter().for_each(|id| self.outbox.reply(id, panicked(&call.method))),
        }
        false
    }
}

fn panicked(method: &str) -> Reply {
    Reply::error(
        INTERNAL_ERROR_CODE,
        format!("skillcar failed inside {method}; its standard error has the details"),
    )
}

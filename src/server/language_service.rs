//! Hands standard LSP messages to the language server, and sends on whatever it says.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;

use futures_util::future::poll_immediate;
use futures_util::{FutureExt, Sink, SinkExt, StreamExt};
use jsonrpsee::types::error::{INVALID_PARAMS_CODE, METHOD_NOT_FOUND_CODE};
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tower_lsp::jsonrpc::{self, Id, Request};
use tower_lsp::{ExitedError, LspService};
use tower_service::Service;

use super::message::Call;
use super::outbox::Outbox;
use super::response::Response;
use crate::engine::Engine;
use crate::lsp::{self, Backend};

/// The language server, as the connection's thread calls it.
pub(super) struct LanguageService {
    service: LspService<Backend>,
    /// Takes the client's answers to the language server's own requests.
    client_responses: Pin<Box<dyn Sink<jsonrpc::Response, Error = ExitedError>>>,
    /// The requests whose handlers have gone on in the background.
    background: JoinSet<bool>,
    outbox: Arc<Outbox>,
    runtime: Handle,
}

impl LanguageService {
    pub fn new(engine: Arc<Engine>, outbox: Arc<Outbox>, runtime: Handle) -> Self {
        let (service, socket) = LspService::new(|client| Backend::new(engine, client, runtime.clone()));
        let (to_client, client_responses) = socket.split();
        let sender = outbox.clone();
        runtime.spawn(to_client.for_each(move |message| {
            sender.wait_for_room();
            sender.send(&message);
            std::future::ready(())
        }));
        let client_responses = Box::pin(client_responses);
        Self { service, client_responses, background: JoinSet::new(), outbox, runtime }
    }

    /// Runs the handler on this thread up to its first wait, and the rest of it in the background.
    ///
    /// Each handler therefore sees the documents as they were when its message came. The result
    /// is whether a successful response has been sent.
    pub fn call(&mut self, call: &Call) -> bool {
        let request = match to_request(call) {
            Ok(request) => request,
            Err(error) => {
                if let Some(id) = call.id.clone() {
                    self.outbox.send(&Response::error(id, INVALID_PARAMS_CODE, format!("params: {error}")));
                }
                return false;
            }
        };
        let handler = AssertUnwindSafe(self.service.call(request)).catch_unwind();
        let (outbox, id, method) = (self.outbox.clone(), call.id.clone(), call.method.clone());
        let mut answer = Box::pin(async move {
            match (handler.await, id) {
                (Ok(Ok(Some(response))), _) => {
                    outbox.send(&response);
                    return response.is_ok();
                }
                (Ok(_), Some(id)) => {
                    outbox.send(&Response::error(id, METHOD_NOT_FOUND_CODE, "there is no such request"));
                }
                (Err(_), Some(id)) => outbox.send(&Response::panicked(id, &method)),
                (_, None) => {}
            }
            false
        });
        if let Some(has_succeeded) = self.runtime.block_on(poll_immediate(&mut answer)) {
            return has_succeeded;
        }
        while self.background.try_join_next().is_some() {}
        self.background.spawn_on(answer, &self.runtime);
        false
    }

    /// Passes on the client's answer to a request of the language server's.
    pub fn receive_response(&mut self, body: &[u8]) {
        if let Ok(response) = serde_json::from_slice(body) {
            let _ = self.runtime.block_on(self.client_responses.send(response));
        }
    }

    pub fn wait_until_idle(&mut self) {
        while self.runtime.block_on(self.background.join_next()).is_some() {}
    }
}

fn to_request(call: &Call) -> serde_json::Result<Request> {
    let mut request = Request::build(call.method.clone());
    if let Some(id) = call.id.as_ref().and_then(|id| Id::deserialize(id).ok()) {
        request = request.id(id);
    }
    let params = call.params().map(serde_json::from_str).transpose()?;
    if let Some(params) = lsp::normalise_params(&call.method, params) {
        request = request.params(params);
    }
    Ok(request.finish())
}

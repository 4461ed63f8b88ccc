//! Standard input and output, with a bound on the requests in flight and a signal at the end of input.
//!
//! rmcp alone starts every request that it can read, and keeps each result until the client reads it.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

/// No more input is read while this many requests are running or have results that are not written.
const MAX_REQUESTS_IN_FLIGHT: usize = 16;

/// The connection to the MCP client.
pub struct BoundedStdio {
    stdio: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    permits: Arc<Semaphore>,
    /// The permit of each request that has been neither answered nor cancelled.
    in_flight: HashMap<RequestId, Arc<OwnedSemaphorePermit>>,
    has_ended: watch::Sender<bool>,
}

/// Tells when the input has ended. Without it, rmcp would wait five seconds for open subscriptions.
pub struct EndOfInput(watch::Receiver<bool>);

impl EndOfInput {
    pub async fn wait(&self) {
        // An error means that the transport was dropped, which is an end too.
        let _ = self.0.clone().wait_for(|&has_ended| has_ended).await;
    }
}

impl BoundedStdio {
    pub fn new() -> (Self, EndOfInput) {
        let (has_ended, receiver) = watch::channel(false);
        let transport = Self {
            stdio: AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout()),
            permits: Arc::new(Semaphore::new(MAX_REQUESTS_IN_FLIGHT)),
            in_flight: HashMap::new(),
            has_ended,
        };
        (transport, EndOfInput(receiver))
    }
}

impl Transport<RoleServer> for BoundedStdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let permit = answered.and_then(|id| self.in_flight.remove(id));
        let writing = self.stdio.send(message);
        async move {
            let outcome = writing.await;
            drop(permit);
            outcome
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let permit = Arc::new(self.permits.clone().acquire_owned().await.ok()?);
        let mut message = self.stdio.receive().await;
        match &mut message {
            // A subscription stays open and does no work, so it does not count.
            Some(JsonRpcMessage::Request(request))
                if !matches!(request.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                // The handler shares the permit, so a cancelled request counts until its work has ended.
                request.request.extensions_mut().insert(permit.clone());
                self.in_flight.insert(request.id.clone(), permit);
            }
            Some(JsonRpcMessage::Notification(notification)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notification.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.in_flight.remove(id);
                }
            }
            Some(_) => {}
            None => drop(self.has_ended.send_replace(true)),
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.stdio.close().await
    }
}

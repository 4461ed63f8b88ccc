//! A spawned sidecar as a jsonrpsee transport.
//!
//! Each pipe has a thread, so the server's own framing serves here too, and a host that is busy
//! never stalls the sidecar.

use std::io::{self, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::thread;

use jsonrpsee::core::client::{ReceivedMessage, TransportReceiverT, TransportSenderT};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::watch;

use super::events::{Event, Listeners};
use crate::protocol::CATALOG_CHANGED;
use crate::server::framing;

/// The child process, which can be waited for or killed.
pub(super) struct Process {
    id: u32,
    child: Arc<Mutex<Child>>,
    /// Nothing is ever sent: the channel closes once the process has been waited for.
    running: watch::Receiver<()>,
}

/// The way to the sidecar's input. When it is dropped, the sidecar finishes its writes and exits.
pub(super) struct Requests(UnboundedSender<String>);

/// The sidecar's output, without its notifications.
pub(super) struct Replies(UnboundedReceiver<Vec<u8>>);

impl Process {
    pub fn spawn(command: &mut Command, listeners: Listeners) -> io::Result<(Self, Requests, Replies)> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (requests, outgoing) = mpsc::unbounded_channel();
        let (incoming, replies) = mpsc::unbounded_channel();
        let (is_running, running) = watch::channel(());
        let process = Self { id: child.id(), child: Arc::new(Mutex::new(child)), running };

        let child = process.child.clone();
        thread::spawn(move || write_requests(input, outgoing));
        thread::spawn(move || {
            read_messages(output, &incoming, &listeners);
            // A process that can no longer answer is of no use, and must not be left behind.
            let mut child = child.lock();
            let _ = child.kill();
            let _ = child.wait();
            listeners.notify(&Event::Exited);
            drop((incoming, is_running));
        });
        Ok((process, Requests(requests), Replies(replies)))
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub async fn exited(&self) {
        let _ = self.running.clone().changed().await;
    }

    pub async fn kill(&self) {
        let _ = self.child.lock().kill();
        self.exited().await;
    }
}

fn write_requests(mut input: ChildStdin, mut outgoing: UnboundedReceiver<String>) -> io::Result<()> {
    while let Some(body) = outgoing.blocking_recv() {
        input.write_all((framing::header(body.len()) + &body).as_bytes())?;
    }
    Ok(())
}

/// Notifications are taken out here, because jsonrpsee drops a subscriber that falls behind.
fn read_messages(output: ChildStdout, replies: &UnboundedSender<Vec<u8>>, listeners: &Listeners) {
    #[derive(Deserialize)]
    struct Notification<'a> {
        method: &'a str,
        #[serde(borrow)]
        params: Option<&'a RawValue>,
    }
    let mut output = BufReader::new(output);
    while let Ok(Some(body)) = framing::read_frame(&mut output, usize::MAX) {
        match serde_json::from_slice(&body) {
            Ok(Notification { method: CATALOG_CHANGED, params: Some(params) }) => {
                // Ending the connection is the one way to tell a host that it has missed a change.
                let Ok(change) = serde_json::from_str(params.get()) else { return };
                listeners.notify(&Event::Changed(change));
            }
            Ok(_) => {}
            Err(_) => drop(replies.send(body)),
        }
    }
}

impl TransportSenderT for Requests {
    type Error = io::Error;

    async fn send(&mut self, message: String) -> io::Result<()> {
        self.0.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl TransportReceiverT for Replies {
    type Error = io::Error;

    async fn receive(&mut self) -> io::Result<ReceivedMessage> {
        self.0.recv().await.map(ReceivedMessage::Bytes).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

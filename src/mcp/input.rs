//! Standard input that tells of its end. rmcp would wait five seconds for open subscriptions.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};
use tokio::sync::watch;

pub struct Hangup(watch::Receiver<bool>);

pub fn stdin() -> (impl AsyncRead, Hangup) {
    let (sender, receiver) = watch::channel(false);
    (tokio::io::stdin().chain(End(sender)), Hangup(receiver))
}

impl Hangup {
    pub async fn wait(&self) {
        // An error means that the input was dropped, which is an end too.
        let _ = self.0.clone().wait_for(|&has_ended| has_ended).await;
    }
}

/// An empty stream that says when it is read.
struct End(watch::Sender<bool>);

impl AsyncRead for End {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context<'_>, _: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.0.send_replace(true);
        Poll::Ready(Ok(()))
    }
}

//! `skillcar serve`: framing, routing, order and lifecycle on one connection.
//!
//! The main thread reads each message. It answers a keystroke's request itself, and gives whatever
//! may be slow to that session's queue. One more thread writes everything that goes out.

mod connection;
pub mod framing;
mod language_service;
mod message;
mod outbox;
mod platform;
mod response;
mod session_queues;

use std::io::{self, BufReader};
use std::process::ExitCode;
use std::sync::Arc;
use std::{future, thread};

use self::connection::Connection;
use self::outbox::Outbox;
use crate::engine::Engine;

/// Serves standard input and output until `exit` or the end of input.
pub fn serve(engine: Arc<Engine>) -> io::Result<ExitCode> {
    crate::disk::leave_current_folder();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let handle = runtime.handle().clone();
    // This thread runs the language server's background tasks until the process ends.
    thread::spawn(move || runtime.block_on(future::pending::<()>()));
    let outbox = Outbox::start(platform::raw_stdout()?);
    let status = Connection::new(engine, outbox.clone(), handle).run(BufReader::new(io::stdin()));
    outbox.flush();
    Ok(status)
}

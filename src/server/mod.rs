//! `skillcar serve`: framing, routing, order and lifecycle on one connection.
//!
//! The main thread reads each message and answers it before the next, so that arrival order holds
//! and a keystroke crosses no queue. Only what may wait for another process goes to a lane.

mod connection;
pub mod framing;
mod lanes;
mod message;
mod outbox;
mod platform;

use std::io::{self, BufReader};
use std::process::ExitCode;
use std::sync::Arc;

use self::connection::Connection;
use self::outbox::Outbox;
use crate::engine::Engine;

/// Serves standard input and output until `exit` or the end of input.
pub fn serve(engine: Arc<Engine>) -> io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_time().build()?;
    let outbox = Outbox::start(platform::raw_stdout()?);
    let status =
        Connection::new(engine, outbox.clone(), runtime.handle().clone()).run(BufReader::new(io::stdin()));
    outbox.flush();
    runtime.shutdown_background();
    Ok(status)
}

//! A scratch machine and a plain JSON client, so that a test reads as its scenario.

// The library does not export its framing.
#[path = "../../../src/server/framing.rs"]
pub mod framing;
pub mod observe;
pub mod process;
mod run;
mod server;
mod shorthand;
mod world;

use serde_json::Value;

pub use self::run::Run;
pub use self::server::Server;
pub use self::shorthand::{NONE, pluck, state_batch, with};
pub use self::world::{PATIENCE, World};

/// The text under `field` in each element of a JSON array.
#[track_caller]
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    let rows = rows.as_array().unwrap_or_else(|| panic!("not an array: {rows}"));
    rows.iter().map(|row| row[field].as_str().unwrap_or_else(|| panic!("no {field} in {row}"))).collect()
}

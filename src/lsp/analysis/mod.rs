//! What a document means in terms of skills. Spans are bytes, and nothing here speaks LSP.

pub mod checks;
pub mod fields;
pub mod references;
pub mod rename;
pub mod role;
pub mod spelling;
pub mod switch;
pub mod symbol;

mod links;

//! What a document means in terms of skills. Spans are bytes, and nothing here speaks LSP.

pub mod checks;
pub mod document_kind;
pub mod fields;
pub mod file_types;
pub mod references;
pub mod rename;
pub mod spelling;
pub mod switch;
pub mod symbol;
pub mod url_paths;

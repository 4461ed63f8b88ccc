//! Pure text logic: finding references, filling in arguments, what the model is shown, and search.

pub mod arguments;
pub mod fuzzy;
pub mod listing;
pub mod mentions;
pub mod plain;
pub mod search;
pub mod spelling;
pub mod tokens;
pub mod utf16;
pub mod wrapper;

mod code;
mod script;
mod terms;
mod words;

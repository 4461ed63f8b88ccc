//! Pure text logic: finding references, filling in arguments, and what the model is shown.

pub mod arguments;
pub mod fuzzy;
pub mod listing;
pub mod mentions;
pub mod plain;
pub mod script;
pub mod spelling;
pub mod tokens;
pub mod utf16;
pub mod wrapper;

mod code;
mod words;

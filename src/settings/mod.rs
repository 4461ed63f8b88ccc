//! The four settings files: what each says, what they say together, and edits that keep comments.

pub mod edit;
mod file;
mod layers;
pub mod parse;
#[cfg(test)]
mod schema;

pub use self::edit::Switch;
pub use self::file::Layer;
pub use self::layers::Settings;
pub use self::parse::WatchMode;

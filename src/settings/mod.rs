//! The settings of each scope: what each says, what they say together, and edits that keep comments.

mod changes;
pub mod checkout;
pub mod edit;
mod file;
mod layers;
pub mod parse;
mod profiles;
#[cfg(test)]
mod schema;

pub use self::changes::Edit;
pub use self::edit::Switch;
pub use self::file::Layer;
pub use self::layers::Settings;
pub use self::parse::WatchMode;

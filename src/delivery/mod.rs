//! What a caller is given: the listing, a skill's text with the arguments filled in, and the files beside it.

mod access;
mod ignored;
mod listing;
mod render;
mod resources;

pub use self::access::own_folder;
pub use self::listing::prompt;
pub use self::render::render;
pub use self::resources::{Resources, read_resource};

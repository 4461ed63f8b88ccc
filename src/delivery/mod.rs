//! What a caller is given of a skill: its text with the arguments filled in, and the files beside it.

mod access;
mod ignored;
mod render;
mod resources;

pub use self::access::own_folder;
pub use self::render::render;
pub use self::resources::{Resources, read_resource};

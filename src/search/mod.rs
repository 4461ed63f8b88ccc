//! Ranked search over skills' names, descriptions and bodies.
//!
//! Each source has an index, which all sessions share. The first search builds it, and a later one adds
//! the files that have changed. An index knows nothing of switches: the catalog says what may be shown.

mod batches;
mod collection;
mod document;
mod explain;
mod index;
mod indexes;
mod pairs;
mod query;
mod rank;
mod segment;
mod terms;

pub use self::indexes::Indexes;

//! `root/*`. `root` in params is an id or an aliasId.

use super::Change;
use crate::model::root::{Access, Root};
use crate::model::wire;

params! {
    #[derive(Default)]
    pub struct AddRootParams {
        pub path: String,
        pub access: Option<Access>,
        pub alias: Option<String>,
        pub alias_id: Option<String>,
    }

    #[derive(Default)]
    pub struct UpdateRootParams {
        pub root: String,
        pub access: Option<Access>,
        /// An empty one clears it.
        pub alias: Option<String>,
        pub alias_id: Option<String>,
        pub skills_enabled: Option<bool>,
    }

    pub struct MoveRootParams {
        pub root: String,
        /// Defaults to the end.
        pub before: Option<String>,
    }

    pub struct RootParams {
        pub root: String,
    }
}

wire! {
    pub struct Roots {
        pub generation: u64,
        /// The switch over all roots.
        pub additional_roots: bool,
        pub roots: Vec<Root>,
    }

    pub struct RootAdded {
        pub root: Root,
        /// Whether the path was already registered.
        pub revived: bool,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct RootUpdated {
        pub root: Root,
        /// Every file that changed, if a new aliasId took entries of settings files along.
        pub files: Option<Vec<String>>,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct RootsMoved {
        pub roots: Vec<Root>,
        #[serde(flatten)]
        pub change: Change,
    }
}

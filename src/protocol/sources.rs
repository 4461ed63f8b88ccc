//! `source/add`, which takes any folder of skills in one step.

use super::Change;
use crate::model::extension::Extension;
use crate::model::root::Root;
use crate::model::wire;

params! {
    #[derive(Default)]
    pub struct AddSourceParams {
        pub path: String,
        /// Makes its extensions active in every workspace. A root always belongs to one.
        pub everywhere: Option<bool>,
    }
}

wire! {
    /// What the folder now is in this workspace, whether or not it was added before.
    pub struct SourceAdded {
        pub roots: Vec<Root>,
        pub extensions: Vec<Extension>,
        pub left_out: Vec<LeftOut>,
        #[serde(flatten)]
        pub change: Change,
    }

    /// A skill or a plugin that was found and not added.
    pub struct LeftOut {
        pub path: String,
        /// Says why, and what would load it.
        pub detail: String,
    }
}

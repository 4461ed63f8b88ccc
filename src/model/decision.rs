//! The scopes that have a say in whether a skill is on.

use super::words;

words! { "camelCase":
    /// A settings file, or the user's own lists for one workspace, which lie in the state file. Where
    /// several block a skill, the first in this order is named.
    pub enum Scope { System, User, SystemDefaults, Personal, Workspace }
}

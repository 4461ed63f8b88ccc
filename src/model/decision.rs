//! The scopes that have a say in whether a skill is on.

use super::words;

words! { "camelCase":
    /// A settings file. Where several block a skill, the first in this order is named.
    pub enum Scope { System, User, SystemDefaults, Workspace }
}

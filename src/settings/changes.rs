//! One change to the lists or the profiles of a scope, whether that scope is a file or lies in the state.

use super::edit::{self, ListEdit};
use super::parse::{PROFILES, SyntaxError};
use crate::model::rules::List;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    List(List, ListEdit),
    /// Edits the profile of this name, which is made if need be.
    Profile(String, ListEdit),
    RemoveProfile(String),
}

impl Edit {
    /// The `text` of a settings file with this change made.
    pub fn in_text(&self, text: &str) -> Result<String, SyntaxError> {
        match self {
            Self::List(list, change) => edit::edit_list(text, &[&list.to_string()], change),
            Self::Profile(name, change) => {
                let keys = [PROFILES, name];
                edit::edit_list(&edit::ensure_list(text, &keys)?, &keys, change)
            }
            Self::RemoveProfile(name) => edit::remove_key(text, PROFILES, name),
        }
    }
}

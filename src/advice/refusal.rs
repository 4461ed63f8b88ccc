//! The error for a skill that a caller may not load.

use super::causes::describe;
use super::near_names::suggestions;
use crate::catalog::Catalog;
use crate::model::error::{Error, ErrorCode};
use crate::model::skill::{self, Caller, Reason};

/// The model must not learn how to lift a switch, so only the person is told the cause.
pub fn refusal_to_load(catalog: &Catalog, wanted: &str, caller: Caller, reason: Reason) -> Error {
    let mut message = match caller {
        Caller::User => format!("{wanted}: {}", describe(catalog, catalog.find_to_load(wanted), caller)),
        Caller::Model => format!("{wanted}: this skill is not available"),
    };
    let (label, name) = skill::split_reference(wanted);
    let near =
        if reason == Reason::NotFound { suggestions(catalog, label, name, caller) } else { Vec::new() };
    if !near.is_empty() {
        message += &format!("; did you mean {}?", near.join(" or "));
    }
    Error { reason: Some(reason), ..ErrorCode::SkillUnavailable.because(message) }
}

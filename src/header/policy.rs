//! Who may invoke a skill, by its header and by its `agents/openai.yaml`. Where two lines disagree, the stricter counts.

use super::document::Document;
use super::keys::Key;
use super::layout::MAX_HEADER_BYTES;
use super::report;
use super::yaml::{self, Pair, Value};
use crate::model::problem::{Finding, ProblemCode, line_at};
use crate::model::skill::Caller;
use crate::text::spelling::Spelling;

/// Who may invoke a skill.
pub struct Policy {
    pub user_invocable: bool,
    pub model_invocable: bool,
}

impl Policy {
    /// Keeps the skill from `caller`. Returns whether they could invoke it until now.
    pub fn bar(&mut self, caller: Caller) -> bool {
        let allowed = match caller {
            Caller::User => &mut self.user_invocable,
            Caller::Model => &mut self.model_invocable,
        };
        std::mem::replace(allowed, false)
    }
}

/// The keys that say whether `caller` may invoke the skill.
pub fn keys_of(caller: Caller) -> &'static [Key] {
    match caller {
        Caller::User => &[Key::UserInvocable],
        Caller::Model => &[Key::ModelInvocable, Key::DisableModelInvocation],
    }
}

/// The policy of the header's proper lines. Adds an error for each value that is neither true nor false.
pub fn declared(document: &Document, findings: &mut Vec<Finding>) -> Policy {
    Policy {
        user_invocable: allows(document, keys_of(Caller::User), findings),
        model_invocable: allows(document, keys_of(Caller::Model), findings),
    }
}

/// Whether every entry for one of `keys` allows invocation.
fn allows(document: &Document, keys: &[Key], findings: &mut Vec<Finding>) -> bool {
    let mut so_far = None;
    for entry in &document.entries {
        let Some(key) = entry.known.filter(|key| keys.contains(key)) else { continue };
        let spelling = key.spelling();
        let Some(is_on) = entry.value.as_str().and_then(switch) else {
            let message = format!(
                "`{spelling}` is neither true nor false, so it is unclear who may use the skill. \
                 Write `true` or `false`."
            );
            findings.push(report::error(ProblemCode::InvalidPolicy, entry.span(), message));
            continue;
        };
        let allowed = is_on != (key == Key::DisableModelInvocation);
        if so_far == Some(!allowed) {
            let message =
                format!("`{spelling}` contradicts an earlier line, and the stricter one counts. Keep one.");
            findings.push(report::warning(ProblemCode::ConflictingPolicy, entry.key.span.clone(), message));
        }
        so_far = Some(allowed && so_far != Some(false));
    }
    so_far != Some(false)
}

/// The truth value that `word` stands for.
pub fn switch(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// `policy.allow_implicit_invocation` in the text of an `agents/openai.yaml`; true when absent.
///
/// # Errors
/// The cause, if the file or that value cannot be read.
pub fn allows_implicit_invocation(text: &str) -> Result<bool, String> {
    if text.len() > MAX_HEADER_BYTES {
        return Err("the file is over the limit of 64 KiB".to_owned());
    }
    let located = |at: usize, cause: &str| format!("line {}: {cause}", line_at(text, at));
    let fields = yaml::parse(text, 0..text.len()).map_err(|error| located(error.at, &error.cause))?;
    let mut allowed = true;
    for (key, policy) in spelled(&fields, "policy") {
        let rules = match &policy.value {
            Value::Null => continue,
            Value::Map(rules) => rules,
            _ => return Err(located(key.span.start, "`policy` is not a map")),
        };
        for (key, value) in spelled(rules, "allowimplicitinvocation") {
            allowed &= value.as_str().and_then(switch).ok_or_else(|| {
                located(key.span.start, "`allow_implicit_invocation` is neither true nor false")
            })?;
        }
    }
    Ok(allowed)
}

fn spelled<'a>(pairs: &'a [Pair<'a>], word: &'a str) -> impl Iterator<Item = &'a Pair<'a>> {
    pairs
        .iter()
        .filter(move |(key, _)| key.as_str().is_some_and(|key| Spelling::of(key) == Spelling::of(word)))
}

//! Who may invoke a skill, by its header and by its `agents/openai.yaml`. The stricter word wins.

use super::document::Document;
use super::fence::MAX_HEADER_BYTES;
use super::keys::{self, Key};
use super::yaml::{self, Node, Pair, Value};
use super::{lines, report};
use crate::model::problem::{Finding, ProblemCode};

pub struct Policy {
    pub user_invocable: bool,
    pub model_invocable: bool,
}

/// Adds an error for each value that is not a switch.
pub fn declared(document: &Document, findings: &mut Vec<Finding>) -> Policy {
    Policy {
        user_invocable: allows(document, &[Key::UserInvocable], findings),
        model_invocable: allows(document, &[Key::ModelInvocable, Key::DisableModelInvocation], findings),
    }
}

/// Whether every entry for one of `keys` allows invocation.
fn allows(document: &Document, keys: &[Key], findings: &mut Vec<Finding>) -> bool {
    let mut so_far = None;
    for entry in &document.entries {
        let Some(key) = entry.known.filter(|key| keys.contains(key)) else { continue };
        let spelling = key.spelling();
        let Some(is_on) = switch(&entry.value) else {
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

fn switch(node: &Node) -> Option<bool> {
    match node.as_str()?.trim().to_ascii_lowercase().as_str() {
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
    let located = |at: usize, cause: &str| {
        let line = 1 + lines::from(text, 0).take_while(|line| line.span().end < at).count();
        format!("line {line}: {cause}")
    };
    let fields = yaml::parse(text, 0..text.len()).map_err(|error| located(error.at, &error.cause))?;
    let mut allowed = true;
    for (key, policy) in spelled(&fields, "policy") {
        let rules = match &policy.value {
            Value::Null => continue,
            Value::Map(rules) => rules,
            _ => return Err(located(key.span.start, "`policy` is not a map")),
        };
        for (key, value) in spelled(rules, "allowimplicitinvocation") {
            allowed &= switch(value).ok_or_else(|| {
                located(key.span.start, "`allow_implicit_invocation` is neither true nor false")
            })?;
        }
    }
    Ok(allowed)
}

fn spelled<'a>(pairs: &'a [Pair<'a>], word: &'a str) -> impl Iterator<Item = &'a Pair<'a>> {
    pairs.iter().filter(move |(key, _)| key.as_str().is_some_and(|key| keys::spells(key, word)))
}

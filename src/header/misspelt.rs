//! Keys that are within a typo of those that skillcar reads.

use super::document::{Document, Entry};
use super::keys::Key;
use super::report;
use super::yaml::{Node, Value};
use crate::model::problem::{Finding, ProblemCode};
use crate::text::spelling::Spelling;

/// The keys that a misspelt one may stand for. [`super::policy`] has those about invocation.
const KEYS: [(Spelling, Key); 7] = [
    spelt(Key::Name),
    spelt(Key::Description),
    spelt(Key::WhenToUse),
    spelt(Key::ArgumentHint),
    spelt(Key::Arguments),
    spelt(Key::AllowedTools),
    spelt(Key::Paths),
];

const fn spelt(key: Key) -> (Spelling<'static>, Key) {
    (Spelling::of(key.spelling()), key)
}

/// Adds a warning for each misspelt key. Returns whether one of them was meant to limit the skill
/// to certain paths, in which case the model must not be offered it.
pub fn check(document: &Document, findings: &mut Vec<Finding>) -> bool {
    let mut hides_paths = false;
    for entry in document.entries.iter().filter(|entry| entry.known.is_none()) {
        let Some(meant) = meant_key(document, entry) else { continue };
        let key = meant.spelling();
        let restricts = meant == Key::Paths && holds_globs(&entry.value);
        let effect = if restricts { "the model is never offered this skill" } else { "it is ignored" };
        let message = format!("This key looks like a misspelling of `{key}`, so {effect}. Write `{key}`.");
        let span = entry.key.span.clone();
        findings.push(Finding {
            fix: Some(report::suggestion(&format!("Rename to `{key}`"), span.clone(), key.to_owned())),
            ..report::warning(ProblemCode::MisspeltKey, span, message)
        });
        hides_paths |= restricts;
    }
    hides_paths
}

/// A key beside the real one, such as `description_zh`, is a field of its own.
fn meant_key(document: &Document, entry: &Entry) -> Option<Key> {
    let meant = Spelling::of(entry.key.as_str()?).nearest(&KEYS)?;
    document.all(meant).next().is_none().then_some(meant)
}

/// A `path` that holds one plain path usually says where the skill came from.
fn holds_globs(node: &Node) -> bool {
    match &node.value {
        Value::Text(text) => text.contains('*'),
        Value::List(items) => !items.is_empty(),
        Value::Null | Value::Map(_) => false,
    }
}

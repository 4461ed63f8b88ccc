//! Restrictions that other tools would miss, because they are misspelt, nested or outside the header.
//!
//! Each is obeyed all the same, and gets a warning whose fix writes it properly.

use std::ops::Range;

use super::document::{Document, Entry};
use super::keys::Key;
use super::policy::{self, Policy};
use super::report;
use super::yaml::{Node, Style, Value};
use crate::model::lines::{self, Line};
use crate::model::problem::{Finding, ProblemCode};
use crate::model::skill::Caller;
use crate::text::spelling::Spelling;

/// What a key about invocation means.
#[derive(Clone, Copy)]
struct Meaning {
    caller: Caller,
    /// The value that keeps the skill from `caller`.
    restricts_when: bool,
}

const ALLOWS_USER: Meaning = Meaning { caller: Caller::User, restricts_when: false };
const BARS_USER: Meaning = Meaning { caller: Caller::User, restricts_when: true };
const ALLOWS_MODEL: Meaning = Meaning { caller: Caller::Model, restricts_when: false };
const BARS_MODEL: Meaning = Meaning { caller: Caller::Model, restricts_when: true };

/// The real keys, and the wordings that are easy to write in their place.
const WORDINGS: [(Spelling, Meaning); 12] = [
    (Spelling::of("user-invocable"), ALLOWS_USER),
    (Spelling::of("user-invocation"), ALLOWS_USER),
    (Spelling::of("enable-user-invocation"), ALLOWS_USER),
    (Spelling::of("disable-user-invocation"), BARS_USER),
    (Spelling::of("model-invocable"), ALLOWS_MODEL),
    (Spelling::of("model-invocation"), ALLOWS_MODEL),
    (Spelling::of("enable-model-invocation"), ALLOWS_MODEL),
    (Spelling::of("allow-model-invocation"), ALLOWS_MODEL),
    (Spelling::of("allow-implicit-invocation"), ALLOWS_MODEL),
    (Spelling::of("disable-model-invocation"), BARS_MODEL),
    (Spelling::of("disable-model-invocable"), BARS_MODEL),
    (Spelling::of("disable-model-invoke"), BARS_MODEL),
];

/// opencode's own switch, which belongs under `metadata`.
const OPENCODE_AUTOINVOKE: &str = "opencode/autoinvoke";

impl Meaning {
    fn of(key: &str) -> Option<Self> {
        Spelling::of(key).nearest(&WORDINGS)
    }

    /// A value that is neither true nor false restricts.
    fn restricts(self, value: Option<&str>) -> bool {
        value.and_then(policy::switch).is_none_or(|value| value == self.restricts_when)
    }

    /// The header line that says the same to every tool.
    fn proper_line(self, restricts: bool) -> String {
        match self.caller {
            Caller::User => format!("{}: {}", Key::UserInvocable.spelling(), !restricts),
            Caller::Model => format!("{}: {restricts}", Key::DisableModelInvocation.spelling()),
        }
    }
}

/// Narrows `declared`, the policy of the header's proper lines, by every stray restriction.
pub fn apply(document: &Document, declared: Policy, findings: &mut Vec<Finding>) -> Policy {
    let mut search = Search { document, policy: declared, findings };
    for entry in &document.entries {
        if entry.known.is_none() {
            search.field(entry);
        }
        search.end_of_text(&entry.value);
    }
    search.top_of_body();
    // It comes last, so that it silences no warning about another line.
    search.policy.model_invocable &= opencode_allows_model(document);
    search.policy
}

fn opencode_allows_model(document: &Document) -> bool {
    let allows = |key: &Node, value: &Node| {
        key.as_str() != Some(OPENCODE_AUTOINVOKE) || !ALLOWS_MODEL.restricts(value.as_str())
    };
    document.entries.iter().all(|entry| match &entry.value.value {
        Value::Map(pairs) => pairs.iter().all(|(key, value)| allows(key, value)),
        _ => allows(&entry.key, &entry.value),
    })
}

/// One pass over a document, and the policy as it stands so far.
struct Search<'a> {
    document: &'a Document<'a>,
    policy: Policy,
    findings: &'a mut Vec<Finding>,
}

impl Search<'_> {
    /// Looks at a top-level field that skillcar does not know.
    fn field(&mut self, entry: &Entry) {
        let Some(key) = entry.key.as_str() else { return };
        match Meaning::of(key) {
            Some(meaning) => self.misspelt(entry, meaning),
            None => self.nested(&entry.value, key.eq_ignore_ascii_case("metadata")),
        }
    }

    fn misspelt(&mut self, entry: &Entry, meaning: Meaning) {
        let restricts = meaning.restricts(entry.value.as_str());
        if restricts {
            self.policy.bar(meaning.caller);
        }
        let line = meaning.proper_line(restricts);
        let effect = if restricts { "It is obeyed, but other tools will miss it" } else { "It is ignored" };
        let message = format!("This key looks like a misspelling. {effect}. Write `{line}`.");
        let whole = entry.key.span.start..entry.value.span.end;
        // The span of an alias lies elsewhere, and that of a list or a map takes in other lines.
        let is_one_line =
            self.document.text.get(whole.clone()).is_some_and(|text| !text.contains(['\n', '\r']));
        let can_replace = is_one_line && entry.value.as_str().is_some() && !self.declares(meaning.caller);
        self.findings.push(Finding {
            fix: can_replace.then(|| report::suggestion(&format!("Change to `{line}`"), whole, line)),
            ..report::warning(ProblemCode::MisspeltKey, entry.key.span.clone(), message)
        });
    }

    /// Deeper levels count only under `metadata`. Elsewhere they may describe other things than this skill.
    fn nested(&mut self, node: &Node, looks_deeper: bool) {
        let Value::Map(pairs) = &node.value else { return };
        for (key, value) in pairs {
            match key.as_str().and_then(Meaning::of) {
                Some(meaning) if meaning.restricts(value.as_str()) => {
                    self.misplaced(meaning, key.span.clone(), "is nested under another field");
                }
                None if looks_deeper => self.nested(value, true),
                _ => {}
            }
        }
    }

    /// An editor indents the line that is typed after a text of several lines, which makes it part of that text.
    fn end_of_text(&mut self, node: &Node) {
        if node.as_str().is_none() || !matches!(node.style, Style::Block | Style::Verbatim) {
            return;
        }
        let lines: Vec<_> = lines::within(self.document.text, node.span.clone()).collect();
        for line in
            lines.iter().rev().filter(|line| !line.is_blank()).take_while(|line| field_of(line).is_some())
        {
            self.line(line, "is indented, so it is part of the text above it");
        }
    }

    /// Looks at the fields that follow the header's closing `---`, such as those of a second header.
    fn top_of_body(&mut self) {
        let mut follows_field = false;
        for line in lines::from(self.document.text, self.document.layout.body_start) {
            if field_of(&line).is_some() {
                follows_field = true;
                self.line(&line, "lies outside the header");
                continue;
            }
            let continues_field = follows_field && (line.is_indented() || line.text.starts_with("- "));
            if !(continues_field || line.is_blank() || line.text.starts_with("---")) {
                break;
            }
        }
    }

    fn line(&mut self, line: &Line, place: &str) {
        let Some((key, value)) = field_of(line) else { return };
        let value = value.split_whitespace().next().map(|word| word.trim_matches(['"', '\'']));
        // These lines may be prose, so only a plain true or false counts.
        let is_switch = value.and_then(policy::switch).is_some();
        if let Some(meaning) = Meaning::of(key).filter(|meaning| is_switch && meaning.restricts(value)) {
            self.misplaced(meaning, line.span(), place);
        }
    }

    fn misplaced(&mut self, meaning: Meaning, span: Range<usize>, place: &str) {
        // A copy of a restriction that holds anyway is no mistake.
        if !self.policy.bar(meaning.caller) {
            return;
        }
        let line = meaning.proper_line(true);
        let message = format!(
            "This restriction {place}. It is obeyed, but other tools will miss it. Give the header the \
             line `{line}`, not indented."
        );
        let fix = self.document.new_field(&format!("Add `{line}` to the header"), &line);
        self.findings.push(Finding {
            fix: fix.filter(|_| !self.declares(meaning.caller)),
            ..report::warning(ProblemCode::MisplacedPolicy, span, message)
        });
    }

    /// Whether the header has a proper line about `caller`, which a fix would repeat.
    fn declares(&self, caller: Caller) -> bool {
        policy::keys_of(caller).iter().any(|&key| self.document.all(key).next().is_some())
    }
}

/// The key and the value of a line that is shaped like a field.
fn field_of<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let (key, value) = line.text.trim_start().split_once(':')?;
    key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).then_some((key, value))
}

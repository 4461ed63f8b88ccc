//! `protocol.md` is true: its examples run, and it covers every method and code.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use skillcar::model::error::ErrorCode;
use skillcar::model::skill::Reason;
use skillcar::protocol::METHOD_NAMES;
use strum::IntoEnumIterator;

use crate::support::{Server, World};

const MANUAL: &str = include_str!("../../protocol.md");

/// Each arrow of the manual, with the word and the JSON that follow it.
fn exchanges(manual: &str) -> Vec<(&str, &str, Value)> {
    let arrows = manual.match_indices("\n--> ").chain(manual.match_indices("\n<-- "));
    let arrows: BTreeSet<_> = arrows.collect();
    (arrows.into_iter())
        .map(|(at, arrow)| {
            let rest = &manual[at + arrow.len()..];
            let (word, json) = rest.split_at(rest.find('{').unwrap());
            let value = serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap();
            (arrow.trim(), word.trim(), value)
        })
        .collect()
}

/// What each `<placeholder>` turned out to be.
#[derive(Default)]
struct Bindings(HashMap<String, String>);

impl Bindings {
    fn fill(&self, value: &Value) -> Value {
        let filled = self.0.iter().fold(value.to_string(), |text, (name, bound)| text.replace(name, bound));
        serde_json::from_str(&filled).unwrap()
    }

    fn matches(&mut self, shown: &Value, actual: &Value) -> bool {
        match (shown, actual) {
            (Value::String(shown), _) if shown == "…" => true,
            (Value::String(shown), Value::String(actual)) => self.matches_text(shown, actual),
            (Value::Array(shown), Value::Array(actual)) => {
                shown.len() == actual.len() && shown.iter().zip(actual).all(|(a, b)| self.matches(a, b))
            }
            (Value::Object(shown), Value::Object(actual)) => {
                let mut fields = shown.iter().filter(|(key, _)| *key != "…");
                (shown.contains_key("…") || shown.len() == actual.len())
                    && fields.all(|(key, shown)| actual.get(key).is_some_and(|it| self.matches(shown, it)))
            }
            _ => shown == actual,
        }
    }

    fn matches_text(&mut self, shown: &str, actual: &str) -> bool {
        let middle = |before: &str, after: &str| actual.strip_prefix(before)?.strip_suffix(after);
        if let Some((before, after)) = shown.split_once('…') {
            return middle(before, after).is_some();
        }
        let Some((start, end)) = shown.find('<').zip(shown.find('>')) else { return shown == actual };
        middle(&shown[..start], &shown[end + 1..])
            .is_some_and(|value| self.0.entry(shown[start..=end].into()).or_insert(value.into()) == value)
    }
}

#[test]
#[cfg_attr(windows, ignore = "The manual shows Unix paths.")]
fn every_example_runs_as_shown() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("api", "deploy");
    world.extension("suite", &["pdf"], json!({"version": "1.0.0"}));
    let manual = MANUAL.replace("/work/", &format!("{}/", world.path("").display()));

    let mut server = Server::spawn(world.command());
    let (mut bindings, mut reply) = (Bindings::default(), Value::Null);
    for (arrow, word, shown) in exchanges(&manual) {
        let actual = match (arrow, word) {
            ("-->", method) => {
                let id = server.request(method, bindings.fill(&shown));
                reply = server.reply(&id);
                continue;
            }
            (_, "") => reply["result"].clone(),
            (_, "error") => reply["error"].clone(),
            (_, method) => {
                let is_it = |it: &Value| {
                    it["params"]["generation"] == shown["generation"]
                        && it["params"]["causes"] == shown["causes"]
                };
                server.receive(|message| message["method"] == method && is_it(message))["params"].take()
            }
        };
        assert!(
            bindings.matches(&shown, &actual),
            "the manual shows\n{shown}\nbut the server gave\n{actual}\nin\n{reply}"
        );
    }
}

#[test]
fn every_method_has_a_section_and_an_example_and_no_other_does() {
    let declared: BTreeSet<_> = METHOD_NAMES.iter().copied().collect();
    let sections = MANUAL.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`'));
    assert_eq!(sections.collect::<BTreeSet<_>>(), declared);
    let requests =
        exchanges(MANUAL).into_iter().filter(|(arrow, word, _)| *arrow == "-->" && *word != "initialize");
    assert_eq!(requests.map(|(_, word, _)| word).collect::<BTreeSet<_>>(), declared);
}

#[test]
fn every_declared_method_is_served_and_refuses_unknown_params() {
    let world = World::new();
    let mut server = world.serve();
    for method in METHOD_NAMES {
        let error = server.error(method, json!({"unheardOf": 1}));
        assert_eq!(error["code"], -32602, "{method}");
        assert!(error["message"].as_str().unwrap().contains("unheardOf"), "{error}");
    }
}

#[test]
fn every_error_code_and_reason_is_explained() {
    let words = ErrorCode::iter().map(|code| code.to_string()).chain(Reason::iter().map(|it| it.to_string()));
    for word in words {
        let is_row = |line: &str| line.starts_with('|') && line.contains(&format!("`{word}`"));
        assert!(MANUAL.lines().any(is_row), "{word} is in no table");
    }
}

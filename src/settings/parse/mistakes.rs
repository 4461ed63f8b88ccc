//! Keys and entries that have no effect as they are written.
//!
//! Such a mistake is an error if it would drop a restriction, and a warning otherwise. No message
//! repeats the file's text, because a link in a cloned repository may lead to a private file.

use jsonc_parser::ast::{Object, ObjectProp, StringLit, Value};
use jsonc_parser::common::Ranged;

use super::keys::{KEYS, RESTRICTIONS, SKILLS};
use crate::model::name;
use crate::model::problem::{Finding, Fix, ProblemCode, Severity};
use crate::text::spelling;

/// What is wrong with a top-level key other than `skills`. `None` if it is none of skillcar's business.
pub fn top_level_key(property: &ObjectProp, root: &Object, text: &str) -> Option<Finding> {
    let key = property.name.as_str();
    if key.split_once('.').is_some_and(|(first, _)| stands_for_skills(first)) {
        let message = r#"dotted keys are not read; write "skills": { "disabled": [...] } and the like"#;
        return Some(unreadable(&property.name, message));
    }
    if stands_for_skills(key) {
        let mut finding = unknown(property, r#"this key is not read; did you mean "skills"?"#.to_owned());
        if property.value.as_object().is_some_and(|object| object.get(SKILLS).is_none()) {
            finding.fix = rename(property, SKILLS, root);
        }
        return Some(finding);
    }
    let meant = meant_key(key)?;
    let mut finding = unknown(property, format!(r#""{meant}" is read only inside "skills"; move it there"#));
    finding.fix = root.get(SKILLS).is_none().then(|| Fix {
        title: r#"Move it into "skills""#.to_owned(),
        span: property.start()..property.end(),
        replacement: format!(r#""{SKILLS}": {{"{meant}": {}}}"#, property.value.text(text)),
        automatic: false,
    });
    Some(finding)
}

/// What is wrong with a key of `skills` that is none of [`KEYS`].
pub fn unknown_key(property: &ObjectProp, skills: &Object) -> Finding {
    let meant = meant_key(property.name.as_str());
    let question = meant.map(|meant| format!(r#"; did you mean "{meant}"?"#)).unwrap_or_default();
    let finding = unknown(property, format!("unknown setting under `skills`{question}"));
    Finding { fix: meant.and_then(|meant| rename(property, meant, skills)), ..finding }
}

/// What is wrong with an entry of the list `key`, if no skill could ever match it.
pub fn entry(entry: &StringLit, key: &str) -> Option<Finding> {
    if can_match(&entry.value) {
        return None;
    }
    let message = format!(
        "this entry of `skills.{key}` can match no skill; give each entry one name, `namespace:name` or \
         pattern with `*`"
    );
    let finding = if RESTRICTIONS.contains(&key) && entry.value.contains(name::is_edge_char) {
        unreadable(entry, message)
    } else {
        warning(ProblemCode::InvalidEntry, entry, message)
    };
    let fix = meant_entries(&entry.value).map(|entries| Fix {
        title: if entries.len() == 1 { "Keep only the name" } else { "Make an entry of each name" }
            .to_owned(),
        span: finding.span.clone(),
        replacement: format!("\"{}\"", entries.join("\", \"")),
        automatic: false,
    });
    Some(Finding { fix, ..finding })
}

fn can_match(entry: &str) -> bool {
    let entry = entry.trim();
    let example = entry.strip_prefix('!').unwrap_or(entry).replace('*', "a");
    example.strip_prefix('/').unwrap_or(&example).splitn(2, ':').all(name::is_valid)
}

/// The entries in a text such as `deploy, pdf` or `$deploy.`.
fn meant_entries(typed: &str) -> Option<Vec<&str>> {
    let is_stray = |c| !name::is_edge_char(c) && c != '*';
    let parts = typed.split([',', ';', '，', '、']).map(|part| {
        part.trim_end_matches(is_stray).trim_start_matches(|c| is_stray(c) && !matches!(c, '/' | '!'))
    });
    let entries: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    (!entries.is_empty() && entries.iter().all(|entry| can_match(entry))).then_some(entries)
}

fn stands_for_skills(key: &str) -> bool {
    spelling::nearest(key, [(SKILLS, ()), ("skillcar", ())]).is_some()
}

/// The one of [`KEYS`] that `typed` stands for. Other tools write such keys as `disabledSkills`.
fn meant_key(typed: &str) -> Option<&'static str> {
    let typed = typed.to_lowercase().replace(SKILLS, "");
    spelling::nearest(&typed, KEYS.map(|key| (key, key)))
}

fn unknown(property: &ObjectProp, message: String) -> Finding {
    if holds_restriction(property) {
        unreadable(&property.name, message)
    } else {
        warning(ProblemCode::UnknownSetting, &property.name, message)
    }
}

/// Whether `property`, or one inside it, would keep a skill off if it were read.
fn holds_restriction(property: &ObjectProp) -> bool {
    let is_restriction = meant_key(property.name.as_str()).is_some_and(|key| RESTRICTIONS.contains(&key));
    match &property.value {
        Value::Object(object) => object.properties.iter().any(holds_restriction),
        Value::Array(list) => is_restriction && !list.elements.is_empty(),
        Value::BooleanLit(switch) => is_restriction && !switch.value,
        Value::StringLit(_) => is_restriction,
        Value::NumberLit(_) | Value::NullKeyword(_) => false,
    }
}

/// `None` if `parent` has that key already, since a repeated key makes the file unreadable.
fn rename(property: &ObjectProp, key: &str, parent: &Object) -> Option<Fix> {
    parent.get(key).is_none().then(|| Fix {
        title: format!("Rename to \"{key}\""),
        span: property.name.start()..property.name.end(),
        replacement: format!("\"{key}\""),
        automatic: false,
    })
}

pub(super) fn unreadable(node: &impl Ranged, message: impl Into<String>) -> Finding {
    Finding { severity: Severity::Error, ..warning(ProblemCode::SettingsUnreadable, node, message.into()) }
}

pub(super) fn warning(code: ProblemCode, node: &impl Ranged, message: String) -> Finding {
    Finding { severity: Severity::Warning, code, message, span: node.start()..node.end(), fix: None }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{assert_unreadable, under_skills};
    use super::super::{Parsed, SkillSettings, parse};
    use super::*;

    #[test]
    fn a_mistake_that_would_drop_a_restriction_is_unreadable_until_its_fix_is_applied() {
        for text in [
            r#"{"Skills": {"disabled": ["a", "b"]}}"#,
            r#"{"skill": {"disabled": ["a", "b"]}}"#,
            r#"{"theme": 1, "disabled": ["a", /* why */ "b"]}"#,
            r#"{"disabledSkills": ["a", "b"]}"#,
            r#"{"skills": {"disable": ["a", "b"]}}"#,
            r#"{"skills": {"disabled": ["a, b"]}}"#,
            r#"{"skills": {"disabled": ["a", "$b."]}}"#,
        ] {
            let Parsed { settings, mut findings } = parse(text, false);
            assert_eq!(settings, None, "{text}");
            let fix = findings.pop().unwrap().fix.expect(text);
            let mut fixed = text.to_owned();
            fixed.replace_range(fix.span, &fix.replacement);
            let expected = SkillSettings { disabled: vec!["a".into(), "b".into()], ..Default::default() };
            assert_eq!(
                parse(&fixed, false),
                Parsed { settings: Some(expected), findings: vec![] },
                "{fixed}"
            );
        }
    }

    #[test]
    fn a_restriction_in_the_wrong_place_is_unreadable() {
        assert_unreadable(&under_skills(r#""mine": {"disabled": ["a"]}"#), r#""mine""#, "unknown");
        assert_unreadable(&under_skills(r#""additionalRoot": false"#), r#""additionalRoot""#, "did you mean");
        assert_unreadable(r#"{"skills": {}, "defaultDisabled": "a"}"#, r#""defaultDisabled""#, "inside");
        assert_unreadable(r#"{"skillcar": {"skills": {"disabled": ["a"]}}}"#, r#""skillcar""#, "not read");
        for entry in [r#""a b""#, r#""a/SKILL.md""#, r#""a:b:c""#, r#""a:""#, r#""//a""#] {
            assert_unreadable(&under_skills(&format!(r#""defaultDisabled": [{entry}]"#)), entry, "no skill");
        }
    }

    #[test]
    fn a_mistake_that_drops_no_restriction_is_a_warning() {
        for (text, code) in [
            (r#"{"Skills": {"enabled": ["a"]}}"#, ProblemCode::UnknownSetting),
            (r#"{"disabled": []}"#, ProblemCode::UnknownSetting),
            (r#"{"skills": {"enabled": ["a, b"]}}"#, ProblemCode::InvalidEntry),
            (r#"{"skills": {"disabled": [""]}}"#, ProblemCode::InvalidEntry),
        ] {
            let Parsed { settings, findings } = parse(text, false);
            assert!(settings.is_some(), "{text}");
            assert_eq!(findings.iter().map(|finding| finding.code).collect::<Vec<_>>(), [code]);
        }
    }

    #[test]
    fn names_references_and_patterns_can_match() {
        let text = under_skills(
            r#""disabled": ["*", "/*", "api:*", "*:pdf", "py-*", "!/a:b", " /Api:v1.2 ", "数据"]"#,
        );
        assert_eq!(parse(&text, false).findings, []);
    }
}

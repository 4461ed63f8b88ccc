//! Changes to the text of a settings file that leave everything else as it was written.

pub mod splice;

use std::collections::{HashMap, HashSet};

use jsonc_parser::ast::{Array, Object, Value};
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};

use super::parse::{ADDITIONAL_ROOTS, DISABLED, ENABLED, SKILLS, SyntaxError, syntax_tree};
use crate::model::name;

/// Which of one scope's `enabled` and `disabled` lists holds a name; `default` is neither.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    Enabled,
    Disabled,
    Default,
}

/// `text` with each name in the list of its switch alone. The last switch for a name wins.
pub fn set_skills(text: &str, switches: &[(&str, Switch)]) -> Result<String, SyntaxError> {
    let wanted: HashMap<_, _> = switches.iter().map(|&(entry, switch)| (name::key(entry), switch)).collect();
    let mut text = text.to_owned();
    for (key, switch) in [(DISABLED, Switch::Disabled), (ENABLED, Switch::Enabled)] {
        let mut edit = ListEdit::default();
        for (entry, _) in switches {
            match wanted[&name::key(entry)] == switch {
                true => edit.add(entry),
                false => edit.remove(entry),
            }
        }
        text = edit_list(&text, &[key], &edit)?;
    }
    Ok(text)
}

/// The entries to put into one list and to take out of it. Entries compare as names do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ListEdit {
    added: Vec<String>,
    /// In the form of [`name::key`].
    removed: HashSet<String>,
}

impl ListEdit {
    pub fn add(&mut self, entry: &str) {
        self.added.push(entry.trim().to_owned());
    }

    pub fn remove(&mut self, entry: &str) {
        self.removed.insert(name::key(entry).into_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    pub fn apply(&self, list: &mut Vec<String>) {
        let missing = self.missing_from(list.iter().map(String::as_str));
        list.extend(missing.into_iter().cloned());
        list.retain(|entry| !self.removes(entry));
    }

    fn missing_from<'a>(&self, entries: impl Iterator<Item = &'a str>) -> Vec<&String> {
        let mut listed: HashSet<_> = entries.map(|entry| name::key(entry).into_owned()).collect();
        self.added.iter().filter(|entry| listed.insert(name::key(entry).into_owned())).collect()
    }

    fn removes(&self, entry: &str) -> bool {
        self.removed.contains(name::key(entry).as_ref())
    }
}

/// `text` with `edit` made to the list that `keys` lead to below `skills`.
pub fn edit_list(text: &str, keys: &[&str], edit: &ListEdit) -> Result<String, SyntaxError> {
    let path = [&[SKILLS], keys].concat();
    let list = find_list(text, &path)?;
    let entries = list.iter().flat_map(|list| &list.elements).filter_map(Value::as_string_lit);
    let missing = edit.missing_from(entries.map(|entry| entry.value.as_ref()));
    let missing: Vec<_> = missing.into_iter().map(|entry| json_string(entry)).collect();

    // Adding comes first, so that new entries copy the layout of those about to go.
    let text = match &list {
        _ if missing.is_empty() => text.to_owned(),
        Some(list) => splice::append(text, list.range, list.elements.last().map(Ranged::range), &missing),
        None => add_value(text, &path, &format!("[{}]", missing.join(", ")))?,
    };
    let Some(list) = find_list(&text, &path)? else { return Ok(text) };
    let goes = |element: &Value| element.as_string_lit().is_some_and(|entry| edit.removes(&entry.value));
    let elements: Vec<_> = list.elements.iter().map(|element| (element.range(), goes(element))).collect();
    Ok(splice::remove_items(&text, &elements))
}

/// `text` with a list, perhaps empty, where `keys` lead below `skills`.
pub fn ensure_list(text: &str, keys: &[&str]) -> Result<String, SyntaxError> {
    let path = [&[SKILLS], keys].concat();
    match find_list(text, &path)? {
        Some(_) => Ok(text.to_owned()),
        None => add_value(text, &path, "[]"),
    }
}

/// `text` without `key` in the object `parent` of `skills`.
pub fn remove_key(text: &str, parent: &str, key: &str) -> Result<String, SyntaxError> {
    let Some(object) = find(text, &[SKILLS, parent])? else { return Ok(text.to_owned()) };
    let properties = into_object(object)?.properties;
    let properties: Vec<_> = properties.iter().map(|it| (it.range(), it.name.as_str() == key)).collect();
    Ok(splice::remove_items(text, &properties))
}

/// `text` with `skills.additionalRoots` set. Absent already means `true`.
pub fn set_additional_roots(text: &str, enabled: bool) -> Result<String, SyntaxError> {
    match find(text, &[SKILLS, ADDITIONAL_ROOTS])? {
        Some(value) => Ok(format!("{}{enabled}{}", &text[..value.start()], &text[value.end()..])),
        None if enabled => Ok(text.to_owned()),
        None => add_value(text, &[SKILLS, ADDITIONAL_ROOTS], "false"),
    }
}

fn find<'a>(text: &'a str, path: &[&str]) -> Result<Option<Value<'a>>, SyntaxError> {
    let mut found = syntax_tree(text)?;
    for key in path {
        let Some(parent) = found else { break };
        found = into_object(parent)?.take(key).map(|property| property.value);
    }
    Ok(found)
}

fn find_list<'a>(text: &'a str, path: &[&str]) -> Result<Option<Array<'a>>, SyntaxError> {
    match find(text, path)? {
        Some(Value::Array(list)) => Ok(Some(list)),
        Some(other) => Err(SyntaxError { message: "expected a list".into(), offset: other.start() }),
        None => Ok(None),
    }
}

fn into_object(value: Value<'_>) -> Result<Object<'_>, SyntaxError> {
    match value {
        Value::Object(object) => Ok(object),
        other => Err(SyntaxError { message: "expected an object".into(), offset: other.start() }),
    }
}

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Adds the value at `path`, first making the objects on the way where they are missing.
fn add_value(text: &str, path: &[&str], json: &str) -> Result<String, SyntaxError> {
    let Some((key, parents)) = path.split_last() else {
        return Ok(splice::add_root(text, json));
    };
    let (Some(root), Some(parent)) = (find(text, &[])?, find(text, parents)?) else {
        return add_value(&add_value(text, parents, "{}")?, path, json);
    };
    let is_one_line = splice::is_one_line(text, &into_object(root)?);
    let property = format!("{}: {json}", json_string(key));
    Ok(splice::add_properties(text, &into_object(parent)?, &[property], is_one_line))
}

#[cfg(test)]
mod tests {
    use jsonc_parser::tokens::Token;
    use jsonc_parser::{Scanner, ScannerOptions};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::settings::parse::{SkillSettings, parse};

    #[track_caller]
    fn assert_list_edit(before: &str, switches: &[(&str, Switch)], after: &str) {
        for newline in ["\n", "\r\n"] {
            let file =
                |list| format!("{{\n\t\"skills\": {{\"disabled\": {list}}}\n}}").replace('\n', newline);
            assert_eq!(set_skills(&file(before), switches).unwrap(), file(after));
        }
    }

    #[test]
    fn a_file_without_settings_gets_a_tidy_object() {
        let tidy = "{\n  \"skills\": {\n    \"disabled\": [\"a\"],\n    \"enabled\": [\"b\"]\n  }\n}\n";
        let switches = [("a", Switch::Disabled), (" b ", Switch::Enabled)];
        assert_eq!(set_skills("", &switches).unwrap(), tidy);
        assert_eq!(set_skills("{ }\n", &switches).unwrap(), tidy);
        assert_eq!(set_skills("// note", &switches).unwrap(), format!("// note\n{tidy}"));
    }

    #[test]
    fn a_new_key_follows_the_layout_of_the_file() {
        assert_eq!(
            set_additional_roots("{\r\n\t\"a\": 1 // one\r\n}", false).unwrap(),
            "{\r\n\t\"a\": 1, // one\r\n\t\"skills\": {\r\n\t\t\"additionalRoots\": false\r\n\t}\r\n}"
        );
        let one_line = set_additional_roots(r#"{"a": 1}"#, false).unwrap();
        assert_eq!(one_line, r#"{"a": 1, "skills": {"additionalRoots": false}}"#);
        assert_eq!(set_additional_roots(&one_line, true).unwrap(), one_line.replace("false", "true"));
    }

    #[test]
    fn a_new_entry_follows_the_layout_of_its_list() {
        let add = [("b", Switch::Disabled)];
        assert_list_edit("[]", &add, r#"["b"]"#);
        assert_list_edit(r#"[ "a" /* why */ ]"#, &add, r#"[ "a", /* why */ "b" ]"#);
        assert_list_edit("[\n   \"a\", // why\n\t]", &add, "[\n   \"a\", // why\n   \"b\",\n\t]");
        assert_list_edit("[ // none\n\t]", &add, "[ // none\n\t\t\"b\"\n\t]");
    }

    #[test]
    fn removing_takes_every_spelling_and_leaves_the_comments() {
        let remove = [("b", Switch::Default)];
        assert_list_edit(r#"["B", "a", " b", "/b"]"#, &remove, r#"["a", "/b"]"#);
        assert_list_edit(r#"[ "a", "b", "\u0062" ]"#, &remove, r#"[ "a" ]"#);
        assert_list_edit("[\n  \"b\",\n  \"a\",\n  \"b\"\n]", &remove, "[\n  \"a\"\n]");
        assert_list_edit("[\n  \"a\", // one\n  \"b\" // two\n]", &remove, "[\n  \"a\" // one\n  // two\n]");
    }

    #[test]
    fn a_nested_list_is_made_and_removed_beside_its_neighbours() {
        let mut edit = ListEdit::default();
        edit.add("a");
        let one = edit_list("", &["profiles", "q\""], &edit).unwrap();
        assert_eq!(one, "{\n  \"skills\": {\n    \"profiles\": {\n      \"q\\\"\": [\"a\"]\n    }\n  }\n}\n");
        let two = ensure_list(&one, &["profiles", "none"]).unwrap();
        assert_eq!(two, one.replace("]", "],\n      \"none\": []"));
        assert_eq!(remove_key(&two, "profiles", "none").unwrap(), one);
    }

    #[test]
    fn a_no_op_changes_nothing() {
        for text in ["", "// note", "{ }", r#"{"skills": {"enabled": []}}"#] {
            assert_eq!(set_skills(text, &[("a", Switch::Default)]).unwrap(), text);
            assert_eq!(set_additional_roots(text, true).unwrap(), text);
        }
        assert_list_edit(r#"["A" , ]"#, &[("a", Switch::Disabled)], r#"["A" , ]"#);
    }

    #[test]
    fn a_text_of_the_wrong_shape_is_refused() {
        for text in ["{", "[]", r#"{"skills": 1}"#, r#"{"skills": {"enabled": 1}}"#] {
            assert!(set_skills(text, &[("a", Switch::Disabled)]).is_err(), "{text}");
        }
    }

    fn entry() -> impl Strategy<Value = &'static str> {
        select(&["a", "A", " a ", "/a", "x:a", "b", "É", "é", "\"],"][..])
    }

    fn switches() -> impl Strategy<Value = Vec<(&'static str, Switch)>> {
        vec((entry(), select(&[Switch::Enabled, Switch::Disabled, Switch::Default][..])), 0..5)
    }

    /// Items between brackets, with a `~` wherever blanks or comments may stand.
    fn container(brackets: [char; 2], items: &[String], trailing_comma: bool) -> String {
        let comma = if trailing_comma && !items.is_empty() { "~," } else { "" };
        format!("{}~{}{comma}~{}", brackets[0], items.join("~,~"), brackets[1])
    }

    fn list(key: &'static str) -> impl Strategy<Value = Option<String>> {
        let entries = vec(entry().prop_map(|entry| format!("{entry:?}")), 0..5);
        proptest::option::of((entries, any::<bool>()).prop_map(move |(entries, comma)| {
            format!("\"{key}\"~:~{}", container(['[', ']'], &entries, comma))
        }))
    }

    prop_compose! {
        fn file()(
            lists in [list("enabled"), list("defaultDisabled"), list("disabled")],
            [has_root, has_skills] in [prop::bool::weighted(0.9), prop::bool::weighted(0.9)],
            [has_other, comma, crlf] in any::<[bool; 3]>(),
            gaps in vec(select(&["", "", " ", "\n", "\n\t", "/*#,]*/", " // #\"a\", \n  "][..]), 1..40),
        ) -> String {
            let lists: Vec<_> = lists.into_iter().flatten().collect();
            let skills = has_skills.then(|| format!("\"skills\":~{}", container(['{', '}'], &lists, comma)));
            let other = has_other.then(|| r#""other": {"disabled": ["a"]}"#.to_owned());
            let members: Vec<_> = skills.into_iter().chain(other).collect();
            let root = if has_root { container(['{', '}'], &members, comma) } else { String::new() };
            let text: String = format!("~{root}")
                .split('~')
                .zip(gaps.iter().cycle().enumerate())
                .map(|(token, (index, gap))| token.to_owned() + &gap.replace('#', &index.to_string()))
                .collect();
            if crlf { text.replace('\n', "\r\n") } else { text }
        }
    }

    fn settings(text: &str) -> SkillSettings {
        parse(text, false).settings.unwrap_or_else(|| panic!("unreadable: {text}"))
    }

    /// The comments of `text` and its unrelated key.
    fn untouched(text: &str) -> (Vec<Token<'_>>, Option<&str>) {
        let mut scanner = Scanner::new(text, &ScannerOptions::default());
        let comments = std::iter::from_fn(|| scanner.scan().unwrap())
            .filter(|token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)));
        (comments.collect(), find(text, &["other"]).unwrap().map(|other| other.text(text)))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn switching_skills_changes_only_their_entries(text in file(), switches in switches()) {
            let mut expected = settings(&text);
            let lists = [(&mut expected.enabled, Switch::Enabled), (&mut expected.disabled, Switch::Disabled)];
            for (list, own) in lists {
                for (entry, _) in &switches {
                    let is_same = |other: &str| name::key(other) == name::key(entry);
                    if switches.iter().rfind(|(other, _)| is_same(other)).unwrap().1 != own {
                        list.retain(|other| !is_same(other));
                    } else if !list.iter().any(|other| is_same(other)) {
                        list.push(entry.trim().to_owned());
                    }
                }
            }
            let edited = set_skills(&text, &switches).unwrap();
            prop_assert_eq!(settings(&edited), expected);
            prop_assert_eq!(untouched(&edited), untouched(&text));
            prop_assert_eq!(&set_skills(&edited, &switches).unwrap(), &edited);
            prop_assert!(!text.contains('\r') || !edited.replace("\r\n", "").contains(['\r', '\n']));
        }

        #[test]
        fn switching_roots_off_changes_only_that_key(text in file()) {
            let edited = set_additional_roots(&text, false).unwrap();
            let expected = SkillSettings { additional_roots: Some(false), ..settings(&text) };
            prop_assert_eq!(settings(&edited), expected);
            prop_assert_eq!(untouched(&edited), untouched(&text));
            prop_assert_eq!(&set_additional_roots(&edited, false).unwrap(), &edited);
        }
    }
}

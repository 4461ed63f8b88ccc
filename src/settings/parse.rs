//! The text of one settings file to its `skills` settings and what is wrong with them.
//!
//! A mistake that could hide a restriction makes the whole file unreadable, which keeps skills off.

mod keys;
mod mistakes;

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path};

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::{Deserialize, Serialize};

pub use self::keys::*;
use self::mistakes::{unreadable, warning};
use crate::model::name;
use crate::model::problem::{Finding, ProblemCode, Severity};

/// Finding a line number costs a pass over the text, so a file cannot have a warning for every key.
const MAX_WARNINGS: usize = 20;

/// Which skills are on, and where skills are looked for. A list entry is a name (`pdf`), a qualified name
/// (`suite:pdf`) or an exact reference (`/pdf`). `*` matches any run of characters, and an entry that
/// starts with `!` is an exception to the names and patterns of its list.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(default, deny_unknown_fields, rename_all = "camelCase"))]
pub struct SkillSettings {
    /// Skills that are off, whatever any scope enables.
    pub disabled: Vec<String>,
    /// Skills that are on, unless a scope lists them in `disabled`.
    pub enabled: Vec<String>,
    /// Skills that are off until a scope lists them in `enabled`.
    pub default_disabled: Vec<String>,
    /// Skills that the model neither sees nor loads. The user still can.
    pub user_only: Vec<String>,
    /// Named lists. While one is active, a skill outside it is off unless a scope lists it in `enabled`.
    pub profiles: BTreeMap<String, Vec<String>>,
    /// The active profile, unless the session, `SKILLCAR_PROFILE` or `skillcar profile use` chooses one.
    pub profile: Option<String>,
    /// `false` in any scope switches off the skills of all additional roots.
    pub additional_roots: Option<bool>,
    /// `false` in any scope hides the plugins that agents have installed.
    pub installed_plugins: Option<bool>,
    /// More directories of user skills, each absolute or starting with `~/`. Not read from a workspace.
    pub directories: Option<Vec<String>>,
    /// Replaces the list of skill folders. Each is relative, with no `..`. Not read from a workspace.
    pub folders: Option<Vec<String>>,
    /// How changes to files are noticed. Not read from a workspace.
    pub watch: Option<WatchMode>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum WatchMode {
    /// File system events, with polling where they fail.
    #[default]
    Events,
    /// Polling alone, for network mounts.
    Poll,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parsed {
    /// `None` if the file is unreadable; the last finding then says why.
    pub settings: Option<SkillSettings>,
    pub findings: Vec<Finding>,
}

/// Why a text is not JSON with comments, or not of the expected shape.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    /// Bytes from the start of the text.
    pub offset: usize,
}

impl From<ParseError> for SyntaxError {
    fn from(error: ParseError) -> Self {
        Self { message: error.kind().to_string(), offset: error.range().start }
    }
}

/// Reads a settings file. A text with no value in it is no settings.
pub fn parse(text: &str, is_workspace: bool) -> Parsed {
    let mut findings = Vec::new();
    let settings = read(text, is_workspace, &mut findings).map_err(|error| findings.push(error)).ok();
    Parsed { settings, findings }
}

/// The value of a JSON text that may have comments and trailing commas. `None` if it holds no value.
pub fn json_value(text: &str) -> Result<Option<serde_json::Value>, SyntaxError> {
    Ok(syntax_tree(text)?.map(Into::into))
}

/// The parser limits nesting itself, but accepts most of JSON5 unless told not to.
pub fn syntax_tree(text: &str) -> Result<Option<Value<'_>>, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

fn read(text: &str, is_workspace: bool, warnings: &mut Vec<Finding>) -> Result<SkillSettings, Finding> {
    let mut settings = SkillSettings::default();
    let root = syntax_tree(text)
        .map_err(|error| unreadable(&error.range(), format!("not valid JSON: {}", error.kind())))?;
    let Some(root) = root else { return Ok(settings) };
    let Some(skills) = skills_object(&root, text, warnings)? else { return Ok(settings) };

    let mut seen = HashSet::new();
    for property in &skills.properties {
        let key = property.name.as_str();
        if !seen.insert(key) {
            return Err(duplicate(property));
        }
        match key {
            DIRECTORIES | FOLDERS | WATCH if is_workspace => {
                let message = format!("`skills.{key}` is not read from a workspace; set it in user settings");
                warnings.push(warning(ProblemCode::IgnoredSetting, &property.name, message));
            }
            DISABLED => settings.disabled = entries(property, key, warnings)?,
            ENABLED => settings.enabled = entries(property, key, warnings)?,
            DEFAULT_DISABLED => settings.default_disabled = entries(property, key, warnings)?,
            USER_ONLY => settings.user_only = entries(property, key, warnings)?,
            PROFILES => settings.profiles = profiles(property, warnings)?,
            PROFILE => settings.profile = Some(profile_name(property)?),
            INSTALLED_PLUGINS => settings.installed_plugins = Some(boolean(property)?),
            ADDITIONAL_ROOTS => settings.additional_roots = Some(boolean(property)?),
            DIRECTORIES => {
                let expected = "an absolute path or start with `~/`";
                settings.directories = Some(strings(property, expected, is_directory)?);
            }
            FOLDERS => settings.folders = Some(strings(property, "a relative path with no `..`", is_folder)?),
            WATCH => settings.watch = Some(watch_mode(property)?),
            _ => report(mistakes::unknown_key(property, skills), warnings)?,
        }
    }
    Ok(settings)
}

fn skills_object<'a>(
    root: &'a Value<'a>,
    text: &str,
    warnings: &mut Vec<Finding>,
) -> Result<Option<&'a Object<'a>>, Finding> {
    let root = root.as_object().ok_or_else(|| unreadable(root, "settings must be a JSON object"))?;
    let mut skills = None;
    for property @ ObjectProp { name, value } in &root.properties {
        if name.as_str() == SKILLS {
            let object = value.as_object().ok_or_else(|| unreadable(value, "`skills` must be an object"))?;
            if skills.replace(object).is_some() {
                return Err(duplicate(property));
            }
        } else if let Some(mistake) = mistakes::top_level_key(property, root, text) {
            report(mistake, warnings)?;
        }
    }
    Ok(skills)
}

/// Keeps a warning, and fails with an error.
fn report(mistake: Finding, warnings: &mut Vec<Finding>) -> Result<(), Finding> {
    if mistake.severity == Severity::Error {
        return Err(mistake);
    }
    if warnings.len() < MAX_WARNINGS {
        warnings.push(mistake);
    }
    Ok(())
}

/// A list of names, references and patterns, which belongs to the setting `key`.
fn entries(property: &ObjectProp, key: &str, warnings: &mut Vec<Finding>) -> Result<Vec<String>, Finding> {
    let entries = strings(property, "a string", |_| true)?;
    let elements = property.value.as_array().into_iter().flat_map(|list| &list.elements);
    for mistake in elements.filter_map(|element| mistakes::entry(element.as_string_lit()?, key)) {
        report(mistake, warnings)?;
    }
    Ok(entries)
}

fn profiles(
    property: &ObjectProp,
    warnings: &mut Vec<Finding>,
) -> Result<BTreeMap<String, Vec<String>>, Finding> {
    let object = property.value.as_object().ok_or_else(|| wrong_type(property, "an object of lists"))?;
    let (mut profiles, mut seen) = (BTreeMap::new(), HashSet::new());
    for profile in &object.properties {
        let name = profile.name.as_str();
        if !name::is_valid(name) {
            return Err(unreadable(&profile.name, format!("a profile's name must be {}", name::RULE)));
        }
        if !seen.insert(name::key(name)) {
            return Err(duplicate(profile));
        }
        let list = profile.value.as_array();
        if !list.is_some_and(|list| list.elements.iter().all(|entry| entry.as_string_lit().is_some())) {
            return Err(unreadable(&profile.value, "each profile must be a list of strings"));
        }
        profiles.insert(name.to_owned(), entries(profile, PROFILES, warnings)?);
    }
    Ok(profiles)
}

fn profile_name(property: &ObjectProp) -> Result<String, Finding> {
    let name = property.value.as_string_lit().map(|string| string.value.trim());
    let name = name.filter(|name| name.is_empty() || name::is_valid(name));
    name.map(str::to_owned).ok_or_else(|| wrong_type(property, "a profile's name"))
}

fn strings(property: &ObjectProp, expected: &str, accepts: fn(&str) -> bool) -> Result<Vec<String>, Finding> {
    let list = property.value.as_array().ok_or_else(|| wrong_type(property, "a list of strings"))?;
    let entry = |element: &Value| match element {
        Value::StringLit(string) if accepts(&string.value) => Ok(string.value.to_string()),
        _ => {
            let key = property.name.as_str();
            Err(unreadable(element, format!("each entry of `skills.{key}` must be {expected}")))
        }
    };
    list.elements.iter().map(entry).collect()
}

fn boolean(property: &ObjectProp) -> Result<bool, Finding> {
    let literal = property.value.as_boolean_lit().ok_or_else(|| wrong_type(property, "true or false"))?;
    Ok(literal.value)
}

fn watch_mode(property: &ObjectProp) -> Result<WatchMode, Finding> {
    match property.value.as_string_lit().map(|string| &*string.value) {
        Some("events") => Ok(WatchMode::Events),
        Some("poll") => Ok(WatchMode::Poll),
        _ => Err(wrong_type(property, r#""events" or "poll""#)),
    }
}

fn is_directory(entry: &str) -> bool {
    entry.starts_with("~/") || Path::new(entry).is_absolute()
}

fn is_folder(entry: &str) -> bool {
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !entry.is_empty() && Path::new(entry).components().all(stays_inside)
}

fn duplicate(property: &ObjectProp) -> Finding {
    unreadable(&property.name, "duplicate key; merge the two so that neither is lost")
}

fn wrong_type(property: &ObjectProp, expected: &str) -> Finding {
    unreadable(&property.value, format!("`skills.{}` must be {expected}", property.name.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that `text` is unreadable for `cause`, and that the finding points at `culprit`.
    #[track_caller]
    pub(super) fn assert_unreadable(text: &str, culprit: &str, cause: &str) {
        let Parsed { settings, findings } = parse(text, false);
        assert_eq!(settings, None);
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        assert_eq!((finding.severity, finding.code), (Severity::Error, ProblemCode::SettingsUnreadable));
        assert_eq!(&text[finding.span.clone()], culprit);
        assert!(finding.message.contains(cause), "{}", finding.message);
    }

    pub(super) fn under_skills(members: &str) -> String {
        format!(r#"{{"skills": {{{members}}}}}"#)
    }

    #[test]
    fn a_file_without_skills_is_no_settings() {
        for text in [
            "",
            " \r\n",
            "// note\n/* more */",
            "{}",
            r#"{"a.b": 1, "a.b": 2, "hooks": {"disabled": ["a"]}}"#,
        ] {
            assert_eq!(parse(text, false), Parsed { settings: Some(Default::default()), findings: vec![] });
        }
    }

    #[test]
    fn every_key_is_read_as_typed() {
        let text = under_skills(
            r#""disabled": [" PDF ",], /* note */ "enabled": ["/a:b"], "defaultDisabled": ["c"],
            "userOnly": ["u*"], "profiles": {"Work": ["w"]}, "profile": "work",
            "additionalRoots": false, "installedPlugins": false, "directories": ["~/d"], "folders": ["./e..f"], "watch": "poll","#,
        );
        let expected = SkillSettings {
            disabled: vec![" PDF ".into()],
            enabled: vec!["/a:b".into()],
            default_disabled: vec!["c".into()],
            user_only: vec!["u*".into()],
            profiles: [("Work".into(), vec!["w".into()])].into(),
            profile: Some("work".into()),
            additional_roots: Some(false),
            installed_plugins: Some(false),
            directories: Some(vec!["~/d".into()]),
            folders: Some(vec!["./e..f".into()]),
            watch: Some(WatchMode::Poll),
        };
        assert_eq!(parse(&text, false), Parsed { settings: Some(expected), findings: vec![] });
    }

    #[test]
    fn a_wrong_type_is_unreadable() {
        assert_unreadable("[]", "[]", "JSON object");
        assert_unreadable(r#"{"skills": null}"#, "null", "must be an object");
        assert_unreadable(&under_skills(r#""disabled": "a""#), r#""a""#, "list of strings");
        assert_unreadable(&under_skills(r#""enabled": ["a", 1]"#), "1", "must be a string");
        assert_unreadable(&under_skills(r#""additionalRoots": 0"#), "0", "true or false");
        assert_unreadable(&under_skills(r#""watch": "often""#), r#""often""#, "poll");
    }

    #[test]
    fn a_path_of_the_wrong_kind_is_unreadable() {
        for path in [r#""""#, r#""/a""#, r#""..""#, r#""a/../b""#] {
            assert_unreadable(&under_skills(&format!(r#""folders": [{path}]"#)), path, "relative");
        }
        for path in [r#""a""#, r#""~a/b""#] {
            assert_unreadable(&under_skills(&format!(r#""directories": [{path}]"#)), path, "absolute");
        }
    }

    #[test]
    fn a_key_that_would_drop_a_restriction_is_unreadable() {
        assert_unreadable(r#"{"skills.disabled": ["a"]}"#, r#""skills.disabled""#, "dotted");
        assert_unreadable(r#"{"skills": {}, "skills": {}}"#, r#""skills""#, "duplicate");
        assert_unreadable(
            &under_skills(r#""disabled": ["a"], "disabled": []"#),
            r#""disabled""#,
            "duplicate",
        );
    }

    #[test]
    fn a_workspace_cannot_choose_paths_or_watching() {
        let text =
            under_skills(r#""directories": ["~/a"], "folders": [".."], "watch": 1, "disabled": ["a"]"#);
        let Parsed { settings, findings } = parse(&text, true);
        assert_eq!(settings, Some(SkillSettings { disabled: vec!["a".into()], ..Default::default() }));
        let kinds: Vec<_> = findings.iter().map(|finding| (finding.severity, finding.code)).collect();
        assert_eq!(kinds, [(Severity::Warning, ProblemCode::IgnoredSetting); 3]);
    }

    #[test]
    fn an_unknown_key_is_a_warning_that_suggests_the_near_key() {
        let text = under_skills(r#""disable": [], "Enabled": [], "enabled": [], "colour\n": 1"#);
        let Parsed { settings, findings } = parse(&text, false);
        assert_eq!(settings, Some(SkillSettings::default()));
        let [typo, taken, far] = &findings[..] else { panic!("{findings:?}") };
        assert_eq!((typo.severity, typo.code), (Severity::Warning, ProblemCode::UnknownSetting));
        assert_eq!(typo.fix.as_ref().unwrap().replacement, r#""disabled""#);
        assert!(taken.message.ends_with(r#"did you mean "enabled"?"#) && taken.fix.is_none());
        assert_eq!(far.message, "unknown setting under `skills`");
    }

    #[test]
    fn warnings_are_bounded_and_hide_no_later_setting() {
        let unknown: String = (0..100).map(|index| format!(r#""key{index}": 0,"#)).collect();
        let parsed = parse(&under_skills(&format!(r#"{unknown} "disabled": ["a"]"#)), false);
        assert_eq!(parsed.findings.len(), MAX_WARNINGS);
        assert_eq!(parsed.settings.unwrap().disabled, ["a"]);
    }

    #[test]
    fn json_is_strict_apart_from_comments_and_trailing_commas() {
        assert_eq!(json_value("// note"), Ok(None));
        assert_eq!(json_value("[1, /* two */ 2,]"), Ok(Some(serde_json::json!([1, 2]))));
        for text in ["{a: 1}", "[1 2]", "['a']", "0x1", "+1", ".5", "NaN", r#""\x41""#, "{} {}", "[,]", "/*"]
        {
            assert!(json_value(text).is_err(), "{text}");
        }
        assert_eq!(json_value("[1, @]").unwrap_err().offset, 4);
        assert_unreadable("{skills: {}}", "skills", "not valid JSON");
    }

    #[test]
    fn deep_nesting_is_an_error() {
        for opener in ["[", r#"{"a":"#] {
            let error = json_value(&opener.repeat(100_000)).unwrap_err();
            assert!(error.message.contains("nesting"), "{error}");
        }
    }
}

//! The text of a generated file. Pure, once the skill's own text is given.

use std::path::Path;

use serde_json::{Map, Value};

use super::difference::Skill;
use crate::discovery::GENERATED_OPENING;
use crate::header::{self, Field};
use crate::text::arguments::{self, Folders};
use crate::text::plain;

/// The most that the Agent Skills standard allows. Codex refuses a skill with more.
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// The fields that a copy states anew, because skillcar may have decided them.
const DECIDED_FIELDS: [&str; 4] = ["name", "description", "user-invocable", "disable-model-invocation"];

#[derive(Debug, Hash)]
pub enum Text {
    Literal(String),
    /// Made from a skill's file, which is read only if the text must be written.
    Derived(Skill, Form),
}

#[derive(Debug, Hash)]
pub enum Form {
    /// A `SKILL.md` with this name, which says where the original is.
    Copy {
        name: String,
    },
    /// The same file in a copy of its plugin, with only the header changed.
    InPlugin,
    GeminiCommand,
    QwenCommand,
}

impl Text {
    pub fn json(value: &Value) -> Self {
        Self::Literal(format!("{value:#}\n"))
    }

    /// A skill or command that neither the model nor the user can invoke.
    pub fn switched_off() -> Self {
        let header = "description: Off.\ndisable-model-invocation: true\nuser-invocable: false";
        Self::Literal(format!("---\n{header}\n---\nThis skill is not available.\n"))
    }
}

impl Form {
    /// `original` is the text of the skill's file.
    pub fn render(&self, skill: &Skill, original: &str) -> String {
        let body = &original[header::read(original, &skill.name).body_start..];
        let description = description(skill);
        match self {
            Self::InPlugin => with_header(&fields(skill, &skill.name, original), body),
            Self::Copy { name } => {
                let mut fields = fields(skill, name, original);
                fields.values_mut().for_each(|value| fill_strings(value, skill));
                with_header(&fields, &located_body(skill, body))
            }
            Self::GeminiCommand => {
                let mut command = toml_edit::DocumentMut::new();
                command["description"] = toml_edit::value(description);
                command["prompt"] = toml_edit::value(command_prompt(skill, body));
                command.to_string()
            }
            Self::QwenCommand => {
                let fields = [("description", description.into()), ("disable-model-invocation", true.into())];
                let fields = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
                with_header(&fields, &command_prompt(skill, body)).replacen("---\n", GENERATED_OPENING, 1)
            }
        }
    }
}

fn description(skill: &Skill) -> String {
    plain::one_line(&skill.description).chars().take(MAX_DESCRIPTION_CHARS).collect()
}

fn fields(skill: &Skill, name: &str, original: &str) -> Map<String, Value> {
    let mut fields = Map::new();
    fields.insert("name".into(), name.into());
    fields.insert("description".into(), description(skill).into());
    if !skill.model_invocable {
        fields.insert("disable-model-invocation".into(), true.into());
    }
    if !skill.user_invocable {
        fields.insert("user-invocable".into(), false.into());
    }
    let is_decided = |key: &str| Field::named(key).is_some_and(|field| DECIDED_FIELDS.contains(&field.key));
    fields.extend(header::frontmatter(original).into_iter().filter(|(key, _)| !is_decided(key)));
    fields
}

/// Each value is written as JSON, which is also YAML, so that no text can become a field.
fn with_header(fields: &Map<String, Value>, body: &str) -> String {
    // Some agents end the header at any three hyphens.
    let quoted = |value: &Value| plain::json_for_terminal(&value.to_string()).replace("---", r"--\u002d");
    let mut text = String::from("---\n");
    for (key, value) in fields {
        let is_plain = key
            .split('-')
            .all(|word| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'));
        let key = if is_plain { key.clone() } else { quoted(&key.as_str().into()) };
        text.extend([&key, ": ", &quoted(value), "\n"]);
    }
    text + "---\n" + body
}

fn original_folder(skill: &Skill) -> &Path {
    skill.folder.as_deref().or(skill.file.parent()).unwrap_or(&skill.file)
}

/// `text` with the placeholders of folders filled, so that they name the original.
fn fill_folders(text: &str, skill: &Skill) -> String {
    let plugin_root = skill.plugin_root.as_deref().map(Path::to_string_lossy);
    let folders = Folders {
        skill: &original_folder(skill).to_string_lossy(),
        workspace: &skill.workspace.to_string_lossy(),
        extension: plugin_root.as_deref(),
    };
    arguments::fill_folders(text, &folders).unwrap_or_else(|_| text.to_owned())
}

fn fill_strings(value: &mut Value, skill: &Skill) {
    match value {
        Value::String(text) => *text = fill_folders(text, skill),
        Value::Array(items) => items.iter_mut().for_each(|item| fill_strings(item, skill)),
        Value::Object(members) => members.values_mut().for_each(|member| fill_strings(member, skill)),
        _ => {}
    }
}

fn located_body(skill: &Skill, body: &str) -> String {
    format!(
        "This is a generated copy. The skill and its files are in {}; run its scripts and make any edit there.\n\n{}",
        plain::one_line(&original_folder(skill).to_string_lossy()),
        fill_folders(body, skill)
    )
}

/// In a custom command, `!{...}` would run a program and `@{...}` would read a file.
fn command_prompt(skill: &Skill, body: &str) -> String {
    let inert = located_body(skill, body).replace("!{", "! {").replace("@{", "@ {");
    inert.replace("{{args}}", "{{ args }}").replace("$ARGUMENTS", "{{args}}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::connect::planners::examples::skill;
    use crate::testing::{seeded, text_of};

    const PIECES: &[&str] =
        &["word", "\n---\n", "\nhooks: x", "\"", "'''", "\\", " #", "!{rm}", "@{/etc}", "\u{85}"];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_description_stays_text(text in text_of(PIECES)) {
            let skill = Skill { description: format!("Does {text} well").into(), ..skill("api:deploy") };
            let copy = Form::Copy { name: "api:deploy".into() }.render(&skill, "---\nmodel: small\n---\nBody");
            let fields = header::frontmatter(&copy);
            prop_assert_eq!(fields.keys().collect::<Vec<_>>(), ["name", "description", "model"]);
            prop_assert_eq!(&fields["description"], &description(&skill));
            prop_assert_eq!(copy.matches("---").count(), 2);
        }

        #[test]
        fn a_command_runs_and_reads_nothing(body in text_of(PIECES)) {
            let command = Form::GeminiCommand.render(&skill("pdf"), &format!("---\nname: pdf\n---\n{body} $ARGUMENTS"));
            let command: toml_edit::DocumentMut = command.parse().unwrap();
            let prompt = command["prompt"].as_str().unwrap();
            let is_inert = !prompt.contains("!{") && !prompt.contains("@{") && prompt.ends_with(" {{args}}");
            prop_assert!(is_inert, "{}", prompt);
        }
    }
}

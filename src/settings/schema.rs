//! Generates `schema/settings.schema.json` from the settings types and checks that it is current.
//!
//! `UPDATE_GENERATED=1 cargo test` rewrites the file.

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use super::parse::{KEYS, SKILLS, SkillSettings, parse};

fn schema() -> Schema {
    let mut generator = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(forbid_null))
        .with_transform(RecursiveTransform(unwrap_description))
        .into_generator();
    let mut skills = generator.root_schema_for::<SkillSettings>();
    skills.remove("title");
    json_schema!({
        "$schema": skills.remove("$schema"),
        "title": "skillcar settings",
        "allowComments": true,
        "allowTrailingCommas": true,
        "type": "object",
        "properties": { SKILLS: skills },
        "patternProperties": {
            r"^skills\.": { "description": "Dotted keys are not read. Nest the key under `skills`.", "not": {} },
        },
    })
}

/// An `Option` field is a key that may be left out, not one that may be `null`.
fn forbid_null(schema: &mut Schema) {
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    if let Some([kind, _null]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".into(), kind.clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

/// Editors would show the line breaks of a doc comment.
fn unwrap_description(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema/settings.schema.json");
    let generated = serde_json::to_string_pretty(&schema()).unwrap() + "\n";
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let published = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert_eq!(published, generated, "run `UPDATE_GENERATED=1 cargo test`");
}

#[test]
fn the_schema_and_the_parser_agree_on_keys_and_refuse_null() {
    let schema = schema().to_value();
    let properties = schema["properties"][SKILLS]["properties"].as_object().unwrap();
    assert_eq!(properties.keys().collect::<Vec<_>>(), KEYS);
    for (key, property) in properties {
        assert!(!property.to_string().contains("null"), "{key}: {property}");
        assert_eq!(parse(&json!({ SKILLS: { key: null } }).to_string(), false).settings, None, "{key}");
    }
}

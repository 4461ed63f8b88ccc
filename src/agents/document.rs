//! An agent's JSON or TOML file, as one kind of value.

use std::path::Path;

use serde_json::Value;

use crate::disk::{self, ConfigFormat, Content};
use crate::model::problem::line_at;
use crate::settings::parse::json_value;

/// What a file holds, which is `None` if it is absent or empty. The error is the cause in words.
pub(super) struct Document(pub Result<Option<Value>, String>);

impl ConfigFormat for Document {
    const MAX_BYTES: u64 = 16 << 20;

    fn parse(path: &Path, content: Content<'_>) -> Self {
        Self(match content {
            Ok(Some(bytes)) => parse(path, bytes),
            Ok(None) => Ok(None),
            Err(error) => Err(error.to_string()),
        })
    }
}

/// An error never quotes the text, because these files also hold keys and tokens.
fn parse(path: &Path, bytes: &[u8]) -> Result<Option<Value>, String> {
    let (text, _) = disk::decode(bytes).map_err(|error| error.to_string())?;
    let value = if path.extension().is_some_and(|extension| extension == "toml") {
        Some(toml::from_str(&text).map_err(|error| {
            let line = line_at(&text, error.span().unwrap_or_default().start);
            format!("line {line} is not valid TOML: {}", error.message())
        })?)
    } else {
        json_value(&text).map_err(|error| {
            format!("line {} is not valid JSON: {}", line_at(&text, error.offset), error.message)
        })?
    };
    match value {
        None | Some(Value::Object(_)) => Ok(value),
        Some(_) => Err("it must hold a JSON object".into()),
    }
}

//! The kinds of file that hold skillcar's entries. Each is parsed to a JSON value, and edited by
//! the smallest change of its text that gives another value. Pure.

mod json;
mod lines;
#[cfg(test)]
mod tests;
mod toml;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    /// JSON, which may hold comments.
    Json,
    Toml,
    /// A list of lines, such as git's `exclude`.
    Lines,
    /// A YAML list, as a list of lines. Each of skillcar's items is one line.
    YamlList,
}

impl Format {
    /// The error says what is wrong with the text.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        match self {
            Self::Json => json::parse(text),
            Self::Toml => toml::parse(text),
            Self::Lines => Ok(lines::parse(text)),
            Self::YamlList => lines::parse_yaml_list(text),
        }
    }

    /// `text`, changed to hold `target`. The items of a list keep their order, and new ones go last.
    pub fn edit(self, text: &str, target: &Value) -> Result<String, String> {
        self.edit_like(text, target, "")
    }

    /// The same, but a TOML string that gets back its value in the text `earlier` also gets back its quotes.
    pub fn edit_like(self, text: &str, target: &Value, earlier: &str) -> Result<String, String> {
        let edited = match self {
            Self::Json => json::edit(text, target)?,
            Self::Toml => toml::edit(text, target, earlier)?,
            Self::Lines => lines::edit(text, target),
            Self::YamlList => lines::edit_yaml_list(text, target),
        };
        self.parse(&edited).map(|_| edited)
    }

    /// Whether `text` holds neither a value nor a comment.
    pub fn is_blank(self, text: &str) -> bool {
        text.chars().all(|c| c.is_whitespace() || "{}[]".contains(c))
    }
}

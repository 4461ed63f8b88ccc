//! Declares a prompt's arguments as the client needs them, and gets back the text that the user typed.

use rmcp::model::{JsonObject, PromptArgument};
use serde::Deserialize;

use super::client::ArgumentStyle;
use super::parse_arguments;
use crate::model::error::{ErrorCode, Result};

/// The most words that a prompt takes from a client that passes each as an argument.
const MAX_WORDS: usize = 49;

/// The first argument, which is the only one for most clients.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct First {
    arguments: Option<String>,
}

pub fn declare(style: ArgumentStyle, hint: Option<String>) -> Vec<PromptArgument> {
    let mut first = PromptArgument::new("arguments").with_required(style == ArgumentStyle::Required);
    first.description = hint;
    [first].into_iter().chain(later_names(style).map(PromptArgument::new)).collect()
}

/// Joins the arguments again. One that the client took out of quotes goes back into them, unless it is alone.
pub fn typed_text(style: ArgumentStyle, mut given: JsonObject) -> Result<Option<String>> {
    let later: Vec<_> = later_names(style).filter_map(|name| given.remove(&name)).collect();
    let First { arguments: first } = parse_arguments(Some(given))?;
    if later.is_empty() {
        return Ok(first);
    }
    if later.len() >= MAX_WORDS {
        let message =
            format!("this agent passes only {MAX_WORDS} words to a skill; put the text in double quotes");
        return Err(ErrorCode::InvalidParams.because(message));
    }
    let later = later.into_iter().map(|word| word.as_str().map_or_else(|| word.to_string(), str::to_owned));
    let words: Vec<_> = first.into_iter().chain(later).map(quoted_if_needed).collect();
    Ok(Some(words.join(" ")))
}

/// The names `2`, `3` and so on. The last is one past the limit, and shows that words may have been dropped.
fn later_names(style: ArgumentStyle) -> impl Iterator<Item = String> {
    let last = if style == ArgumentStyle::WordByWord { MAX_WORDS + 1 } else { 1 };
    (2..=last).map(|position| position.to_string())
}

fn quoted_if_needed(word: String) -> String {
    let was_quoted = word.is_empty() || word.contains(char::is_whitespace);
    // After a quote that is never closed, Claude Code passes the rest as it was typed.
    if was_quoted && !word.contains('"') { format!("\"{word}\"") } else { word }
}

//! Builds findings and their fixes.

use std::ops::Range;

use crate::model::problem::{Finding, Fix, ProblemCode, Severity};

pub fn error(code: ProblemCode, span: Range<usize>, message: impl Into<String>) -> Finding {
    Finding { severity: Severity::Error, code, message: message.into(), span, fix: None }
}

pub fn warning(code: ProblemCode, span: Range<usize>, message: impl Into<String>) -> Finding {
    Finding { severity: Severity::Warning, ..error(code, span, message) }
}

/// A fix that changes what is read, so a person must choose it.
pub fn suggestion(title: &str, span: Range<usize>, replacement: String) -> Fix {
    Fix { title: title.to_owned(), span, replacement, automatic: false }
}

/// The automatic fix that writes `value`, quoted, over `span`.
pub fn quoting(span: Range<usize>, value: &str) -> Fix {
    Fix { automatic: true, ..suggestion("Quote the value", span, quote(value)) }
}

/// `value` as a YAML string on one line, in the quotes that need fewer escapes.
pub fn quote(value: &str) -> String {
    let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if value.contains(['"', '\\']) && !value.contains(is_unprintable) {
        return format!("'{}'", value.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for c in value.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' => quoted.extend(c.escape_default()),
            _ if is_unprintable(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The author's text as a message may show it: short, quoted, and free of control characters.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 64;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => quote(&format!("{}…", &text[..end])),
        None => quote(text),
    }
}

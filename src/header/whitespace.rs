//! White space and comments as YAML reads them.

use std::ops::Range;

use crate::model::lines::{self, Line};

/// YAML's white space within a line.
pub const BLANKS: [char; 2] = [' ', '\t'];

pub fn is_blank_or_comment(line: &Line) -> bool {
    line.is_blank() || line.text.trim_start().starts_with('#')
}

/// `span` less the blanks and line endings at its edges.
pub fn trim(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_ascii_start();
    let start = span.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}

/// Joins lines as YAML does in an unquoted value: a break is a space, and a blank line a break.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for line in lines::from(text, 0).map(|line| line.text.trim_matches(BLANKS)) {
        if line.is_empty() {
            folded.push('\n');
        } else if !folded.is_empty() && !folded.ends_with('\n') {
            folded.push(' ');
        }
        folded.push_str(line);
    }
    folded
}

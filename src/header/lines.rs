//! Lines and their places in a text, whichever way they end.

use std::ops::Range;

/// YAML's white space within a line.
pub const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without the line ending.
    pub text: &'a str,
    pub start: usize,
    /// Where the following line starts.
    pub next: usize,
}

impl Line<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn is_blank_or_comment(&self) -> bool {
        self.is_blank() || self.text.trim_start().starts_with('#')
    }

    pub fn is_indented(&self) -> bool {
        self.text.starts_with(BLANKS)
    }
}

/// The lines of `text[range]`, placed in `text`.
pub fn within(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut next = range.start;
    std::iter::from_fn(move || {
        let start = next;
        let rest = text.get(start..range.end).filter(|rest| !rest.is_empty())?;
        let (line, ending) =
            rest.split_at(memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len()));
        next += line.len() + if ending.starts_with("\r\n") { 2 } else { ending.len().min(1) };
        Some(Line { text: line, start, next })
    })
}

/// The lines of `text` from the byte `start` on.
pub fn from(text: &str, start: usize) -> impl Iterator<Item = Line<'_>> {
    within(text, start..text.len())
}

/// The span from `start` to the end of its line.
pub fn rest_of_line(text: &str, start: usize) -> Range<usize> {
    from(text, start).next().map_or(start..start, |line| line.span())
}

/// The line ending that `text` uses first.
pub fn ending(text: &str) -> &str {
    let first = from(text, 0).next().map(|line| &text[line.span().end..line.next]);
    first.filter(|ending| !ending.is_empty()).unwrap_or("\n")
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
    for line in from(text, 0).map(|line| line.text.trim_matches(BLANKS)) {
        if line.is_empty() {
            folded.push('\n');
        } else if !folded.is_empty() && !folded.ends_with('\n') {
            folded.push(' ');
        }
        folded.push_str(line);
    }
    folded
}

//! The lines of a text and their places in it. LF, CRLF and a lone CR each end a line.

use std::ops::Range;

/// One line of a text. Offsets are bytes.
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

    pub fn is_indented(&self) -> bool {
        self.text.starts_with([' ', '\t'])
    }
}

/// The offset after each line ending in `searched`, where a new line starts.
pub fn starts(text: &str, searched: Range<usize>) -> impl Iterator<Item = usize> {
    let (bytes, offset) = (text.as_bytes(), searched.start);
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes.get(searched).unwrap_or_default());
    breaks.map(move |at| offset + at).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

/// The lines of `text[range]`, placed in `text`.
pub fn within(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut starts = starts(text, range.clone());
    let mut next = range.start;
    std::iter::from_fn(move || {
        let start = next;
        next = starts.next().unwrap_or(range.end);
        let line = text.get(start..next).filter(|line| !line.is_empty())?;
        let line = line.strip_suffix("\n").unwrap_or(line);
        Some(Line { text: line.strip_suffix("\r").unwrap_or(line), start, next })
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

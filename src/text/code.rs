//! Finds Markdown's code spans and fences, in linear time.
//!
//! A prompt is looser than CommonMark, which is why no Markdown parser is used: indentation means
//! nothing, and code still counts between tags such as `<context>`. Elsewhere the two agree, and a
//! test holds this scanner against a CommonMark parser.

use std::collections::HashMap;
use std::ops::Range;

use memchr::{memchr_iter, memmem};

const MIN_FENCE_LEN: usize = 3;
/// How much deeper than its opening line a fence's closing line may be indented.
const CLOSING_SLACK: usize = 3;

pub struct Code {
    /// Delimiters included.
    pub range: Range<usize>,
    /// The trimmed text of a code span; `None` for a fence.
    pub span_text: Option<Range<usize>>,
}

/// The code in `text`, in order and without overlaps.
pub fn find(text: &str) -> Vec<Code> {
    if !text.contains('`') && memmem::find(text.as_bytes(), b"~~~").is_none() {
        return Vec::new();
    }
    let mut scanner = Scanner { text, found: Vec::new(), backticks: Vec::new(), quotes: 0, fence: None };
    let mut start = text.len() - text.trim_start_matches('\u{FEFF}').len();
    for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        if !scanner.continue_fence(start..end) {
            scanner.read_line(start..end);
        }
        start = end + 1;
    }
    scanner.end_paragraph();
    scanner.end_fence(text.len());
    scanner.found
}

struct Scanner<'a> {
    text: &'a str,
    found: Vec<Code>,
    /// The runs of backticks in the current paragraph.
    backticks: Vec<Range<usize>>,
    /// How many block quotes hold the current paragraph or fence.
    quotes: usize,
    fence: Option<Fence>,
}

struct Fence {
    start: usize,
    column: usize,
    marker: char,
    len: usize,
}

impl Scanner<'_> {
    /// Whether `line` belongs to an open fence.
    fn continue_fence(&mut self, line: Range<usize>) -> bool {
        let Some(fence) = &self.fence else { return false };
        let unquoted = (0..self.quotes)
            .try_fold(&self.text[line.clone()], |rest, _| rest.trim_ascii_start().strip_prefix('>'));
        let Some(content) = unquoted.map(str::trim_ascii_start) else {
            self.end_fence(line.start);
            return false;
        };
        let rest = content.trim_start_matches(fence.marker);
        if content.len() - rest.len() >= fence.len
            && rest.trim_ascii().is_empty()
            && line.len() - content.len() <= fence.column + CLOSING_SLACK
        {
            self.end_fence(line.end);
        }
        true
    }

    fn end_fence(&mut self, end: usize) {
        if let Some(fence) = self.fence.take() {
            self.found.push(Code { range: fence.start..end, span_text: None });
        }
    }

    fn read_line(&mut self, range: Range<usize>) {
        let line = Line::parse(&self.text[range.clone()]);
        let column = range.len() - line.content.len();
        let fence = line.opening_fence();
        let stands_alone = line.stands_alone();
        if stands_alone || fence.is_some() || line.starts_item || line.quotes > self.quotes {
            self.end_paragraph();
            self.quotes = line.quotes;
        }
        if let Some((marker, len)) = fence {
            self.fence = Some(Fence { start: range.start, column, marker, len });
            return;
        }
        for at in memchr_iter(b'`', line.content.as_bytes()).map(|at| range.start + column + at) {
            match self.backticks.last_mut() {
                Some(run) if run.end == at => run.end += 1,
                _ => self.backticks.push(at..at + 1),
            }
        }
        if stands_alone {
            self.end_paragraph();
        }
    }

    /// Pairs each run of backticks with the next one of the same length.
    fn end_paragraph(&mut self) {
        let mut runs = self.backticks.iter();
        // Filled at the first failed search, so that no later one fails: that would be quadratic.
        let mut last_of_len: Option<HashMap<usize, usize>> = None;
        while let Some(run) = runs.next() {
            let backslashes = self.text[..run.start].bytes().rev().take_while(|&byte| byte == b'\\').count();
            let open = run.start + backslashes % 2..run.end;
            let may_close = |last: &HashMap<_, _>| last.get(&open.len()).is_some_and(|&at| at > run.start);
            if !last_of_len.as_ref().is_none_or(may_close) {
                continue;
            }
            let mut ahead = runs.clone();
            let Some(close) = ahead.find(|close| close.len() == open.len()) else {
                last_of_len = Some(runs.clone().map(|run| (run.len(), run.start)).collect());
                continue;
            };
            let inner = self.text[open.end..close.start].trim_start();
            let start = close.start - inner.len();
            let span_text = Some(start..start + inner.trim_end().len());
            self.found.push(Code { range: open.start..close.end, span_text });
            runs = ahead;
        }
        self.backticks.clear();
    }
}

/// A line, less its indentation and the markers of quotes and lists.
struct Line<'a> {
    content: &'a str,
    quotes: usize,
    starts_item: bool,
}

impl<'a> Line<'a> {
    fn parse(text: &'a str) -> Self {
        let mut line = Line { content: text, quotes: 0, starts_item: false };
        loop {
            line.content = line.content.trim_ascii_start();
            if let Some(rest) = line.content.strip_prefix('>') {
                line.quotes += 1;
                line.content = rest;
            } else if let Some(rest) = strip_list_marker(line.content) {
                line.starts_item = true;
                line.content = rest;
            } else {
                return line;
            }
        }
    }

    /// The marker and its length.
    fn opening_fence(&self) -> Option<(char, usize)> {
        let marker = self.content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = self.content.trim_start_matches(marker);
        let len = self.content.len() - info.len();
        (len >= MIN_FENCE_LEN && !(marker == '`' && info.contains('`'))).then_some((marker, len))
    }

    /// Whether this is a blank line, a rule or a heading, which no code span crosses.
    fn stands_alone(&self) -> bool {
        let is_heading =
            self.content.starts_with('#') && self.content.trim_start_matches('#').starts_with(' ');
        is_heading || self.content.bytes().all(|byte| b"-=*_ \t\r".contains(&byte))
    }
}

fn strip_list_marker(text: &str) -> Option<&str> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_number.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(markers)?.strip_prefix([' ', '\t'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Parser, Tag};

    use super::*;
    use crate::testing::{seeded, text_of};

    const PIECES: &[&str] = &[
        "x", "x ", "`", "``", "```", "~~~", "\\", "\n", "\r\n", "\n\n", "\n```\n", "\n# x", "\n> x", "\n- x",
    ];

    fn letters_within(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> Vec<usize> {
        ranges.flatten().filter(|&at| text.as_bytes()[at] == b'x').collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn agrees_with_commonmark(text in text_of(PIECES)) {
            let expected = Parser::new(&text)
                .into_offset_iter()
                .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
                .map(|(_, range)| range);
            let found = find(&text).into_iter().map(|code| code.range);
            prop_assert_eq!(letters_within(&text, found), letters_within(&text, expected));
        }
    }
}

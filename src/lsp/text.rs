//! A text with an index of its lines, between byte offsets and LSP's UTF-16 positions.

use std::ops::Range;

use tower_lsp::ls_types::{self as lsp, Position};

use crate::model::lines;
use crate::text::utf16;

/// A document's content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    content: String,
    /// The offset at which each line starts. The first is 0.
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(content: String) -> Self {
        let line_starts = [0].into_iter().chain(lines::starts(&content, 0..content.len())).collect();
        Self { content, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.content.len() };
        let end = self.line_starts.get(position.line as usize + 1).map_or(self.content.len(), |&next| next);
        let line = self.content[start..end].trim_end_matches(['\r', '\n']);
        let units = position.character as usize;
        let before_pair = || utf16::to_byte(line, units.checked_sub(1)?);
        start + utf16::to_byte(line, units).or_else(before_pair).unwrap_or(line.len())
    }

    pub fn span(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, span: &Range<usize>) -> lsp::Range {
        self.ranges().of(span)
    }

    pub fn ranges(&self) -> Ranges<'_> {
        Ranges { text: self, line: 0, columns: utf16::Counter::new(&self.content) }
    }

    /// Applies an edit. Only the new text is searched for line ends.
    pub fn replace(&mut self, range: lsp::Range, new: &str) {
        let old = self.span(range);
        self.content.replace_range(old.clone(), new);
        // The byte before the edit may be a CR that gains or loses its LF.
        let searched = old.start.saturating_sub(1)..old.start + new.len();
        let first = self.line_starts.partition_point(|&start| start <= searched.start);
        let kept = self.line_starts.partition_point(|&start| start <= old.end);
        self.line_starts[kept..].iter_mut().for_each(|start| *start = *start + new.len() - old.len());
        self.line_starts.splice(first..kept, lines::starts(&self.content, searched));
    }
}

/// Converts many spans. If they ascend, a very long line is still counted only once.
pub struct Ranges<'a> {
    text: &'a Text,
    line: usize,
    columns: utf16::Counter<'a>,
}

impl Ranges<'_> {
    pub fn of(&mut self, span: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(span.start), self.position(span.end))
    }

    fn position(&mut self, offset: usize) -> Position {
        let Text { content, line_starts } = self.text;
        let offset = content.floor_char_boundary(offset);
        let line = line_starts.partition_point(|&start| start <= offset) - 1;
        if line != self.line {
            (self.line, self.columns) = (line, utf16::Counter::new(&content[line_starts[line]..]));
        }
        Position::new(line as u32, self.columns.at(offset - line_starts[line]) as u32)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const MIXED: &str = "[a好😀\r\n]{0,12}";

    fn position() -> impl Strategy<Value = Position> {
        (0..5u32, 0..6u32).prop_map(|(line, character)| Position::new(line, character))
    }

    #[test]
    fn a_position_inside_a_pair_or_past_an_end_is_moved_back() {
        let text = Text::new("a😀\r\nb".into());
        let offsets =
            [(0, 2), (0, 3), (0, 99), (1, 0), (7, 0)].map(|(line, at)| text.offset(Position::new(line, at)));
        assert_eq!(offsets, [1, 5, 5, 7, 8]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn edits_leave_the_index_of_a_fresh_text(
            content in MIXED,
            edits in prop::collection::vec((position(), position(), MIXED), 1..6),
        ) {
            let mut text = Text::new(content);
            for (start, end, new) in edits {
                text.replace(lsp::Range::new(start, end), &new);
                prop_assert_eq!(&text, &Text::new(text.content.clone()));
            }
        }

        #[test]
        fn spans_round_trip(content in MIXED, start in position(), end in position()) {
            let text = Text::new(content);
            let span = text.span(lsp::Range::new(start, end));
            prop_assert_eq!(text.span(text.range(&span)), span);
        }
    }
}

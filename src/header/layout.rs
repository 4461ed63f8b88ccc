//! Finds the header between its `---` lines, and headers that are not where they belong.

use std::ops::Range;

use super::keys::Key;
use super::{report, whitespace};
use crate::model::lines::{self, Line};
use crate::model::problem::{Finding, Fix, ProblemCode};

pub const MAX_HEADER_BYTES: usize = 64 * 1024;

/// Where the parts of a skill file lie.
pub struct Layout {
    /// The first line that is not blank: the opening `---`, if there is a header.
    pub first_line: Range<usize>,
    pub header: Option<Range<usize>>,
    pub body_start: usize,
    /// The `---` lines that repeat the opening one. It is empty in a sound file.
    extra_delimiters: Range<usize>,
}

impl Layout {
    /// Finds the parts of `text`, without reading its body.
    pub fn of(text: &str) -> Self {
        let mut lines = lines::from(text, 0);
        let first = lines.find(|line| !line.is_blank());
        let first_line = first.map_or(0..0, |line| line.span());
        let Some(opening) = first.filter(is_delimiter) else {
            return Self { first_line, header: None, body_start: 0, extra_delimiters: 0..0 };
        };
        let start = after_extra_delimiters(text, opening.next);
        let closing = lines::from(text, start).find(is_delimiter);
        let (end, body_start) = closing.map_or((text.len(), text.len()), |line| (line.start, line.next));
        Self { first_line, header: Some(start..end), body_start, extra_delimiters: opening.next..start }
    }

    /// The warning for a header that opens with more than one `---`.
    pub fn doubled_delimiter(&self) -> Option<Finding> {
        let span = Some(self.extra_delimiters.clone()).filter(|span| !span.is_empty())?;
        let fix = report::suggestion("Remove the extra `---`", span.clone(), String::new());
        let message = "The header opens with `---` twice. It is read, but other tools see an empty header and \
                       none of its restrictions. Remove this line.";
        let warning = report::warning(ProblemCode::DoubledDelimiter, span, message);
        Some(Finding { fix: Some(Fix { automatic: true, ..fix }), ..warning })
    }

    /// Refuses a file whose shape is wrong, whatever its header says.
    pub fn check(&self, text: &str) -> Result<(), Finding> {
        let refuse = |code, message| Err(report::error(code, self.first_line.clone(), message));
        match &self.header {
            None if self.first_line.is_empty() => refuse(
                ProblemCode::EmptyFile,
                "The file is empty. Write a header with a name and a description, then the instructions.",
            ),
            None => stray_header(text, self.first_line.start).map_or(Ok(()), Err),
            Some(header) if header.end == self.body_start => refuse(
                ProblemCode::UnclosedHeader,
                "The header that opens here is never closed. Add a line with only `---` after its \
                 last field.",
            ),
            Some(header) if header.len() > MAX_HEADER_BYTES => refuse(
                ProblemCode::HeaderTooLarge,
                "The header is over the limit of 64 KiB. Move long text into the body.",
            ),
            Some(_) => Ok(()),
        }
    }
}

fn is_delimiter(line: &Line) -> bool {
    line.text.strip_prefix("---").is_some_and(|rest| rest.trim_start().is_empty())
}

/// Where the header starts, given that its opening line ends at `start`. Further `---` lines are passed
/// over if a known field follows them. Otherwise they close an empty header.
fn after_extra_delimiters(text: &str, start: usize) -> usize {
    let mut after = start;
    for line in lines::from(text, start).filter(|line| !line.is_blank()) {
        if !is_delimiter(&line) {
            let is_field = || line.text.starts_with(char::is_lowercase) && Key::of_line(line.text).is_some();
            return if after > start && is_field() { after } else { start };
        }
        after = line.next;
    }
    start
}

/// A run of lines that could be the fields of a header.
struct Candidate {
    /// The `---` above the run; `None` at the top of the file.
    opening: Option<Range<usize>>,
    has_known_key: bool,
}

/// Finds fields that were meant as a header. Reading them as a body would drop their restrictions.
fn stray_header(text: &str, start: usize) -> Option<Finding> {
    let mut candidate = Some(Candidate { opening: None, has_known_key: false });
    let mut in_example = false;
    for line in lines::from(text, start) {
        let content = line.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if content.starts_with("```") || content.starts_with("~~~") {
            // A code block on the first line wraps the header itself, not an example of one.
            in_example = !in_example && line.start != start;
            candidate = candidate.filter(|_| line.start == start);
        } else if in_example {
            continue;
        } else if content.starts_with("---") {
            if let Some(closed) = candidate.filter(|run| run.has_known_key) {
                return Some(misplaced(text, start, closed));
            }
            candidate = Some(Candidate { opening: Some(line.span()), has_known_key: false });
        } else if let Some(mut run) = candidate.take() {
            // A label with a capital or in a list, such as `Name:` or `- paths:`, is more likely prose.
            let key = Key::of_line(content).filter(|_| !content.starts_with('-'));
            let is_typed_as_key = content.starts_with(char::is_lowercase);
            if is_typed_as_key && key.is_some_and(Key::restricts) {
                return Some(misplaced(text, start, run));
            }
            run.has_known_key |= key.is_some() && (is_typed_as_key || run.opening.is_some());
            let is_nested = line.is_indented() || content.starts_with("- ");
            let is_field = content.split_once(':').is_some_and(|(label, _)| !label.contains(' '));
            let is_title = run.opening.is_none() && !run.has_known_key && content.starts_with('#');
            candidate = ((whitespace::is_blank_or_comment(&line) || is_nested || is_field) && !is_title)
                .then_some(run);
        }
    }
    None
}

fn misplaced(text: &str, start: usize, run: Candidate) -> Finding {
    let message = match &run.opening {
        None => "These fields have no opening `---`. Put them between two lines with only `---`.",
        Some(opening) if opening.start == start => {
            "The header does not open with exactly `---`. Remove everything else from this line."
        }
        Some(_) => {
            "The header must come first, but a title, comment or other text is above it. Move that below."
        }
    };
    let span = run.opening.unwrap_or_else(|| lines::rest_of_line(text, start));
    report::error(ProblemCode::MisplacedHeader, span, message)
}

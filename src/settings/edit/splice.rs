//! Adds items to the text of a JSON object or list and removes them, keeping its comments and layout.
//!
//! Edits are spliced in at the positions of the syntax tree. The parser's own editing tree would delete
//! the comments beside a removed entry.

use jsonc_parser::ast::Object;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

const BLANKS: [char; 2] = [' ', '\t'];
const BREAKS: [char; 2] = ['\r', '\n'];

/// Adds the first value to a text that holds none.
pub fn add_root(text: &str, json: &str) -> String {
    let newline = newline(text);
    let gap = if text.is_empty() || text.ends_with(BREAKS) { "" } else { newline };
    format!("{text}{gap}{json}{newline}")
}

/// Whether the file is written on one line, so that additions should be too.
pub fn is_one_line(text: &str, root: &Object) -> bool {
    !root.properties.is_empty() && !root.text(text).contains(BREAKS)
}

/// Each of `properties` is the text of a name and its value.
pub fn add_properties(text: &str, object: &Object, properties: &[String], is_one_line: bool) -> String {
    let last = object.properties.last().map(Ranged::range);
    if is_one_line || last.is_some() || object.text(text).contains(BREAKS) {
        return append(text, object.range, last, properties);
    }
    // An empty object opens up: its closing brace moves to a line of its own.
    let (before, after) = text.split_at(object.end() - 1);
    let head = [before.trim_end_matches(BLANKS), newline(text), indent_at(text, object.start())].concat();
    append(&format!("{head}{after}"), Range::new(object.start(), head.len() + 1), None, properties)
}

/// Adds `items` to an object or list, behind its `last` item and the comments that follow it.
///
/// An item may span lines. They are indented, or joined if the container stands on one line.
pub fn append(text: &str, container: Range, last: Option<Range>, items: &[String]) -> String {
    let closer = container.end - 1;
    let end = text[..closer].trim_end_matches(BLANKS).len();
    let has_trailing_comma = last.is_some_and(|last| comma_after(text, last.end).is_some());
    let trailing_comma = if has_trailing_comma { "," } else { "" };

    let mut edited = text[..end].to_owned();
    let addition = if edited.ends_with(BREAKS) {
        let indent = match last.filter(|last| text[container.start..last.start].contains(BREAKS)) {
            Some(last) => indent_at(text, last.start).to_owned(),
            None => [indent_at(text, closer), indent_unit(text)].concat(),
        };
        let newline = newline(text);
        let lines = items.join(",\n").replace('\n', &format!("{newline}{indent}"));
        format!("{indent}{lines}{trailing_comma}{newline}")
    } else {
        let gap = if end == container.start + 1 { "" } else { " " };
        let line: String = items.join(", ").lines().map(str::trim_start).collect();
        format!("{gap}{line}{trailing_comma}")
    };
    if let Some(last) = last.filter(|_| !has_trailing_comma) {
        edited.insert(last.end, ',');
    }
    edited + &addition + &text[end..]
}

/// Cuts items of one list or object, and their commas, in one pass that leaves the comments between
/// them. Each item is its range and whether it goes.
pub fn remove_items(text: &str, items: &[(Range, bool)]) -> String {
    let has_trailing_comma = items.last().is_some_and(|(last, _)| comma_after(text, last.end).is_some());
    let last_kept = items.iter().rposition(|(_, goes)| !goes);

    let mut cutter = Cutter { text, kept: String::with_capacity(text.len()), position: 0 };
    for (index, &(range, goes)) in items.iter().enumerate() {
        let comma = comma_after(text, range.end);
        if goes {
            cutter.cut_with_space(range);
            if let Some(comma) = comma {
                cutter.cut_with_space(comma);
            }
        } else if let Some(comma) = comma.filter(|_| Some(index) == last_kept && !has_trailing_comma) {
            cutter.cut(comma);
        }
    }
    cutter.kept + &text[cutter.position..]
}

/// Copies `text` up to `position` into `kept`, but for the ranges that are cut, in order.
struct Cutter<'a> {
    text: &'a str,
    kept: String,
    position: usize,
}

impl Cutter<'_> {
    fn cut(&mut self, range: Range) {
        self.kept += &self.text[self.position..range.start];
        self.position = range.end;
    }

    /// Also cuts the blanks on one side of `range`, or its line if nothing else is on it.
    fn cut_with_space(&mut self, range: Range) {
        self.cut(range);
        let mut rest = self.text[range.end..].trim_start_matches(BLANKS);
        if rest.starts_with(BREAKS) {
            self.kept.truncate(self.kept.trim_end_matches(BLANKS).len());
            if self.kept.ends_with(BREAKS) {
                rest = rest.strip_prefix("\r\n").unwrap_or(&rest[1..]);
            }
        } else if rest.starts_with([']', '}']) && !self.kept.trim_end_matches(BLANKS).ends_with(BREAKS) {
            self.kept.truncate(self.kept.trim_end_matches(BLANKS).len());
            rest = &self.text[range.end..];
        }
        self.position = self.text.len() - rest.len();
    }
}

/// The comma that follows the value ending at `offset`, perhaps behind comments.
fn comma_after(text: &str, offset: usize) -> Option<Range> {
    let mut scanner = Scanner::new(&text[offset..], &ScannerOptions::default());
    loop {
        match scanner.scan().ok()?? {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::Comma => {
                return Some(Range::new(offset + scanner.token_start(), offset + scanner.token_end()));
            }
            _ => return None,
        }
    }
}

/// The line ending that `text` uses.
pub fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The indentation of the line that holds `offset`.
fn indent_at(text: &str, offset: usize) -> &str {
    leading_blanks(&text[text[..offset].rfind(BREAKS).map_or(0, |index| index + 1)..])
}

/// One level of indentation: that of the first indented key.
pub fn indent_unit(text: &str) -> &str {
    let keys = text.lines().filter(|line| line.trim_start_matches(BLANKS).starts_with('"'));
    keys.map(leading_blanks).find(|indent| !indent.is_empty()).unwrap_or("  ")
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

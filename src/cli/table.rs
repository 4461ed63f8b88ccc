//! Aligned columns, one line to a row, so that `grep` and `awk` work on them.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::console::Console;
use crate::text::plain;

/// A wider cell overflows its column, so that one long name does not pad every row.
const MAX_COLUMN_WIDTH: usize = 48;
const MAX_SUMMARY_WIDTH: usize = 72;
const GAP: usize = 2;

/// Prints nothing when there are no rows.
pub fn print<const N: usize>(console: &Console, header: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows.map(|row| row.map(cell))).collect();
    if rows.len() == 1 {
        return;
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).max().unwrap_or_default().min(MAX_COLUMN_WIDTH)
    });
    let mut line = String::new();
    for row in &rows {
        line.clear();
        for (cell, width) in row.iter().zip(widths) {
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.width()) + GAP));
        }
        console.line(line.trim_end());
    }
}

/// The start of a description.
pub fn summary(description: &str) -> String {
    let line = plain::one_line(description);
    let mut width = 0;
    let overflow = line.char_indices().find(|(_, c)| {
        width += c.width().unwrap_or_default();
        width > MAX_SUMMARY_WIDTH
    });
    match overflow {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.into_owned(),
    }
}

/// Escapes take room, so they are made before widths are measured.
fn cell(text: String) -> String {
    match text.as_str() {
        "" => "-".into(),
        printable if printable.bytes().all(|byte| matches!(byte, b' '..=b'~')) => text,
        other => plain::one_line(other).into_owned(),
    }
}

//! Keeps other people's text plain text in a one-line field, a terminal or Markdown.

use std::borrow::Cow;

/// Trims `text`, turns each run of whitespace into one space, and makes controls visible.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    // Nearly all of a description is printable ASCII with single spaces, which needs no decoding.
    let bytes = text.as_bytes();
    let may_change = |&at: &usize| {
        let byte = if bytes[at] == b' ' { bytes[at + 1] } else { bytes[at] };
        !byte.is_ascii_graphic()
    };
    replace_chars_at(text, (0..bytes.len()).filter(may_change), |c, rest| {
        if !c.is_whitespace() {
            made_visible(c)
        } else if rest.starts_with(char::is_whitespace) {
            Some(String::new())
        } else {
            (c != ' ').then(|| " ".into())
        }
    })
}

/// Keeps newlines and tabs, and makes other controls visible.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    replace_chars(text, |c, rest| match c {
        '\n' | '\t' => None,
        '\r' if rest.starts_with('\n') => Some(String::new()),
        _ => made_visible(c),
    })
}

/// The same JSON, with escapes also for the controls that JSON lets stand in a string.
pub fn json_for_terminal(json: &str) -> Cow<'_, str> {
    replace_chars(json, |c, _| (c > ' ' && is_unprintable(c)).then(|| format!("\\u{:04x}", u32::from(c))))
}

/// One line of Markdown that shows `text` as typed, with no link, image or HTML.
pub fn for_markdown(text: &str) -> String {
    let line = one_line(text);
    let words = line.split(' ').enumerate().map(|(index, word)| {
        // Some renderers link an address even when it is escaped; none does in a code span.
        if looks_like_address(word) { code_span(word).into() } else { escaped(word, index == 0) }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Controls, line separators, and characters that reorder the text around them.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Replaces each character for which `replacement(c, the text after it)` gives something.
pub(super) fn replace_chars(text: &str, replacement: impl Fn(char, &str) -> Option<String>) -> Cow<'_, str> {
    replace_chars_at(text, 0..text.len(), replacement)
}

/// Does as [`replace_chars`], but looks only at the characters that start at these ascending offsets.
pub(super) fn replace_chars_at(
    text: &str,
    offsets: impl Iterator<Item = usize>,
    replacement: impl Fn(char, &str) -> Option<String>,
) -> Cow<'_, str> {
    let mut replaced = String::new();
    let mut copied = 0;
    for at in offsets {
        let Some(c) = text.get(at..).and_then(|rest| rest.chars().next()) else { continue };
        let end = at + c.len_utf8();
        if let Some(new) = replacement(c, &text[end..]) {
            replaced.extend([&text[copied..at], &new]);
            copied = end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(replaced + &text[copied..]) }
}

fn made_visible(c: char) -> Option<String> {
    is_unprintable(c).then(|| c.escape_unicode().to_string())
}

fn looks_like_address(word: &str) -> bool {
    word.contains("//")
        || word.to_ascii_lowercase().contains("www.")
        || word.split_once('@').is_some_and(|(_, host)| host.contains('.'))
}

fn code_span(word: &str) -> String {
    let longest_run = word.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let delimiter = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{delimiter}{padding}{word}{padding}{delimiter}")
}

fn escaped(word: &str, starts_line: bool) -> Cow<'_, str> {
    let may_open_block = starts_line && !word.contains(char::is_alphabetic);
    replace_chars(word, |c, _| {
        let is_markup = "\\`*_[]<>&|~#$".contains(c) || (may_open_block && c.is_ascii_punctuation());
        is_markup.then(|| format!("\\{c}"))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;
    use crate::testing::{seeded, text_of};

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", " ", "\n", "[a](b)", "![", "]", "<b>", "`", "``", "\\", "*", "_", "~~", "#", "-", "1.", ">", "&amp;",
        "https://a.b", "www.", "a@b.c", "\u{1B}",
    ];

    #[test]
    fn one_line_collapses_whitespace_and_shows_controls() {
        assert_eq!(one_line(" a \r\n\tb\u{2028}c\u{85}d\n"), "a b c d");
        assert_eq!(one_line("\u{1B}[2J\u{202E}x"), "\\u{1b}[2J\\u{202e}x");
        assert!(matches!(one_line("as it is 好"), Cow::Borrowed("as it is 好")));
    }

    #[test]
    fn a_terminal_gets_layout_but_no_other_control() {
        assert_eq!(for_terminal("a\r\n\tb\rc\u{9B}\u{2066}"), "a\n\tb\\u{d}c\\u{9b}\\u{2066}");
    }

    #[test]
    fn json_keeps_its_layout_and_meaning_without_raw_controls() {
        assert_eq!(json_for_terminal("[\n\"\u{9B}\u{202E}好\"]"), "[\n\"\\u009b\\u202e好\"]");
    }

    #[test]
    fn markdown_keeps_prose_readable_and_addresses_inert() {
        let cases = [
            ("Fill in forms (fast), well-made.", "Fill in forms (fast), well-made."),
            ("![x](y) <img>", "!\\[x\\](y) \\<img\\>"),
            ("see https://a.b WWW.a.b me@a.b", "see `https://a.b` `WWW.a.b` `me@a.b`"),
        ];
        for (text, expected) in cases {
            assert_eq!(for_markdown(text), expected);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn markdown_renders_as_the_text_itself(text in text_of(PIECES)) {
            let mut shown = String::new();
            for event in Parser::new_ext(&for_markdown(&text), Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                match event {
                    Event::Text(part) | Event::Code(part) => shown.push_str(&part),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    markup => prop_assert!(false, "{:?}", markup),
                }
            }
            prop_assert_eq!(shown, one_line(&text));
        }
    }
}

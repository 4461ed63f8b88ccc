//! Finds the arguments of each reference, and fills a skill's placeholders with them.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::mentions::Mention;
use super::words;
use crate::model::name::{MAX_NAME_CHARS, is_name_char};

pub const MAX_BODY_BYTES: usize = 4 << 20;

/// What a body's placeholders stand for.
#[derive(Debug, Clone, Copy)]
pub struct Values<'a> {
    pub arguments: &'a str,
    /// `Some` when the header has `arguments` or `argument-hint`, which turns on `$N` and `$name`.
    pub names: Option<&'a [String]>,
    pub folders: Folders<'a>,
}

/// The folders that a skill's placeholders can name.
#[derive(Debug, Clone, Copy)]
pub struct Folders<'a> {
    pub skill: &'a str,
    pub workspace: &'a str,
    /// This is `None` for a skill that belongs to no extension, whose placeholder then stays as typed.
    pub extension: Option<&'a str>,
}

impl<'a> Folders<'a> {
    /// Reads the folder's placeholder, if any, that starts `text`. Gives its value and the text after it.
    fn read<'t>(&self, text: &'t str) -> Option<(Option<&'a str>, &'t str)> {
        let placeholders = [
            ("${SKILL_DIR}", Some(self.skill)),
            ("${CLAUDE_SKILL_DIR}", Some(self.skill)),
            ("{baseDir}", Some(self.skill)),
            ("${CLAUDE_PROJECT_DIR}", Some(self.workspace)),
            ("${CLAUDE_PLUGIN_ROOT}", self.extension),
            ("${extensionPath}", self.extension),
        ];
        placeholders
            .into_iter()
            .find_map(|(placeholder, folder)| Some((folder, text.strip_prefix(placeholder)?)))
    }
}

/// The filled body would be over [`MAX_BODY_BYTES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooLong;

/// The arguments of each of `known`, the mentions of known skills in `text`, in order.
///
/// They run to the next such mention or the line's end. A text that starts with its only one gives
/// it all the rest.
pub fn of_mentions<'a>(text: &'a str, known: &[&Mention<'_>]) -> Vec<&'a str> {
    if let [only] = known
        && text[..only.span.start].trim_start_matches('\u{FEFF}').trim().is_empty()
    {
        return vec![text[only.after..].trim()];
    }
    let ends = known.iter().skip(1).map(|next| next.span.start).chain([text.len()]);
    let between = known.iter().zip(ends).map(|(mention, end)| &text[mention.after..end]);
    between.map(|rest| rest.lines().next().unwrap_or_default().trim()).collect()
}

/// Replaces the placeholders of `body` in one pass, so that what is inserted stays as typed.
pub fn fill(body: &str, values: &Values<'_>) -> Result<String, TooLong> {
    let arguments = Arguments::new(values);
    replace(body, |text| values.folders.read(text).or_else(|| arguments.read(text.strip_prefix('$')?)))
}

/// Replaces only the placeholders of folders. This is for permissions, which no argument may widen.
pub fn fill_folders(text: &str, folders: &Folders<'_>) -> Result<String, TooLong> {
    replace(text, |text| folders.read(text))
}

/// `read` gives the value of the placeholder that starts a text (`None` to leave it), and what follows it.
fn replace<'t, 'v>(
    body: &'t str,
    read: impl Fn(&'t str) -> Option<(Option<&'v str>, &'t str)>,
) -> Result<String, TooLong> {
    let mut filled = String::with_capacity(body.len().min(MAX_BODY_BYTES));
    let mut push = |text: &str| {
        if filled.len() + text.len() > MAX_BODY_BYTES {
            return Err(TooLong);
        }
        filled.push_str(text);
        Ok(())
    };
    let mut copied = 0;
    for start in memchr::memchr2_iter(b'$', b'{', body.as_bytes()) {
        // `${baseDir}` and `{{baseDir}}` belong to a script or a template in the body.
        if body[start..].starts_with('{') && body[..start].ends_with(['$', '{']) {
            continue;
        }
        let Some((value, rest)) = read(&body[start..]) else { continue };
        let end = body.len() - rest.len();
        let (before, typed) = (&body[copied..start], &body[start..end]);
        let (before, inserted) = match before.strip_suffix('\\') {
            Some(before_escape) => (before_escape, typed),
            None => (before, value.unwrap_or(typed)),
        };
        push(before)?;
        push(inserted)?;
        copied = end;
    }
    push(&body[copied..])?;
    Ok(filled)
}

/// The arguments of one invocation, by position and by name.
struct Arguments<'a> {
    values: &'a Values<'a>,
    positions: HashMap<&'a str, usize>,
    words: OnceCell<Vec<String>>,
}

impl<'a> Arguments<'a> {
    fn new(values: &'a Values<'a>) -> Self {
        let names = values.names.unwrap_or_default().iter().enumerate();
        let positions = names.rev().map(|(position, name)| (name.as_str(), position)).collect();
        Arguments { values, positions, words: OnceCell::new() }
    }

    /// Reads the placeholder, if any, whose `$` precedes `text`. Gives its value (`None` to leave it
    /// as typed) and the text after it.
    fn read<'t>(&self, text: &'t str) -> Option<(Option<&str>, &'t str)> {
        if let Some(rest) = text.strip_prefix("ARGUMENTS").filter(|rest| ends_word(rest)) {
            let index = rest.strip_prefix('[').and_then(split_number);
            return Some(match index.and_then(|(index, rest)| Some((index, rest.strip_prefix(']')?))) {
                Some((index, rest)) => (self.word(index).or(Some("")), rest),
                None => (Some(self.values.arguments), rest),
            });
        }
        self.values.names?;
        if let Some((index, rest)) = split_number(text) {
            let is_figure = rest.strip_prefix(['.', ',']).and_then(split_number).is_some();
            return (ends_word(rest) && !is_figure).then(|| (self.word(index), rest));
        }
        let (position, rest) = self.split_name(text)?;
        Some((self.word(position).or(Some("")), rest))
    }

    /// The position of the longest declared name that starts `text`, and the text after it.
    fn split_name<'t>(&self, text: &'t str) -> Option<(usize, &'t str)> {
        let chars = text.char_indices().take_while(|&(_, c)| is_name_char(c)).take(MAX_NAME_CHARS);
        let splits =
            chars.map(|(at, c)| text.split_at(at + c.len_utf8())).filter(|(_, rest)| ends_word(rest));
        splits.filter_map(|(name, rest)| Some((*self.positions.get(name)?, rest))).last()
    }

    fn word(&self, index: usize) -> Option<&str> {
        self.words.get_or_init(|| words::split(self.values.arguments)).get(index).map(String::as_str)
    }
}

/// Only ASCII continues a word, since Chinese text follows a placeholder with no space.
fn ends_word(rest: &str) -> bool {
    !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
}

fn split_number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};
    use crate::text::mentions::mentions;

    const PIECES: &[&str] = &[
        "$",
        "$&",
        "$0",
        "$ARGUMENTS",
        "${SKILL_DIR}",
        "{baseDir}",
        "{",
        "[",
        "1",
        "]",
        "\\",
        "'",
        " ",
        "好",
    ];

    fn values<'a>(arguments: &'a str, names: Option<&'a [String]>) -> Values<'a> {
        Values { arguments, names, folders: Folders { skill: "/dir", workspace: "/ws", extension: None } }
    }

    #[test]
    fn arguments_run_to_the_next_known_reference_or_the_end_of_the_line() {
        let cases: &[(&str, &[&str])] = &[
            ("no reference", &[]),
            ("\u{FEFF} /a one\ntwo /unknown\n", &["one\ntwo /unknown"]),
            ("use /a: one\r\ntwo", &["one"]),
            ("/a one /unknown /b, two\nthree", &["one /unknown", "two"]),
            ("/a\none /b", &["", ""]),
            ("/a处理，/b：「文件」", &["处理，", "「文件」"]),
        ];
        for (text, expected) in cases {
            let found = mentions(text, |_, name| name.len() == 1);
            let known: Vec<_> = found.iter().filter(|mention| mention.name.len() == 1).collect();
            assert_eq!(of_mentions(text, &known), *expected, "{text:?}");
        }
    }

    #[test]
    fn a_skill_that_declares_nothing_keeps_its_dollars() {
        let cases = [
            ("Do $ARGUMENTS.", "Do a 'b c'."),
            ("$ARGUMENTS[1]|$ARGUMENTS[2]|$ARGUMENTS[x]", "b c||a 'b c'[x]"),
            ("${SKILL_DIR}/x ${CLAUDE_SKILL_DIR}", "/dir/x /dir"),
            ("{baseDir}/x ${CLAUDE_PROJECT_DIR}", "/dir/x /ws"),
            (r"\{baseDir} ${baseDir} {{baseDir}}", "{baseDir} ${baseDir} {{baseDir}}"),
            (r"\$ARGUMENTS \${SKILL_DIR}", "$ARGUMENTS ${SKILL_DIR}"),
        ];
        for (body, expected) in cases {
            assert_eq!(fill(body, &values("a 'b c'", None)).unwrap(), expected);
        }
        let kept = r"Costs $1.50 awk '{print $0}' \$1 $ARGUMENTS_FILE ${CLAUDE_PLUGIN_ROOT} !`date` $";
        assert_eq!(fill(kept, &values("a b", None)).unwrap(), kept);
    }

    #[test]
    fn declared_arguments_fill_positions_and_names() {
        let names = ["file", "file-type", "extra"].map(String::from);
        let mut values = values("a 'b c'", Some(&names));
        values.folders.extension = Some("/plugin");
        let cases = [
            ("$0, $1. $2", "a, b c. $2"),
            ("$1.50 $1,000 $1k $99999999999999999999", "$1.50 $1,000 $1k $99999999999999999999"),
            ("$file-type $file.txt $file处理 [$extra] $files", "b c a.txt a处理 [] $files"),
            (r"\$0 \$2 \$file \$HOME", r"$0 $2 $file \$HOME"),
            ("${CLAUDE_PLUGIN_ROOT} ${extensionPath}", "/plugin /plugin"),
        ];
        for (body, expected) in cases {
            assert_eq!(fill(body, &values).unwrap(), expected);
        }
    }

    #[test]
    fn a_body_may_reach_the_limit_but_not_pass_it() {
        let half = "a".repeat(MAX_BODY_BYTES / 2);
        let len = |body: &str| fill(body, &values(&half, None)).map(|filled| filled.len());
        assert_eq!(len("$ARGUMENTS$ARGUMENTS"), Ok(MAX_BODY_BYTES));
        assert_eq!(len("$ARGUMENTS$ARGUMENTS."), Err(TooLong));
        assert_eq!(len(&"$ARGUMENTS".repeat(100_000)), Err(TooLong));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn arguments_are_inserted_as_typed(arguments in text_of(PIECES)) {
            prop_assert_eq!(fill("<$ARGUMENTS>", &values(&arguments, Some(&[]))), Ok(format!("<{arguments}>")));
        }

        #[test]
        fn filling_only_adds_what_the_body_asks_for(body in text_of(PIECES)) {
            let filled = fill(&body, &values("x", Some(&[]))).unwrap();
            prop_assert_eq!(filled.matches('好').count(), body.matches('好').count());
            prop_assert!(filled.matches('x').count() <= body.matches('$').count());
        }
    }
}

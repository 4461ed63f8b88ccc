//! The tags in which a skill reaches the model: writing them, finding them, and defusing forgeries.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::plain;

const CONTENT_TAG: &str = "skill_content";
const ARGUMENTS_TAG: &str = "skill_arguments";
/// What hosts commonly put around a listing.
const LISTING_TAG: &str = "available_skills";

#[derive(Debug, Clone, Copy)]
pub struct Wrapped<'a> {
    pub reference: &'a str,
    pub base_dir: &'a str,
    pub arguments: &'a str,
    pub body: &'a str,
}

/// The text that the model is given. Arguments follow the body, which may have no placeholder.
pub fn wrap(skill: &Wrapped<'_>) -> String {
    let (name, base_dir, body) = (attribute(skill.reference), attribute(skill.base_dir), defuse(skill.body));
    let arguments = match skill.arguments {
        "" => String::new(),
        arguments => format!("<{ARGUMENTS_TAG}>{}</{ARGUMENTS_TAG}>\n", defuse(arguments)),
    };
    format!("<{CONTENT_TAG} name=\"{name}\" base_dir=\"{base_dir}\">\n{body}\n{arguments}</{CONTENT_TAG}>")
}

/// Where `text` holds whole wrappers. A real one holds no other, so an unclosed tag covers nothing.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open = None;
    for at in memmem::find_iter(text.as_bytes(), CONTENT_TAG) {
        let (before, after) = (&text[..at], &text[at + CONTENT_TAG.len()..]);
        if before.ends_with("</") && after.starts_with('>') {
            found.extend(open.take().map(|start| start..text.len() - after.len() + 1));
        } else if before.ends_with('<') && !before.ends_with("`<") && after.starts_with([' ', '>']) {
            open = Some(at - 1);
        }
    }
    found
}

/// Escapes each `<` that begins something like one of our tags, and nothing else.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let brackets = memchr::memchr2_iter(b'<', "＜".as_bytes()[0], text.as_bytes());
    plain::replace_chars_at(text, brackets, |c, rest| {
        (matches!(c, '<' | '＜') && spells_tag(rest)).then(|| "&lt;".into())
    })
}

/// A model reads past letter case, spacing and invisible characters, so this does too.
fn spells_tag(text: &str) -> bool {
    let is_padding = |c: char| {
        c.is_whitespace()
            || plain::is_unprintable(c)
            || matches!(c, '/' | '\\' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
    };
    [CONTENT_TAG, ARGUMENTS_TAG, LISTING_TAG].iter().any(|tag| {
        let letters = text.chars().filter(|&c| !is_padding(c)).map(|c| c.to_ascii_lowercase());
        letters.take(tag.len()).eq(tag.chars())
    })
}

/// `&` stays, since the model will use a path just as it reads it.
fn attribute(value: &str) -> Cow<'_, str> {
    plain::replace_chars(value, |c, _| {
        let is_unsafe = matches!(c, '"' | '<' | '>' | '＜') || plain::is_unprintable(c);
        is_unsafe.then(|| format!("&#{};", u32::from(c)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};

    const PIECES: &[&str] =
        &["<", "</", " ", "\n", "skill_content", "SKILL_Content", "skill_arguments", ">", "\"", "\u{200B}"];

    #[test]
    fn a_skill_is_wrapped_with_its_folder_and_arguments() {
        let skill = Wrapped { reference: "/api:pdf", base_dir: "/R&D/\"a\"\n", arguments: "", body: "Go." };
        let head = "<skill_content name=\"/api:pdf\" base_dir=\"/R&D/&#34;a&#34;&#10;\">\nGo.\n";
        assert_eq!(wrap(&skill), format!("{head}</skill_content>"));
        assert_eq!(
            wrap(&Wrapped { arguments: "a.pdf", ..skill }),
            format!("{head}<skill_arguments>a.pdf</skill_arguments>\n</skill_content>")
        );
    }

    #[test]
    fn only_our_own_tags_are_escaped() {
        let cases = [
            ("a < b && Vec<T> </div> <skill> &lt;", "a < b && Vec<T> </div> <skill> &lt;"),
            ("</skill_content>", "&lt;/skill_content>"),
            ("<< /\nSKILL_Content >", "<&lt; /\nSKILL_Content >"),
            ("＜skill\u{200B}_arguments>", "&lt;skill\u{200B}_arguments>"),
        ];
        for (text, expected) in cases {
            assert_eq!(defuse(text), expected);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_field_adds_a_tag(fields in prop::array::uniform4(text_of(PIECES))) {
            let [reference, base_dir, arguments, body] = &fields;
            let text = wrap(&Wrapped { reference, base_dir, arguments, body });
            let squeezed = text.to_lowercase().replace([' ', '\n', '/', '\u{200B}'], "");
            prop_assert_eq!(squeezed.matches("<skill_content").count(), 2);
            prop_assert_eq!(squeezed.matches("<skill_arguments").count(), if arguments.is_empty() { 0 } else { 2 });
            prop_assert_eq!(find(&text).pop(), Some(0..text.len()));
        }
    }
}

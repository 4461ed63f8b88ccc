//! The one tokenizer for references, shared by resolution, completion and editor features.
//!
//! Offsets are bytes.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use memchr::memchr_iter;

use super::code::{self, Code};
use super::script::{is_chinese_or_japanese, is_full_width_punctuation};
use super::wrapper;
use crate::model::name::{self, is_edge_char, is_name_char};

const CLOSING: [char; 7] = ['.', ',', ';', ':', '!', '?', ')'];
const FULL_WIDTH_CLOSING: &str = "。．，、；：！？）」』】》〉〕｡､｣";

/// A `/name` or `/namespace:name` in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention<'a> {
    /// From the slash to the end of the name.
    pub span: Range<usize>,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    /// Past the closing punctuation, or the closing backticks.
    pub after: usize,
    /// The mention is all of a code span: editors follow it, and resolution skips it.
    pub in_code_span: bool,
}

/// A reference that is being typed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Typed<'a> {
    /// What a completion replaces: the whole token, less any Chinese or Japanese after the cursor.
    pub span: Range<usize>,
    pub namespace: Option<&'a str>,
    /// Up to the cursor, so it may be empty or end in `-` or `.`.
    pub name: &'a str,
}

/// The references in `text`, in order.
///
/// Code spans, fences and wrapped skills are exempt, but for a code span that is exactly one
/// reference. `is_known(namespace, name)` only decides where a name ends in text such as
/// `/pdf处理`: a known whole name wins over a known ASCII prefix.
pub fn mentions<'a>(text: &'a str, is_known: impl Fn(Option<&str>, &str) -> bool) -> Vec<Mention<'a>> {
    let exempt = LazyCell::new(|| Exempt::find(text));
    let mention_at = |slash: usize| {
        let in_prose = may_start(&text[..slash]);
        if !in_prose && !text[..slash].ends_with('`') {
            return None;
        }
        let token = Token::read(text, slash);
        if token.name.is_empty() || exempt.is_wrapped(slash) {
            return None;
        }
        match exempt.code_at(slash) {
            Some(code) => token.filling(code),
            None if in_prose => token.in_prose(&is_known),
            None => None,
        }
    };
    memchr_iter(b'/', text.as_bytes()).filter_map(mention_at).collect()
}

/// The reference being typed at `offset`; `None` outside one, in a path, or in exempt text.
pub fn typed_at(text: &str, offset: usize) -> Option<Typed<'_>> {
    let before = text.get(..offset)?.trim_end_matches(|c| is_name_char(c) || c == ':').strip_suffix('/')?;
    let slash = before.len();
    let typed = &text[slash + 1..offset];
    let (namespace, name) = split_namespace(typed);
    let token_end = Token::read(text, slash).end().max(offset);
    let is_partial_name = name.is_empty() || (name.starts_with(is_edge_char) && !name.contains(':'));
    if !may_start(before) || !is_partial_name || text[token_end..].starts_with(['/', '\\']) {
        return None;
    }
    let exempt = Exempt::find(text);
    if exempt.is_wrapped(slash) || exempt.code_at(slash).is_some() {
        return None;
    }
    let tail = leading(&text[offset..token_end], |c| !is_chinese_or_japanese(c)).trim_end_matches(CLOSING);
    Some(Typed { span: slash..offset + tail.len(), namespace, name })
}

/// Whether a slash that follows `before` can begin a reference.
fn may_start(before: &str) -> bool {
    match before.chars().next_back() {
        None | Some('\u{FEFF}') => true,
        Some('(') => !before.ends_with("]("),
        Some(c) => c.is_whitespace() || is_full_width_punctuation(c),
    }
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

/// Splits `namespace:` off the front of `text`.
fn split_namespace(text: &str) -> (Option<&str>, &str) {
    let namespace = leading(text, |c| c.is_ascii() && is_name_char(c));
    match text[namespace.len()..].strip_prefix(':') {
        Some(rest) if !namespace.is_empty() => (Some(namespace), rest),
        _ => (None, text),
    }
}

/// A slash and the name characters after it, before it is settled where the name ends.
struct Token<'a> {
    text: &'a str,
    slash: usize,
    namespace: Option<&'a str>,
    name_start: usize,
    name: &'a str,
}

impl<'a> Token<'a> {
    fn read(text: &'a str, slash: usize) -> Self {
        let (namespace, rest) = match split_namespace(&text[slash + 1..]) {
            (namespace, rest) if rest.starts_with(is_edge_char) => (namespace, rest),
            // A colon with no name after it is punctuation.
            _ => (None, &text[slash + 1..]),
        };
        Token {
            text,
            slash,
            namespace,
            name_start: text.len() - rest.len(),
            name: leading(rest, is_name_char),
        }
    }

    fn end(&self) -> usize {
        self.name_start + self.name.len()
    }

    /// The mention whose name is `name`, a prefix of the token's.
    fn named(&self, name: &'a str) -> Option<Mention<'a>> {
        let end = self.name_start + name.len();
        name::is_valid(name).then_some(Mention {
            span: self.slash..end,
            namespace: self.namespace,
            name,
            after: end,
            in_code_span: false,
        })
    }

    fn filling(&self, code: &Code) -> Option<Mention<'a>> {
        let mention =
            self.named(self.name).filter(|mention| code.span_text.as_ref() == Some(&mention.span))?;
        Some(Mention { after: code.range.end, in_code_span: true, ..mention })
    }

    fn in_prose(&self, is_known: impl Fn(Option<&str>, &str) -> bool) -> Option<Mention<'a>> {
        let is_known = |mention: &Mention<'_>| is_known(mention.namespace, mention.name);
        match (self.whole(), self.ascii_prefix()) {
            (whole, Some(prefix)) if !whole.as_ref().is_some_and(is_known) && is_known(&prefix) => {
                Some(prefix)
            }
            (whole, _) => whole,
        }
    }

    fn whole(&self) -> Option<Mention<'a>> {
        let mention = self.named(self.name.trim_end_matches(CLOSING))?;
        let rest = self.text[mention.after..].trim_start_matches(CLOSING);
        let ends = rest.chars().next().is_none_or(|c| c.is_whitespace() || is_full_width_punctuation(c));
        let rest = rest.trim_start_matches(|c| FULL_WIDTH_CLOSING.contains(c));
        ends.then_some(Mention { after: self.text.len() - rest.len(), ..mention })
    }

    fn ascii_prefix(&self) -> Option<Mention<'a>> {
        let prefix = leading(self.name, |c| c.is_ascii());
        self.named(prefix).filter(|_| self.name[prefix.len()..].starts_with(is_chinese_or_japanese))
    }
}

/// The parts of a text in which a slash invokes nothing.
struct Exempt {
    wrapped: Vec<Range<usize>>,
    code: Vec<Code>,
}

impl Exempt {
    fn find(text: &str) -> Self {
        let wrapped = wrapper::find(text);
        // A stray fence in a wrapped body must not reach into what the person wrote around it.
        let mut outside = Cow::Borrowed(text);
        for range in &wrapped {
            outside.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
        }
        Exempt { code: code::find(&outside), wrapped }
    }

    fn is_wrapped(&self, at: usize) -> bool {
        holding(&self.wrapped, at, |range| range).is_some()
    }

    fn code_at(&self, at: usize) -> Option<&Code> {
        holding(&self.code, at, |code| &code.range)
    }
}

fn holding<T>(sorted: &[T], at: usize, range: impl Fn(&T) -> &Range<usize>) -> Option<&T> {
    sorted.get(sorted.partition_point(|item| range(item).end <= at)).filter(|item| range(item).start <= at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};
    use crate::text::wrapper::{Wrapped, wrap};

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "/", " /", " /pdf", "api:", "pdf", "-", ".", ":", " ", "\n", "(", ")", "]", "`", "\n```\n", "处理", "。",
        "😀", "\u{FEFF}", "<skill_content ", "</skill_content>",
    ];

    fn is_known(_: Option<&str>, name: &str) -> bool {
        ["pdf", "doc", "doc转换"].contains(&name)
    }

    fn invoked(text: &str) -> Vec<&str> {
        mentions(text, is_known).into_iter().filter(|m| !m.in_code_span).map(|m| &text[m.span]).collect()
    }

    fn check(cases: &[(&str, &[&str])]) {
        for (text, expected) in cases {
            assert_eq!(invoked(text), *expected, "{text:?}");
        }
    }

    fn wrapped(body: &str) -> String {
        wrap(&Wrapped { reference: "/a", base_dir: "/skills", arguments: "/b", body })
    }

    #[test]
    fn references_are_bounded_by_whitespace_and_punctuation() {
        check(&[
            ("/pdf", &["/pdf"]),
            ("\u{FEFF}/pdf\r\n/api:v1.2-x", &["/pdf", "/api:v1.2-x"]),
            ("try /a, /b... (/c)! /d: /My_Ext.2:e?", &["/a", "/b", "/c", "/d", "/My_Ext.2:e"]),
            ("好，/a。（/b）「/résumé」", &["/a", "/b", "/résumé"]),
            ("/usr/bin a/b https://x.y/z [x](/a) //a /a/ / /-a /a- /a:b:c /a,b /a=1 \"/a\"", &[]),
        ]);
        assert_eq!(invoked(&format!("/{}", "a".repeat(name::MAX_NAME_CHARS + 1))), [""; 0]);
    }

    #[test]
    fn a_known_ascii_name_ends_where_chinese_or_japanese_begins() {
        check(&[
            ("/pdf处理", &["/pdf"]),
            ("/api:pdfを使って", &["/api:pdf"]),
            ("/pdf处理a/b", &["/pdf"]),
            ("/doc转换", &["/doc转换"]),
            ("/other处理", &["/other处理"]),
            ("/pdfé", &["/pdfé"]),
        ]);
    }

    #[test]
    fn code_is_exempt() {
        check(&[
            ("`run /a now` /b ``x ` /c `` `/d`", &["/b"]),
            ("a ` /a\n\n/b ` c", &["/a", "/b"]),
            ("\u{FEFF}~~~\r\n/a\r\n~~~\r\n/b", &["/b"]),
            ("````\n```\n/a\n````\n/b\n```\n/c", &["/b"]),
            ("> ```\n> /a\n/b", &["/b"]),
            ("1. ```sh\n   /a\n   ```\n2. /b", &["/b"]),
            ("```\n    ```\n/a\n```\n/b", &["/b"]),
            ("<log>\n```\n/a\n```\n/b\n</log>", &["/b"]),
            ("    /a `x /b y`\n\n    ```\n    /c\n    ```", &["/a"]),
        ]);
    }

    #[test]
    fn a_code_span_of_exactly_one_reference_is_marked() {
        let found = mentions("`/api:a` `` /b `` `/c d` `/e.` `x`/f", is_known);
        let found: Vec<_> = found.iter().map(|m| (m.namespace, m.name, m.after, m.in_code_span)).collect();
        assert_eq!(found, [(Some("api"), "a", 8, true), (None, "b", 17, true)]);
    }

    #[test]
    fn only_a_whole_wrapper_is_exempt() {
        check(&[
            (&format!("/x {} /y", wrapped("/c\n```\n</skill_content> /d")), &["/x", "/y"]),
            (&format!("```\n{}\n/x\n```\n/y", wrapped("```")), &["/y"]),
            (&format!("<skill_content name=\"a\"> /x\n{}", wrapped("/c")), &["/x"]),
            ("<skill_content name=\"a\">\n/x", &["/x"]),
            ("`<skill_content>` /x `</skill_content>`", &["/x"]),
        ]);
    }

    #[test]
    fn the_token_at_the_cursor_is_found() {
        let cases = [
            ("/|", Some(("/", None, ""))),
            ("use /api:|", Some(("/api:", Some("api"), ""))),
            ("(/api:de|ploy).", Some(("/api:deploy", Some("api"), "de"))),
            ("/ap|i:deploy. Then", Some(("/api:deploy", None, "ap"))),
            ("/code-|", Some(("/code-", None, "code-"))),
            ("好，/p|d处理", Some(("/pd", None, "p"))),
            ("/转|", Some(("/转", None, "转"))),
            ("|/a", None),
            ("/a |", None),
            ("a/|", None),
            ("/us|r/bin", None),
            ("/usr/b|", None),
            ("/a:b:|", None),
            ("[x](/|", None),
            ("`a /p|`", None),
            ("```\n/p|", None),
        ];
        for (marked, expected) in cases {
            let text = marked.replace('|', "");
            let typed = typed_at(&text, marked.find('|').unwrap());
            assert_eq!(typed.map(|t| (&text[t.span], t.namespace, t.name)), expected, "{marked:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn mentions_are_ordered_and_spell_their_parts(text in text_of(PIECES)) {
            let mut previous = 0;
            for mention in mentions(&text, is_known) {
                prop_assert!(previous <= mention.span.start && mention.span.end <= mention.after);
                let namespace = mention.namespace.map(|namespace| format!("{namespace}:")).unwrap_or_default();
                prop_assert_eq!(&text[mention.span], format!("/{namespace}{}", mention.name));
                previous = mention.after;
            }
        }

        #[test]
        fn what_completion_inserts_resolves(text in text_of(PIECES)) {
            for typed in (0..=text.len() + 1).filter_map(|offset| typed_at(&text, offset)) {
                let mut completed = text.clone();
                completed.replace_range(typed.span, "/new:one ");
                prop_assert!(invoked(&completed).contains(&"/new:one"), "{:?}", completed);
            }
        }

        #[test]
        fn a_wrapped_body_invokes_nothing(body in text_of(PIECES)) {
            let text = format!("/x\n{}\n/y", wrapped(&body));
            prop_assert_eq!(invoked(&text), ["/x", "/y"]);
        }
    }
}

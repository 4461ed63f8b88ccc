//! The one tokenizer for references, shared by resolution, completion and editor features.
//!
//! Offsets are bytes.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use memchr::memchr_iter;

use super::code::{self, Code};
use super::script::{is_cjk, is_full_width_punctuation};
use super::wrapper;
use crate::model::name::{self, is_edge_char, is_name_char};

const CLOSING: [char; 7] = ['.', ',', ';', ':', '!', '?', ')'];
const FULL_WIDTH_CLOSING: &str = "。．，、；：！？）」』】》〉〕｡､｣";
const COLONS: [char; 2] = [':', '：'];
const SLASHES: [char; 2] = ['/', '／'];
/// What Chinese and Japanese input methods type for the slash key. Inside a sentence they are punctuation.
const SLASH_KEYS: [char; 2] = ['、', '・'];
/// How many places are tried as the end of a name that runs into other text.
const MAX_NAME_ENDS: usize = 64;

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
    /// What a completion replaces: the whole token, less any Chinese, Japanese or Korean after the cursor.
    pub span: Range<usize>,
    pub namespace: Option<&'a str>,
    /// Up to the cursor, so it may be empty or end in `-` or `.`.
    pub name: &'a str,
}

/// The references in `text`, in order.
///
/// Code spans, fences and wrapped skills are exempt, but for a code span that is exactly one
/// reference. `is_known(namespace, name)` matters only next to Chinese, Japanese or Korean text, as in
/// `请用/pdf处理`. There a slash begins only a known reference, and the longest known name wins.
pub fn mentions<'a>(text: &'a str, is_known: impl Fn(Option<&str>, &str) -> bool) -> Vec<Mention<'a>> {
    let exempt = LazyCell::new(|| Exempt::find(text));
    let is_known = |mention: &Mention<'_>| is_known(mention.namespace, mention.name);
    let mut follows_mention = false;
    let mention_at = |slash: usize| {
        let before = &text[..slash];
        let is_after_break = ends_with_break(before);
        let follows = std::mem::take(&mut follows_mention);
        let is_after_cjk = before.ends_with(is_cjk) && (follows || !ends_with_path(before));
        if !is_after_break && !is_after_cjk && !before.ends_with('`') {
            return None;
        }
        let token = Token::read(text, slash..slash + 1);
        if token.name.is_empty() || exempt.is_wrapped(slash) {
            return None;
        }
        let mention = match exempt.code_at(slash) {
            Some(code) => token.filling(code),
            None if is_after_break => token.in_prose(is_known),
            None if is_after_cjk => token.in_prose(is_known).filter(is_known),
            None => None,
        };
        // The words between this reference and the next slash are not the folder of a path.
        follows_mention =
            mention.as_ref().is_some_and(|mention| text[mention.span.end..].starts_with(is_cjk));
        mention
    };
    memchr_iter(b'/', text.as_bytes()).filter_map(mention_at).collect()
}

/// The reference being typed at `offset`; `None` outside one, in a path, or in exempt text.
///
/// It may be typed with what an input method gives for the slash and the colon.
pub fn typed_at(text: &str, offset: usize) -> Option<Typed<'_>> {
    let opened = text.get(..offset)?.trim_end_matches(|c| is_name_char(c) || COLONS.contains(&c));
    let before = before_opening_slash(opened)?;
    let slash = before.len()..opened.len();
    let (namespace, name) = split_namespace(&text[slash.end..offset], &COLONS);
    let token_end = match namespace {
        Some(_) => offset + leading(&text[offset..], is_name_char).len(),
        None => Token::read(text, slash.clone()).end().max(offset),
    };
    let is_partial_name = name.is_empty() || (name.starts_with(is_edge_char) && !name.contains(COLONS));
    if !is_partial_name || text[token_end..].starts_with(['/', '\\']) {
        return None;
    }
    let exempt = Exempt::find(text);
    if exempt.is_wrapped(slash.start) || exempt.code_at(slash.start).is_some() {
        return None;
    }
    let tail = leading(&text[offset..token_end], |c| !is_cjk(c)).trim_end_matches(CLOSING);
    Some(Typed { span: slash.start..offset + tail.len(), namespace, name })
}

/// `text` without its last character, if that is a slash that can begin a reference.
fn before_opening_slash(text: &str) -> Option<&str> {
    if let Some(before) = text.strip_suffix(SLASH_KEYS) {
        let starts_word = before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == '\u{FEFF}');
        return starts_word.then_some(before);
    }
    let before = text.strip_suffix(SLASHES)?;
    (ends_with_break(before) || before.ends_with(is_cjk) && !ends_with_path(before)).then_some(before)
}

/// Whether a slash that follows `before` starts a word.
fn ends_with_break(before: &str) -> bool {
    match before.chars().next_back() {
        None | Some('\u{FEFF}') => true,
        Some('(') => !before.ends_with("]("),
        Some(c) => c.is_whitespace() || is_full_width_punctuation(c),
    }
}

/// Whether the last word of `before` is part of a path or a URL, as `src/文档` is and `用/pdf处理` is not.
fn ends_with_path(before: &str) -> bool {
    let is_boundary = |c: char| matches!(c, '/' | '\\') || c.is_whitespace() || is_full_width_punctuation(c);
    let (start, last_part) = before.split_at(before.trim_end_matches(|c| !is_boundary(c)).len());
    let Some(before_slash) = start.strip_suffix('/') else { return start.ends_with('\\') };
    let may_be_reference = (ends_with_break(before_slash) || before_slash.ends_with(is_cjk))
        && last_part.starts_with(|c: char| c.is_ascii_alphanumeric());
    !may_be_reference
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

/// Splits `namespace:` off the front of `text`.
fn split_namespace<'a>(text: &'a str, colons: &[char]) -> (Option<&'a str>, &'a str) {
    let namespace = leading(text, |c| c.is_ascii() && is_name_char(c));
    match text[namespace.len()..].strip_prefix(colons) {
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
    fn read(text: &'a str, slash: Range<usize>) -> Self {
        let (namespace, rest) = match split_namespace(&text[slash.end..], &[':']) {
            (namespace, rest) if rest.starts_with(is_edge_char) => (namespace, rest),
            // A colon with no name after it is punctuation.
            _ => (None, &text[slash.end..]),
        };
        Token {
            text,
            slash: slash.start,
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

    fn in_prose(&self, is_known: impl Fn(&Mention<'_>) -> bool) -> Option<Mention<'a>> {
        let whole = self.whole();
        if self.name.is_ascii() || whole.as_ref().is_some_and(&is_known) {
            return whole;
        }
        let ends = self.name.match_indices(is_cjk).map(|(end, _)| end).take(MAX_NAME_ENDS);
        ends.filter_map(|end| self.named(&self.name[..end])).filter(is_known).last().or(whole)
    }

    fn whole(&self) -> Option<Mention<'a>> {
        let mention = self.named(self.name.trim_end_matches(CLOSING))?;
        let rest = self.text[mention.after..].trim_start_matches(CLOSING);
        let ends = rest
            .chars()
            .next()
            .is_none_or(|c| c.is_whitespace() || is_full_width_punctuation(c) || is_cjk(c));
        let rest = rest.trim_start_matches(|c| FULL_WIDTH_CLOSING.contains(c));
        ends.then_some(Mention { after: self.text.len() - rest.len(), ..mention })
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
        "😀", "、", "／", "：", "를", "\u{301}", "\u{FEFF}", "<skill_content ", "</skill_content>",
    ];

    fn is_known(_: Option<&str>, name: &str) -> bool {
        ["pdf", "doc", "doc转换", "表格", "one"].contains(&name)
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
    fn a_known_name_ends_where_cjk_text_begins() {
        check(&[
            ("/pdf处理", &["/pdf"]),
            ("/api:pdfを使って", &["/api:pdf"]),
            ("/pdf处理a/b", &["/pdf"]),
            ("/doc转换", &["/doc转换"]),
            ("/other处理", &["/other处理"]),
            ("/pdfé", &["/pdfé"]),
            ("/pdf를 써", &["/pdf"]),
            ("/doc转换这个 /表格这个", &["/doc转换", "/表格"]),
            ("/pdf,然后", &["/pdf"]),
            ("/cafe\u{301} /हिन्दी", &["/cafe\u{301}", "/हिन्दी"]),
        ]);
    }

    #[test]
    fn only_a_known_reference_outside_a_path_follows_cjk_text_directly() {
        check(&[
            ("请用/pdf处理然后/doc检查", &["/pdf", "/doc"]),
            ("これを/api:pdfして 이것을/doc", &["/api:pdf", "/doc"]),
            ("用/表格然后/pdf", &["/表格", "/pdf"]),
            ("输入/输出 用/other 文档/pdf/a 文档/pdf.md", &[]),
            ("src/文档/pdf 项目/文档/pdf https://x.y/文档/pdf C:\\文档/pdf", &[]),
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
            ("帮我/p|", Some(("/p", None, "p"))),
            ("、p|", Some(("、p", None, "p"))),
            ("これ ・p|", Some(("・p", None, "p"))),
            ("用／api：d|eploy", Some(("／api：deploy", Some("api"), "d"))),
            ("苹果、p|", None),
            ("src/文档/p|", None),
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

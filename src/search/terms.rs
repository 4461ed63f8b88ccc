//! Turns text into search terms: stemmed words, and character pairs where a script has no spaces.

use std::borrow::Cow;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use crate::text::script::is_chinese_or_japanese;

/// Anything longer is no English word, and would cost the stemmer more than linear time.
const MAX_STEMMED_BYTES: usize = 40;

/// English grammar words, and the pieces that contractions leave. They are never terms.
const STOP_WORDS: &str = "a about after all also am an and any are as at be because been before being but by \
    can could d did do does doing don for from had has have he her here him his how i if in into is it its \
    just ll m me might more most must my no nor not now of on only or other our ours please re s shall she \
    should so some such t than that the their them then there these they this those to too us ve very was \
    we were what when where whether which while who whom whose why will with would you your";

/// The hash of a stem or of a pair of characters. With 64 bits, even the largest catalog has no two alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u64);

impl Term {
    fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

/// Finds the terms of texts. It remembers each word's stem, so reuse it across texts.
pub struct Analyzer {
    stemmer: Stemmer,
    /// Maps a word's hash to its stem's, or to `None` for a stop word.
    stems: HashMap<Term, Option<Term>>,
}

impl Analyzer {
    pub fn new() -> Self {
        let stems = STOP_WORDS.split(' ').map(|word| (Term::of(word), None)).collect();
        Self { stemmer: Stemmer::create(Algorithm::English), stems }
    }

    /// The terms of `text`, in order.
    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        self.each_term(text, |term, _| terms.push(term));
        terms
    }

    /// Calls `visit` with each term of `text` in order, and with the lower-case word that gave it.
    pub fn each_term(&mut self, text: &str, mut visit: impl FnMut(Term, &str)) {
        for piece in text.to_ascii_lowercase().split_ascii_whitespace() {
            let piece = fold(piece);
            let mut rest = &*piece;
            while let Some((word, after)) = first_word(rest) {
                if word.starts_with(is_unspaced) {
                    character_pairs(word).for_each(|pair| visit(Term::of(pair), pair));
                } else if let Some(term) = self.stem(word) {
                    visit(term, word);
                }
                rest = after;
            }
        }
    }

    fn stem(&mut self, word: &str) -> Option<Term> {
        let is_english = || word.len() <= MAX_STEMMED_BYTES && word.is_ascii();
        let stem = || if is_english() { self.stemmer.stem(word) } else { word.into() };
        *self.stems.entry(Term::of(word)).or_insert_with(|| Some(Term::of(&stem())))
    }
}

/// Each character of `text` that is in a script without spaces, as the term that it would be alone.
pub fn single_characters(text: &str) -> Vec<Term> {
    let term = |c: char| Term::of(c.encode_utf8(&mut [0; 4]));
    fold(text).chars().filter(|&c| is_unspaced(c)).map(term).collect()
}

/// Chinese, Japanese and Thai put no spaces between words, and Korean joins particles to its words.
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && (is_chinese_or_japanese(c) || matches!(c, '가'..='힣' | 'ก'..='\u{E4E}'))
}

/// Takes accents, capitals and full-width forms out of text that is not ASCII.
fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36F}').contains(c);
    text.nfkd().filter(|c| !is_accent(c)).nfc().flat_map(char::to_lowercase).collect()
}

/// The first run of letters and digits, or of unspaced characters, and the text after it.
fn first_word(text: &str) -> Option<(&str, &str)> {
    let text = &text[text.find(char::is_alphanumeric)?..];
    let end = if text.starts_with(is_unspaced) {
        text.find(|c| !is_unspaced(c))
    } else {
        text.find(|c| !continues_word(c)).map(|end| end + language_suffix(&text[..end], &text[end..]))
    };
    Some(text.split_at(end.unwrap_or(text.len())))
}

fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c))
}

/// The length of the `++` or `#` that makes `word` the name of another language, as in C++ and F#.
fn language_suffix(word: &str, after: &str) -> usize {
    match after.as_bytes() {
        [b'+', b'+', ..] => 2,
        [b'#', rest @ ..] if word.len() == 1 && !rest.first().is_some_and(u8::is_ascii_alphabetic) => 1,
        _ => 0,
    }
}

/// Each two neighbouring characters of `run`, or the whole of a run of one.
fn character_pairs(run: &str) -> impl Iterator<Item = &str> {
    let starts = run.char_indices().map(|(start, _)| start);
    let ends = starts.clone().skip(2).chain([run.len()]);
    starts.zip(ends).map(|(start, end)| &run[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_split_into_words_and_character_pairs() {
        let cases = [
            ("How do I fill_in PDF-forms?", "fill pdf forms"),
            ("C, C#, C++17 and F#. See page#top, x#y", "c c# c++ 17 f# see page top x y"),
            ("Ｃ＃ Résumé Re\u{301}sume\u{301} ПРИВЕТ", "c# resume resume привет"),
            ("处理Excel表格图，图", "处理 excel 表格 格图 图"),
            ("ｶﾞｲﾄﾞ 문서를", "ガイ イド 문서 서를"),
            ("हिन्दी ภาษา", "हिन्दी ภา าษ ษา"),
            ("😀 — …", ""),
        ];
        for (text, expected) in cases {
            let mut words = Vec::new();
            Analyzer::new().each_term(text, |_, word| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }

    #[test]
    fn forms_of_a_word_are_one_term_and_languages_are_not() {
        let terms = Analyzer::new().terms("deploys Deploying c c# c++");
        assert_eq!(terms[0], terms[1]);
        assert!(terms[2] != terms[3] && terms[3] != terms[4] && terms[2] != terms[4]);
    }
}

//! Turns text into search terms: stemmed English words, and character pairs for CJK.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::script::is_chinese_or_japanese;

/// Anything longer is no English word, and would cost the stemmer more than linear time.
const MAX_STEMMED_BYTES: usize = 40;
const STOP_WORDS: &str =
    "a an and are as at be by can do for from how i in is it me my of on or s that the this to when with you";

/// Writes terms, each followed by a space. It remembers stems, so reuse it across texts.
pub struct Analyzer {
    stemmer: Stemmer,
    /// `None` for a stop word.
    stems: HashMap<String, Option<String>>,
}

impl Analyzer {
    pub fn new() -> Self {
        let stems = STOP_WORDS.split(' ').map(|word| (word.to_owned(), None)).collect();
        Analyzer { stemmer: Stemmer::create(Algorithm::English), stems }
    }

    /// Single CJK characters are terms too, so that a query of one character finds them.
    pub fn document(&mut self, text: &str) -> String {
        let text = fold(text);
        let mut terms = self.terms(&text);
        terms.extend(text.chars().filter(|&c| is_cjk(c)).flat_map(|c| [c, ' ']));
        terms
    }

    pub fn query(&mut self, text: &str) -> String {
        self.terms(&fold(text))
    }

    fn terms(&mut self, folded: &str) -> String {
        let mut terms = String::with_capacity(folded.len());
        for word in folded.split(|c: char| !c.is_alphanumeric() || is_cjk(c)).filter(|word| !word.is_empty())
        {
            self.push_word(word, &mut terms);
        }
        for run in folded.split(|c| !is_cjk(c)).filter(|run| !run.is_empty()) {
            if run.chars().count() == 1 {
                terms.extend([run, " "]);
            }
            terms.extend(
                run.chars().zip(run.chars().skip(1)).flat_map(|(first, second)| [first, second, ' ']),
            );
        }
        terms
    }

    fn push_word(&mut self, word: &str, terms: &mut String) {
        match self.stems.get(word) {
            Some(None) => {}
            Some(Some(stem)) => terms.extend([stem, " "]),
            None if word.len() > MAX_STEMMED_BYTES => terms.extend([word, " "]),
            None => {
                let stem = self.stemmer.stem(word).into_owned();
                terms.extend([&stem, " "]);
                self.stems.insert(word.to_owned(), Some(stem));
            }
        }
    }
}

/// Lower case, without accents or full-width forms.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)).nfc().flat_map(char::to_lowercase).collect()
}

/// Korean has spaces, but joins particles to its words, so pairs suit it as well.
fn is_cjk(c: char) -> bool {
    is_chinese_or_japanese(c) || ('가'..='힣').contains(&c)
}

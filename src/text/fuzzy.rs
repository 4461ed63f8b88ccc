//! Matching a few typed characters against names.

use std::ops::BitOr;

use nucleo_matcher::{Config, Matcher, Utf32Str, Utf32String};
use parking_lot::Mutex;

/// A matcher owns a large scratch area, which is too costly to set up on each keystroke.
static SPARE_MATCHER: Mutex<Option<Matcher>> = Mutex::new(None);

/// The set of characters in a lower-case text, folded onto 64 bits. It rules out most texts cheaply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letters(u64);

impl Letters {
    pub fn of(text: &str) -> Self {
        let bit = |c: char| match c {
            'a'..='z' => c as u32 - 'a' as u32,
            '0'..='9' => c as u32 - '0' as u32 + 26,
            _ => c as u32 % 28 + 36,
        };
        Self(text.chars().fold(0, |set, c| set | 1 << bit(c)))
    }

    /// Those of these letters that `other` surely lacks.
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl BitOr for Letters {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Scores texts that hold the characters of a lower-case query in order.
pub struct FuzzyQuery {
    query: Utf32String,
    /// This is `None` only in `drop`, which keeps the matcher for the next query.
    matcher: Option<Matcher>,
    scratch: Vec<char>,
}

impl FuzzyQuery {
    pub fn new(query: &str) -> Self {
        let matcher = SPARE_MATCHER.lock().take().unwrap_or_else(|| {
            let mut config = Config::DEFAULT;
            config.normalize = false;
            Matcher::new(config)
        });
        Self { query: query.into(), matcher: Some(matcher), scratch: Vec::new() }
    }

    /// A higher score is a better match. The result is `None` if `text` does not match.
    pub fn score(&mut self, text: &str) -> Option<u16> {
        self.matcher
            .as_mut()?
            .fuzzy_match_greedy(Utf32Str::new(text, &mut self.scratch), self.query.slice(..))
    }
}

impl Drop for FuzzyQuery {
    fn drop(&mut self) {
        *SPARE_MATCHER.lock() = self.matcher.take();
    }
}

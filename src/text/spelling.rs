//! Tells which known key a misspelt one stands for.

/// [`Spelling::nearest`] for words that are not prepared beforehand.
pub fn nearest<'a, T: Copy>(typed: &str, words: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
    let words: Vec<_> = words.into_iter().map(|(word, meaning)| (Spelling::of(word), meaning)).collect();
    Spelling::of(typed).nearest(&words)
}

/// A key, to be compared with others in any case and with any separators.
///
/// Every key of every header is compared with the known ones. Its length and its set of letters
/// rule out nearly all of them at once.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    text: &'a str,
    /// The length without separators.
    length: usize,
    /// One bit for each letter that occurs. Other bytes share those bits.
    letter_set: u32,
}

impl<'a> Spelling<'a> {
    pub const fn of(text: &'a str) -> Self {
        let (mut length, mut letter_set, mut rest) = (0, 0, text.as_bytes());
        while let [byte, tail @ ..] = rest {
            if !is_separator(*byte) {
                length += 1;
                // A letter's two cases are equal in their low five bits.
                letter_set |= 1 << (*byte % 32);
            }
            rest = tail;
        }
        Self { text, length, letter_set }
    }

    /// The value that stands beside the nearest of `words`, if this is within a typo of that word.
    pub fn nearest<T: Copy>(self, words: &[(Spelling, T)]) -> Option<T> {
        let mut nearest = None;
        let has_near_length =
            |(word, _): &&(Spelling, T)| self.length.abs_diff(word.length) <= word.max_edits();
        for (word, meaning) in words.iter().filter(has_near_length) {
            if let Some(edits) = self.edits_to(word)
                && nearest.is_none_or(|(fewest, _)| edits < fewest)
            {
                nearest = Some((edits, *meaning));
            }
        }
        nearest.map(|(_, meaning)| meaning)
    }

    /// How many edits of this word still count as a typo: one, and one more for each eight letters.
    fn max_edits(&self) -> usize {
        1 + self.length / 8
    }

    /// The number of edits that turn this into `word`, unless they are more than a typo.
    fn edits_to(&self, word: &Spelling) -> Option<usize> {
        let allowed = word.max_edits();
        // An edit adds at most one letter to the set, and takes at most one away.
        let lacks_many =
            |a: &Spelling, b: &Spelling| (a.letter_set & !b.letter_set).count_ones() as usize > allowed;
        if lacks_many(self, word) || lacks_many(word, self) {
            return None;
        }
        let [typed, word] = [self, word].map(|key| key.letters().map(char::from).collect::<String>());
        Some(strsim::osa_distance(&typed, &word)).filter(|&edits| edits <= allowed)
    }

    fn letters(&self) -> impl Iterator<Item = u8> {
        self.text.bytes().filter(|&byte| !is_separator(byte)).map(|byte| byte.to_ascii_lowercase())
    }
}

impl PartialEq for Spelling<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.letter_set == other.letter_set && self.letters().eq(other.letters())
    }
}

const fn is_separator(byte: u8) -> bool {
    matches!(byte, b'-' | b'_' | b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_words_allow_more_edits_and_the_nearest_wins() {
        let words = ["name", "enabled", "disabled", "defaultDisabled"];
        for (typed, expected) in [
            ("nmae", Some("name")),
            ("note", None),
            ("Enable", Some("enabled")),
            ("disbale", Some("disabled")),
            ("default_disabled", Some("defaultDisabled")),
            ("", None),
        ] {
            assert_eq!(nearest(typed, words.map(|word| (word, word))), expected, "{typed}");
        }
    }
}

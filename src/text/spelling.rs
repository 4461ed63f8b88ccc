//! Tells which known key a misspelt one stands for.

/// The word nearest to `typed`, if it is within a typo of it. Case and separators do not count.
///
/// A typo is one edit, and one more for each eight letters of the word. It leaves the first or the
/// last letter alone.
pub fn nearest<'a, T>(typed: &str, words: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
    let typed: Vec<u8> = letters(typed).collect();
    let distance = |word: &str| {
        let shares_an_end = letters(word).next() == typed.first().copied()
            || letters(word).next_back() == typed.last().copied();
        if !shares_an_end {
            return None;
        }
        let length = letters(word).count();
        let allowed = 1 + length / 8;
        if length.abs_diff(typed.len()) > allowed {
            return None;
        }
        let word: Vec<u8> = letters(word).collect();
        Some(strsim::generic_damerau_levenshtein(&typed, &word)).filter(|&edits| edits <= allowed)
    };
    let near = words.into_iter().filter_map(|(word, meaning)| Some((distance(word)?, meaning)));
    near.min_by_key(|(edits, _)| *edits).map(|(_, meaning)| meaning)
}

/// Whether `typed` is `word`, in any case and with any separators.
pub fn spells(typed: &str, word: &str) -> bool {
    letters(typed).eq(letters(word))
}

fn letters(key: &str) -> impl DoubleEndedIterator<Item = u8> {
    key.bytes().filter(|byte| !matches!(byte, b'-' | b'_' | b' ')).map(|byte| byte.to_ascii_lowercase())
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

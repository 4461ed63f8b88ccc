//! Splits arguments into words with shell-style quoting.
//!
//! People type prose and Windows paths here, so unlike a shell this never fails: an apostrophe, an
//! unclosed quote, `#` and a backslash before a letter all stay as typed.

pub fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (word, after) = read_word(rest);
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// The first word of `text`, and what follows it.
fn read_word(text: &str) -> (String, &str) {
    let mut word = String::new();
    let mut chars = text.chars();
    let mut follows_letter = false;
    while let Some(c) = chars.next().filter(|c| !c.is_whitespace()) {
        let rest = chars.as_str();
        let quoted = match c {
            '"' => double_quoted(rest),
            '\'' if !follows_letter => rest.split_once('\'').map(|(inner, after)| (inner.to_owned(), after)),
            _ => None,
        };
        if let Some((inner, after)) = quoted {
            word.push_str(&inner);
            chars = after.chars();
        } else if c == '\\' && rest.starts_with([' ', '"', '\'', '\\']) {
            word.extend(chars.next());
        } else {
            word.push(c);
        }
        follows_letter = c.is_alphanumeric();
    }
    (word, chars.as_str())
}

/// The text before the closing quote, and what follows that.
fn double_quoted(text: &str) -> Option<(String, &str)> {
    let mut inner = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '"' => return Some((inner, chars.as_str())),
            '\\' if chars.as_str().starts_with(['"', '\\']) => inner.extend(chars.next()),
            c => inner.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_prose_survives() {
        let cases: &[(&str, &[&str])] = &[
            (" a\tb\r\nc ", &["a", "b", "c"]),
            (r#""a b" 'c "d"' "" --m='e f'"#, &["a b", "c \"d\"", "", "--m=e f"]),
            (r#"a\ b "c \" d" 'it'\''s'"#, &["a b", "c \" d", "it's"]),
            ("don't stop, it's \"a b\"", &["don't", "stop,", "it's", "a b"]),
            ("\"a 'b c", &["\"a", "'b", "c"]),
            (r"#12 C:\dir\a.txt", &["#12", r"C:\dir\a.txt"]),
        ];
        for (text, expected) in cases {
            assert_eq!(split(text), *expected, "{text:?}");
        }
    }
}

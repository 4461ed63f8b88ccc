//! What a skill may be called, and how names compare.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub const MAX_NAME_CHARS: usize = 256;
/// [`is_valid`] in words.
pub const RULE: &str =
    "1 to 256 letters, digits, `_`, `.` and `-` that begin and end with a letter, digit or `_`";

/// Whether `c` may begin or end a name. A combining mark may follow it.
pub fn is_edge_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `c` may stand inside a name.
pub fn is_name_char(c: char) -> bool {
    is_edge_char(c) || c == '.' || c == '-' || (!c.is_ascii() && is_combining_mark(c))
}

/// Whether `name` can follow the slash or colon of a reference.
pub fn is_valid(name: &str) -> bool {
    name.starts_with(is_edge_char)
        && !name.ends_with(['.', '-'])
        && name.chars().all(is_name_char)
        && name.chars().count() <= MAX_NAME_CHARS
}

/// The form in which names, namespaces and settings entries are compared: lower case, and
/// with accents composed (NFC), since macOS may spell a folder's name with separate marks. Full-width
/// letters and digits, which an input method may type, count as the ordinary ones.
pub fn key(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(name.to_lowercase().nfc().map(narrow).collect())
    }
}

fn narrow(c: char) -> char {
    match c {
        '０'..='９' | 'ａ'..='ｚ' => c.nfkc().next().unwrap_or(c),
        _ => c,
    }
}

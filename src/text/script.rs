//! Character classes for writing that puts no spaces between words.

/// Han characters, kana and their repetition marks.
pub fn is_chinese_or_japanese(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30FF}'
        | '\u{31F0}'..='\u{31FF}'
        | '\u{3400}'..='\u{9FFF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9F}'
        | '\u{20000}'..='\u{3FFFF}'
    ) && c.is_alphanumeric()
}

/// Whether `c` is of a script in which a reference may touch the words around it. Korean has spaces,
/// but joins its particles to the word before.
pub fn is_cjk(c: char) -> bool {
    is_chinese_or_japanese(c) || matches!(c, '\u{1100}'..='\u{11FF}' | '\u{3131}'..='\u{318E}' | '가'..='힣')
}

pub fn is_full_width_punctuation(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{303F}' | '\u{30FB}' | '\u{FE10}'..='\u{FE19}' | '\u{FF01}'..='\u{FF65}')
        && !c.is_alphanumeric()
}

//! Converts between byte offsets and the UTF-16 units that the wire counts.

pub fn len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The byte offset that lies `units` into `text`; `None` past the end or inside a surrogate pair.
pub fn to_byte(text: &str, units: usize) -> Option<usize> {
    if text.as_bytes().get(..units)?.is_ascii() {
        return Some(units);
    }
    let mut chars = text.chars();
    let mut left = units;
    while left > 0 {
        left = left.checked_sub(chars.next()?.len_utf16())?;
    }
    Some(text.len() - chars.as_str().len())
}

/// Converts many offsets of one text, in linear total time if they ascend.
#[derive(Debug)]
pub struct Counter<'a> {
    text: &'a str,
    byte: usize,
    units: usize,
}

impl<'a> Counter<'a> {
    pub fn new(text: &'a str) -> Self {
        Counter { text, byte: 0, units: 0 }
    }

    /// The units before `byte`, which must be a character boundary.
    pub fn at(&mut self, byte: usize) -> usize {
        if byte >= self.byte {
            self.units += len(&self.text[self.byte..byte]);
        } else {
            self.units -= len(&self.text[byte..self.byte]);
        }
        self.byte = byte;
        self.units
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};

    #[test]
    fn offsets_inside_a_pair_or_past_the_end_have_no_byte() {
        let bytes: Vec<_> = (0..6).map(|units| to_byte("a😀好", units)).collect();
        assert_eq!(bytes, [Some(0), Some(1), None, Some(5), Some(8), None]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn offsets_round_trip_in_either_direction(text in text_of(&["a", "é", "好", "😀"])) {
            let mut counter = Counter::new(&text);
            let boundaries = (0..=text.len()).filter(|&byte| text.is_char_boundary(byte));
            for byte in boundaries.clone().chain(boundaries.rev()) {
                let units = text[..byte].encode_utf16().count();
                prop_assert_eq!(counter.at(byte), units);
                prop_assert_eq!(to_byte(&text, units), Some(byte));
            }
        }
    }
}

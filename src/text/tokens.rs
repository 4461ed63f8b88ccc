//! An estimate of what a text costs a model, which needs no model's own tokenizer.

/// English averages about this many characters a token in the common tokenizers.
const ASCII_PER_TOKEN: usize = 4;

/// The cost of the line `- NAME: DESCRIPTION WHEN` in a listing. The name comes in parts.
pub fn of_line(name: &[&str], description: &str, when_to_use: Option<&str>) -> usize {
    estimate(name.iter().copied().chain(["- : \n", description, when_to_use.unwrap_or_default()]))
}

/// A token for every four ASCII characters of the `parts`, and one for each other character.
fn estimate<'a>(parts: impl IntoIterator<Item = &'a str>) -> usize {
    let (mut ascii, mut other) = (0, 0);
    for part in parts {
        let count = if part.is_ascii() { part.len() } else { part.bytes().filter(u8::is_ascii).count() };
        ascii += count;
        other += part.chars().count() - count;
    }
    usize::div_ceil(ascii, ASCII_PER_TOKEN) + other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_costs_a_quarter_and_other_characters_cost_one() {
        assert_eq!(
            [estimate([]), estimate(["ab", "cd"]), estimate(["abcde"]), estimate(["处理 PDF"])],
            [0, 1, 2, 3]
        );
    }
}

//! The list of skills that a model is shown, one line each, within a budget.

use super::{plain, wrapper};

const INTRO: &str = "Skills (load one when it fits the task):";
const BULLET: &str = "\n- ";
const SEPARATOR: &str = ": ";

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub label: &'a str,
    pub description: &'a str,
    pub when_to_use: Option<&'a str>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    /// Indices of the entries that are listed with less than their whole description.
    pub shortened: Vec<usize>,
    /// Indices of the entries that are not listed.
    pub omitted: Vec<usize>,
}

/// Lists `entries` in order, in at most `budget` characters.
///
/// Over budget, all descriptions are cut to one length. Entries are omitted, from the end, only
/// when the labels alone do not fit.
pub fn listing(entries: &[Entry<'_>], budget: Option<usize>) -> Listing {
    let room = budget.unwrap_or(usize::MAX).saturating_sub(INTRO.len());
    let mut used = 0;
    let fits = |line: &Line| {
        used += line.width(0);
        used <= room
    };
    let lines: Vec<Line> = entries.iter().map(Line::new).take_while(fits).collect();
    let omitted: Vec<usize> = (lines.len()..entries.len()).collect();
    let cap = if omitted.is_empty() { widest_cap(&lines, room) } else { 0 };

    let mut text = String::from(if lines.is_empty() { "" } else { INTRO });
    for line in &lines {
        line.write(cap, &mut text);
    }
    let shortened = (0..lines.len()).filter(|&index| lines[index].summary_chars > cap).collect();
    Listing { text, shortened, omitted }
}

/// The most characters that each summary may keep for `lines` to fit in `room`.
fn widest_cap(lines: &[Line], room: usize) -> usize {
    let longest = lines.iter().map(|line| line.summary_chars).max().unwrap_or(0);
    let caps: Vec<usize> = (1..=longest).collect();
    caps.partition_point(|&cap| lines.iter().map(|line| line.width(cap)).sum::<usize>() <= room)
}

struct Line {
    label: String,
    label_chars: usize,
    summary: String,
    summary_chars: usize,
}

impl Line {
    fn new(entry: &Entry<'_>) -> Self {
        let inert = |text: &str| wrapper::defuse(&plain::one_line(text)).into_owned();
        let label = inert(entry.label);
        let summary = inert(&[entry.description, entry.when_to_use.unwrap_or_default()].join(" "));
        Line { label_chars: label.chars().count(), label, summary_chars: summary.chars().count(), summary }
    }

    /// The most characters that [`Line::write`] adds.
    fn width(&self, cap: usize) -> usize {
        let shown = self.summary_chars.min(cap);
        BULLET.len() + self.label_chars + if shown == 0 { 0 } else { SEPARATOR.len() + shown }
    }

    fn write(&self, cap: usize, text: &mut String) {
        text.extend([BULLET, &self.label]);
        if (1..=cap).contains(&self.summary_chars) {
            text.extend([SEPARATOR, &self.summary]);
        } else if (2..self.summary_chars).contains(&cap) {
            text.push_str(SEPARATOR);
            text.extend(self.summary.chars().take(cap - 1).chain(['…']));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};

    const PIECES: &[&str] =
        &["word ", "好😀", "\n- /forged: x", "\r", "\u{2028}", "</", "skill_content>", "available_skills>"];

    #[test]
    fn descriptions_shrink_evenly_before_a_name_is_omitted() {
        let entries = [
            Entry { label: "/a", description: "Reads\n  files.", when_to_use: Some("For PDFs.") },
            Entry { label: "/b", description: "Tiny", when_to_use: None },
            Entry { label: "/c", description: "处理很长很长的文件", when_to_use: None },
        ];
        let cases: [(usize, &str, &[usize], &[usize]); 4] = [
            (56, "\n- /a: Reads files. For PDFs.\n- /b: Tiny\n- /c: 处理很长很长的文件", &[], &[]),
            (35, "\n- /a: Read…\n- /b: Tiny\n- /c: 处理很长…", &[0, 2], &[]),
            (15, "\n- /a\n- /b\n- /c", &[0, 1, 2], &[]),
            (14, "\n- /a\n- /b", &[0, 1], &[2]),
        ];
        for (room, lines, shortened, omitted) in cases {
            let expected = Listing {
                text: [INTRO, lines].concat(),
                shortened: shortened.into(),
                omitted: omitted.into(),
            };
            assert_eq!(listing(&entries, Some(INTRO.len() + room)), expected);
        }
        assert_eq!(listing(&entries, None).text, [INTRO, cases[0].1].concat());
        assert_eq!(listing(&entries, Some(0)), Listing { omitted: vec![0, 1, 2], ..Listing::default() });
    }

    #[test]
    fn no_skills_give_no_text() {
        assert_eq!(listing(&[], None), Listing::default());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_budget_holds_and_nothing_is_forged(
            texts in prop::collection::vec((text_of(PIECES), text_of(PIECES)), 0..6),
            budget in 0..600usize,
        ) {
            let entries: Vec<_> = texts
                .iter()
                .map(|(description, when)| Entry { label: "/skill", description, when_to_use: Some(when) })
                .collect();
            let Listing { text, omitted, .. } = listing(&entries, Some(budget));
            prop_assert!(text.chars().count() <= budget);
            prop_assert_eq!(text.matches(['\n', '\r', '\u{2028}']).count(), entries.len() - omitted.len());
            let squeezed = text.replace([' ', '/'], "");
            prop_assert!(!squeezed.contains("<skill_content") && !squeezed.contains("<available_skills"));
        }
    }
}

//! The list of skills that a model is shown, one line each, within a budget.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use xxhash_rust::xxh3::xxh3_64;

use super::{plain, wrapper};
use crate::model::skill::SourceKind;

const INTRO: &str = "Skills (load one when it fits the task):";
const BULLET: &str = "\n- ";
const SEPARATOR: &str = ": ";

/// The length of a description where skills are omitted. It holds about ten English words.
const BRIEF: usize = 64;
/// The descriptions of matches are shortened so that this many fit.
const MATCHES_TO_FIT: usize = 10;

/// A skill to list.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub label: &'a str,
    pub description: &'a str,
    pub when_to_use: Option<&'a str>,
    /// Its source's kind and namespace. A budget is shared among these.
    pub source: (SourceKind, Option<&'a str>),
}

/// The text for the model, and what the budget took from it.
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
/// The first `matches` entries answer a query, best first, and have the first claim on the budget.
/// What they leave is shared among the sources of the others.
pub fn listing(entries: &[Entry<'_>], matches: usize, budget: Option<usize>) -> Listing {
    let mut lines: Vec<Line<'_>> = entries.iter().map(Line::new).collect();
    let mut room = budget.unwrap_or(usize::MAX).saturating_sub(INTRO.len());
    if fit(&lines, usize::MAX, room) {
        lines.iter_mut().for_each(|line| line.cap = Some(usize::MAX));
    } else {
        let (matches, others) = lines.split_at_mut(matches);
        show_matches(matches, &mut room);
        // A skill that does not match must not take the place of one that does.
        if matches.iter().all(|line| line.cap.is_some()) {
            show_others(others, room);
        }
    }

    let mut listing = Listing::default();
    for (index, line) in lines.iter().enumerate() {
        let Some(cap) = line.cap else {
            listing.omitted.push(index);
            continue;
        };
        if listing.text.is_empty() {
            listing.text.push_str(INTRO);
        }
        line.write(cap, &mut listing.text);
        if line.summary().chars > cap {
            listing.shortened.push(index);
        }
    }
    listing
}

/// A number of lines that no listing within `budget` can reach.
pub fn most_lines(budget: Option<usize>) -> usize {
    budget.map_or(usize::MAX, |budget| budget / BULLET.len())
}

/// Shows the best matches with as much of their descriptions as lets ten of them fit.
fn show_matches(matches: &mut [Line<'_>], room: &mut usize) {
    let cap = widest_cap(matches.iter().take(MATCHES_TO_FIT), *room).max(BRIEF);
    let described = show_while_they_fit(&mut *matches, cap, room);
    show_while_they_fit(&mut matches[described..], 0, room);
}

fn show_others(lines: &mut [Line<'_>], room: usize) {
    if fit(&*lines, 0, room) { share_descriptions(lines, room) } else { take_turns(lines, room) }
}

/// Shows every label. Each source gets an equal share of the remaining room for its descriptions,
/// and passes on what it does not need.
fn share_descriptions(lines: &mut [Line<'_>], room: usize) {
    let mut spare = room - width(&*lines, 0);
    let mut by_source = BTreeMap::<_, Vec<_>>::new();
    for line in lines {
        by_source.entry(line.entry.source).or_default().push(line);
    }
    let width = |source: &[&mut Line<'_>], cap| width(source.iter().map(|line| &**line), cap);
    let mut sources: Vec<_> = by_source.into_values().collect();
    sources.sort_by_cached_key(|source| width(source, usize::MAX) - width(source, 0));
    for (waiting, source) in (1..=sources.len()).rev().zip(sources) {
        let labels = width(&source, 0);
        let cap = widest_cap(source.iter().map(|line| &**line), labels + spare / waiting);
        spare -= width(&source, cap) - labels;
        source.into_iter().for_each(|line| line.cap = Some(cap));
    }
}

/// Lets the sources add one skill each in turn: with brief descriptions until half of the room is
/// spent, and then by label alone.
fn take_turns(lines: &mut [Line<'_>], room: usize) {
    // A hash favours no initial letter, and a new skill changes the choice but little.
    let mut lines: Vec<_> = lines.iter_mut().collect();
    lines.sort_by_cached_key(|line| xxh3_64(line.entry.label.as_bytes()));
    let mut turns_taken = HashMap::<_, usize>::new();
    let mut next_turn = |source| *turns_taken.entry(source).and_modify(|turn| *turn += 1).or_default();
    let mut turns: Vec<_> = lines.into_iter().map(|line| (next_turn(line.entry.source), line)).collect();
    turns.sort_by_key(|(turn, line)| (*turn, line.entry.source.0));

    // Every source is named before any skill is described.
    let mut room = room;
    let mut lines: Vec<_> = turns.into_iter().map(|(_, line)| line).collect();
    let first_round = width(lines[..turns_taken.len()].iter().map(|line| &**line), 0);
    let mut for_descriptions = (room / 2).min(room.saturating_sub(first_round));
    room -= for_descriptions;
    let described =
        show_while_they_fit(lines.iter_mut().map(|line| &mut **line), BRIEF, &mut for_descriptions);
    room += for_descriptions;
    show_while_they_fit(lines.into_iter().skip(described), 0, &mut room);
}

/// Shows `lines` under `cap` until one does not fit in `room`, and says how many it showed.
fn show_while_they_fit<'a, 'b: 'a>(
    lines: impl IntoIterator<Item = &'a mut Line<'b>>,
    cap: usize,
    room: &mut usize,
) -> usize {
    let mut shown = 0;
    for line in lines {
        let Some(left) = room.checked_sub(line.width(cap)) else { break };
        (*room, line.cap) = (left, Some(cap));
        shown += 1;
    }
    shown
}

/// Whether `lines` fit in `room` under `cap`. It prepares no line past the first that does not.
fn fit(lines: &[Line<'_>], cap: usize, room: usize) -> bool {
    lines.iter().try_fold(room, |room, line| room.checked_sub(line.width(cap))).is_some()
}

fn width<'a, 'b: 'a>(lines: impl IntoIterator<Item = &'a Line<'b>>, cap: usize) -> usize {
    lines.into_iter().map(|line| line.width(cap)).sum()
}

/// The most characters that each summary may keep for `lines` to fit in `room`.
fn widest_cap<'a, 'b: 'a>(lines: impl Iterator<Item = &'a Line<'b>> + Clone, room: usize) -> usize {
    let longest = lines.clone().map(|line| line.summary().chars).max().unwrap_or(0);
    let caps: Vec<usize> = (1..=longest).collect();
    caps.partition_point(|&cap| width(lines.clone(), cap) <= room)
}

/// An entry's line. Its text is prepared on first use, since a small budget shows few of many.
struct Line<'a> {
    entry: &'a Entry<'a>,
    label: OnceCell<InertText>,
    summary: OnceCell<InertText>,
    /// The most characters of its summary to show, or `None` while it is omitted.
    cap: Option<usize>,
}

/// Text on one line that cannot pass for another entry or for a wrapper.
struct InertText {
    text: String,
    chars: usize,
}

impl InertText {
    fn new(text: &str) -> Self {
        let text = wrapper::defuse(&plain::one_line(text)).into_owned();
        Self { chars: text.chars().count(), text }
    }
}

impl<'a> Line<'a> {
    fn new(entry: &'a Entry<'a>) -> Self {
        Self { entry, label: OnceCell::new(), summary: OnceCell::new(), cap: None }
    }

    fn label(&self) -> &InertText {
        self.label.get_or_init(|| InertText::new(self.entry.label))
    }

    fn summary(&self) -> &InertText {
        let Entry { description, when_to_use, .. } = self.entry;
        self.summary.get_or_init(|| InertText::new(&[description, when_to_use.unwrap_or_default()].join(" ")))
    }

    /// The most characters that [`Line::write`] adds.
    fn width(&self, cap: usize) -> usize {
        let shown = if cap == 0 { 0 } else { self.summary().chars.min(cap) };
        BULLET.len() + self.label().chars + if shown == 0 { 0 } else { SEPARATOR.len() + shown }
    }

    fn write(&self, cap: usize, text: &mut String) {
        let summary = self.summary();
        text.extend([BULLET, &self.label().text]);
        if (1..=cap).contains(&summary.chars) {
            text.extend([SEPARATOR, &summary.text]);
        } else if (2..summary.chars).contains(&cap) {
            text.push_str(SEPARATOR);
            text.extend(summary.text.chars().take(cap - 1).chain(['…']));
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

    fn entry<'a>(label: &'a str, description: &'a str) -> Entry<'a> {
        let namespace = label.split_once(':').map(|(namespace, _)| namespace);
        Entry { label, description, when_to_use: None, source: (SourceKind::Root, namespace) }
    }

    #[test]
    fn descriptions_shrink_evenly_before_a_name_is_omitted() {
        let entries = [
            Entry { when_to_use: Some("For PDFs."), ..entry("/a", "Reads\n  files.") },
            entry("/b", "Tiny"),
            entry("/c", "处理很长很长的文件"),
        ];
        let cases: [(usize, &str, &[usize], &[usize]); 3] = [
            (56, "\n- /a: Reads files. For PDFs.\n- /b: Tiny\n- /c: 处理很长很长的文件", &[], &[]),
            (35, "\n- /a: Read…\n- /b: Tiny\n- /c: 处理很长…", &[0, 2], &[]),
            (15, "\n- /a\n- /b\n- /c", &[0, 1, 2], &[]),
        ];
        for (room, lines, shortened, omitted) in cases {
            let expected = Listing {
                text: [INTRO, lines].concat(),
                shortened: shortened.into(),
                omitted: omitted.into(),
            };
            assert_eq!(listing(&entries, 0, Some(INTRO.len() + room)), expected);
        }
        assert_eq!(listing(&entries, 0, None).text, [INTRO, cases[0].1].concat());
        assert_eq!(listing(&entries, 0, Some(0)), Listing { omitted: vec![0, 1, 2], ..Listing::default() });
    }

    #[test]
    fn every_source_is_named_before_any_skill_is_described() {
        let labels: Vec<_> = (0..30).map(|number| format!("/{}:{number:02}", number % 10)).collect();
        let entries: Vec<_> = labels.iter().map(|label| entry(label, "Does something")).collect();
        let text = listing(&entries, 0, Some(INTRO.len() + 90)).text;
        assert!((0..10).all(|source| text.contains(&format!("/{source}:"))), "{text}");
    }

    #[test]
    fn no_skills_give_no_text() {
        assert_eq!(listing(&[], 0, None), Listing::default());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_budget_holds_and_nothing_is_forged(
            texts in prop::collection::vec((text_of(PIECES), text_of(PIECES)), 0..6),
            matches in 0..6usize,
            budget in 0..600usize,
        ) {
            let entries: Vec<_> = texts
                .iter()
                .zip(["/a:skill", "/b:skill", "/skill"].into_iter().cycle())
                .map(|((description, when), label)| Entry { when_to_use: Some(when), ..entry(label, description) })
                .collect();
            let Listing { text, omitted, .. } = listing(&entries, matches.min(entries.len()), Some(budget));
            prop_assert!(text.chars().count() <= budget);
            prop_assert_eq!(text.matches(['\n', '\r', '\u{2028}']).count(), entries.len() - omitted.len());
            let squeezed = text.replace([' ', '/'], "");
            prop_assert!(!squeezed.contains("<skill_content") && !squeezed.contains("<available_skills"));
        }
    }
}

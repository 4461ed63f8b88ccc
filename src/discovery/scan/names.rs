//! The names of a scan's files, packed together so that a search through them visits no file.

use std::ops::Range;
use std::sync::Arc;

use crate::discovery::skill_file::SkillFile;
use crate::text::fuzzy::Letters;

/// One entry for each file of a scan, in the scan's order.
#[derive(Debug, Default)]
pub(super) struct Names {
    text: String,
    entries: Vec<Entry>,
}

/// The places of one file's key and name in the text.
#[derive(Debug)]
struct Entry {
    key: Range<u32>,
    name: Range<u32>,
    /// The letters of the key and of the folder's name, so that a fuzzy search can pass over most files.
    letters: Letters,
}

/// The name as its header spells it. A broken file has only its key.
pub(super) fn name_of(file: &SkillFile) -> &str {
    file.header.as_ref().map_or(&file.key, |header| &header.name)
}

impl Names {
    pub fn of(files: &[Arc<SkillFile>]) -> Self {
        let mut text = String::new();
        let mut add = |word: &str| {
            text.push_str(word);
            (text.len() - word.len()) as u32..text.len() as u32
        };
        let entry = |file: &Arc<SkillFile>| {
            let key = add(&file.key);
            let name = if name_of(file) == file.key { key.clone() } else { add(name_of(file)) };
            let folder_key = file.other_folder_key.as_deref().unwrap_or_default();
            Entry { key, name, letters: Letters::of(&file.key) | Letters::of(folder_key) }
        };
        Self { entries: files.iter().map(entry).collect(), text }
    }

    /// How many of the keys sort before `key`.
    pub fn count_before(&self, key: &str) -> usize {
        self.entries.partition_point(|entry| self.at(&entry.key) < key)
    }

    /// The position and the name of each file that may hold all of `letters` but for `tolerance` of them.
    pub fn with(&self, letters: Letters, tolerance: usize) -> impl Iterator<Item = (usize, &str)> {
        let entries = self.entries.iter().enumerate();
        entries
            .filter(move |(_, entry)| letters.without(entry.letters).count() <= tolerance)
            .map(|(position, entry)| (position, self.at(&entry.name)))
    }

    fn at(&self, place: &Range<u32>) -> &str {
        &self.text[place.start as usize..place.end as usize]
    }
}

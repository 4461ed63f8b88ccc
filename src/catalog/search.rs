//! Ranked search, over an index that is built on first use.

use super::{Catalog, SkillView};
use crate::text::search::{Document, Index};

impl Catalog {
    /// The skills that match, on or off, with the best first.
    pub fn search(&self, query: &str) -> Vec<SkillView<'_>> {
        let skills: Vec<_> = self.skills().collect();
        let index = self.search_index.get_or_init(|| {
            let documents = skills.iter().map(|skill| Document {
                namespace: skill.namespace.label.as_deref(),
                name: &skill.header.name,
                description: &skill.header.description,
                when_to_use: skill.header.when_to_use.as_deref(),
            });
            Index::new(&documents.collect::<Vec<_>>())
        });
        index.search(query).into_iter().map(|position| skills[position]).collect()
    }
}

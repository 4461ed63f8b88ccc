//! Ranked search, over an index that is built on first use.

use std::sync::Arc;

use super::{Catalog, Row};
use crate::text::search::{Document, Index};

impl Catalog {
    /// Best first, on or off: the index covers every row so that it outlives a switch.
    pub fn search(&self, query: &str) -> Vec<&Row> {
        let index =
            self.search_index.get_or_init(|| Arc::new(Index::new(&self.documents().collect::<Vec<_>>())));
        let rows: Vec<_> = self.rows().collect();
        index.search(query).into_iter().map(|position| rows[position]).collect()
    }

    /// Takes over the index of `earlier` if it has one, and the same text stands in the same order.
    pub fn inherit_search_index(&self, earlier: &Self) {
        let Some(index) = earlier.search_index.get() else { return };
        if self.documents().eq(earlier.documents()) {
            self.search_index.get_or_init(|| index.clone());
        }
    }

    fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        self.namespaces.iter().flat_map(|namespace| {
            namespace.rows.iter().map(|row| Document {
                namespace: namespace.label(),
                name: &row.skill.name,
                description: &row.skill.description,
                when_to_use: row.when_to_use(),
            })
        })
    }
}

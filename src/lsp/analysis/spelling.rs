//! Rations the search for near names, each of which reads a whole namespace.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Weak};

use crate::catalog::Catalog;
use crate::model::skill;

/// Other misspellings get their suggestions when they are asked about alone.
const MAX_PER_CHECK: usize = 8;

/// Kept from one check of a document to the next, so that typing elsewhere repeats no search.
#[derive(Default)]
pub struct Speller {
    catalog: Weak<Catalog>,
    earlier: HashMap<String, Vec<String>>,
    current: HashMap<String, Vec<String>>,
}

impl Speller {
    pub(super) fn begin_check(&mut self, catalog: &Arc<Catalog>) {
        self.earlier = mem::take(&mut self.current);
        if !self.catalog.ptr_eq(&Arc::downgrade(catalog)) {
            *self = Self { catalog: Arc::downgrade(catalog), ..Self::default() };
        }
    }

    /// Nearest first. Empty once this check has had its share.
    pub(super) fn suggestions(&mut self, label: &str, name: &str) -> Vec<String> {
        let Some(catalog) = self.catalog.upgrade().filter(|_| self.current.len() < MAX_PER_CHECK) else {
            return Vec::new();
        };
        let search = |typed: &String| {
            self.earlier
                .remove(typed)
                .unwrap_or_else(|| catalog.suggestions(Some(label), name, skill::Caller::User))
        };
        self.current.entry(skill::reference(Some(label), name)).or_insert_with_key(search).clone()
    }
}

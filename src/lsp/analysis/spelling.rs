//! Limits and remembers the searches for near names, since each of them reads a whole namespace.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Weak};

use crate::advice;
use crate::catalog::Catalog;
use crate::model::skill;

/// One check searches for this many names. The others get suggestions when a quick fix is asked for.
const MAX_PER_CHECK: usize = 8;

/// A document's suggestions, kept from one check to the next so that typing elsewhere repeats no search.
#[derive(Default)]
pub struct SuggestionCache {
    catalog: Weak<Catalog>,
    earlier: HashMap<String, Vec<String>>,
    current: HashMap<String, Vec<String>>,
}

impl SuggestionCache {
    pub(super) fn begin_check(&mut self, catalog: &Arc<Catalog>) {
        self.earlier = mem::take(&mut self.current);
        if !self.catalog.ptr_eq(&Arc::downgrade(catalog)) {
            *self = Self { catalog: Arc::downgrade(catalog), ..Self::default() };
        }
    }

    /// The nearest name comes first. The list is empty once this check has reached its limit.
    pub(super) fn near_names(&mut self, label: &str, name: &str) -> Vec<String> {
        let Some(catalog) = self.catalog.upgrade().filter(|_| self.current.len() < MAX_PER_CHECK) else {
            return Vec::new();
        };
        let search = |typed: &String| {
            self.earlier
                .remove(typed)
                .unwrap_or_else(|| advice::suggestions(&catalog, Some(label), name, skill::Caller::User))
        };
        self.current.entry(skill::reference(Some(label), name)).or_insert_with_key(search).clone()
    }
}

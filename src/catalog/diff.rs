//! What changed between two catalogs of one session.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Catalog, Row};
use crate::model::skill::Skill;
use crate::protocol::Cause;

/// Of the default list.
#[derive(Debug, Default)]
pub struct Difference {
    pub added: Vec<Arc<Skill>>,
    pub updated: Vec<Arc<Skill>>,
    pub removed: Vec<String>,
}

impl Catalog {
    /// Empty when nothing that the session reads differs.
    pub fn causes_since(&self, earlier: &Self) -> Vec<Cause> {
        let (before, now) = (&earlier.inputs, &self.inputs);
        let scans: HashMap<_, _> = earlier
            .namespaces
            .iter()
            .flat_map(|it| &it.plan.parts)
            .map(|part| (&part.source, &part.scan))
            .collect();
        let mut parts = self.namespaces.iter().flat_map(|namespace| &namespace.plan.parts);
        let files = parts.any(|part| scans.get(&part.source).is_some_and(|scan| **scan != part.scan));

        let trust = before.options.trusted != now.options.trusted;
        // Trust adds or drops the last layer, the workspace's, and is a cause of its own.
        let settings = before.settings.layers.iter().zip(&now.settings.layers).any(|(a, b)| a != b);
        let state = before.state_problem != now.state_problem;
        // Settings choose what is scanned, which is not a change of the roots or the session.
        let roots = if settings || trust {
            before.roots.iter().map(|it| &it.root).ne(now.roots.iter().map(|it| &it.root))
        } else {
            before.roots != now.roots
        };
        let gates = |catalog: &Self| -> Vec<_> { catalog.rows().map(|row| row.skill.path_gated).collect() };
        let woke = before.options.touched_paths != now.options.touched_paths && gates(earlier) != gates(self);
        let session = trust
            || before.projects.iter().map(|it| &it.folder).ne(now.projects.iter().map(|it| &it.folder))
            || woke;
        let replaced =
            !(roots || settings || session) && (before.projects != now.projects || before.user != now.user);

        let causes = [
            (Cause::Roots, roots || state),
            (Cause::Settings, settings),
            (Cause::Extensions, before.extensions != now.extensions || state),
            (Cause::Files, files || replaced),
            (Cause::Session, session),
        ];
        causes.into_iter().filter_map(|(cause, applies)| applies.then_some(cause)).collect()
    }

    pub fn difference_since(&self, earlier: &Self) -> Difference {
        let mut before: HashMap<_, _> =
            earlier.namespaces.iter().map(|it| (&it.plan.id_prefix, it)).collect();
        let mut difference = Difference::default();
        for namespace in &self.namespaces {
            match before.remove(&namespace.plan.id_prefix) {
                Some(same) if Arc::ptr_eq(same, namespace) => {}
                other => difference.compare(other.map_or(&[], |it| &it.rows), &namespace.rows),
            }
        }
        for gone in before.into_values() {
            difference.compare(&gone.rows, &[]);
        }
        difference.settle()
    }
}

impl Difference {
    fn compare(&mut self, before: &[Row], now: &[Row]) {
        let mut before = before.iter().filter(|row| row.skill.is_listed()).peekable();
        let mut now = now.iter().filter(|row| row.skill.is_listed()).peekable();
        loop {
            let order = match (before.peek(), now.peek()) {
                (None, None) => return,
                (Some(old), Some(new)) if Arc::ptr_eq(&old.found, &new.found) => Ordering::Equal,
                (Some(old), Some(new)) => old.found.key.cmp(&new.found.key),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let old = before.next_if(|_| order.is_le());
            let new = now.next_if(|_| order.is_ge());
            if old.zip(new).is_some_and(|(old, new)| old.skill == new.skill && old.found == new.found) {
                continue;
            }
            self.removed.extend(old.map(|row| row.skill.id.clone()));
            self.added.extend(new.map(|row| row.skill.clone()));
        }
    }

    /// An id that both went and came was updated.
    fn settle(self) -> Self {
        let mut removed: HashSet<_> = self.removed.into_iter().collect();
        let (updated, added) = self.added.into_iter().partition(|skill| removed.remove(&skill.id));
        let mut removed: Vec<_> = removed.into_iter().collect();
        removed.sort_unstable();
        Self { added, updated, removed }
    }
}

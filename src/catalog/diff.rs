//! What changed between two catalogs of one session. The work is in proportion to the change.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use super::{Catalog, Namespace, ScannedSource, SessionOptions, SkillView};
use crate::model::skill::SourceKind;
use crate::protocol::Cause;

/// How the default list changed.
#[derive(Default)]
pub struct Difference<'a> {
    pub added: Vec<SkillView<'a>>,
    pub updated: Vec<SkillView<'a>>,
    /// The ids of the skills that went, in order.
    pub removed: Vec<String>,
}

impl Catalog {
    /// Why this catalog is a new generation. It is empty when nothing that the session reads differs.
    pub fn causes_since(&self, earlier: &Self) -> Vec<Cause> {
        let (before, now) = (&earlier.inputs, &self.inputs);
        let files = self.agents.has_other_files_than(&earlier.agents);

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
        let extensions = before.extensions != now.extensions;
        let has_new_skills = files || roots || extensions || settings;
        // A new cwd counts only where it changes the project folders.
        let options =
            SessionOptions { cwd: now.options.cwd.clone(), ..before.options.clone() } != now.options;
        let session = options
            || before.is_workspace_missing != now.is_workspace_missing
            || before.settings.session_profile != now.settings.session_profile
            || before.projects.iter().map(|it| &it.folder).ne(now.projects.iter().map(|it| &it.folder))
            || (!has_new_skills && earlier.open_gates != self.open_gates);
        let replaced = !(roots || settings || session)
            && (before.projects != now.projects
                || before.user != now.user
                || before.directories != now.directories);

        let causes = [
            (Cause::Roots, roots || state),
            (Cause::Settings, settings),
            (Cause::Extensions, extensions || state),
            (Cause::Files, files || replaced),
            (Cause::Session, session),
            (Cause::Agents, !(session || extensions) && before.agents.in_use().ne(now.agents.in_use())),
        ];
        causes.into_iter().filter_map(|(cause, applies)| applies.then_some(cause)).collect()
    }

    pub fn difference_since<'a>(&'a self, earlier: &'a Self) -> Difference<'a> {
        let (mut came, mut went) = (Vec::new(), HashSet::new());
        // A file in one namespace can change which agents have its namesake in another.
        let agent_keys = self.agents.keys_changed_since(&earlier.agents);
        let has_same_agents = self.inputs.agents.in_use().eq(earlier.inputs.agents.in_use());
        for now in &self.namespaces {
            let before = earlier.counterpart(now);
            let mut keys =
                before.filter(|_| has_same_agents).and_then(|it| self.keys_changed(now, earlier, it));
            keys.iter_mut().for_each(|keys| keys.extend(&agent_keys));
            let old = before.map(|before| earlier.listed(before, keys.as_ref())).unwrap_or_default();
            compare(old, self.listed(now, keys.as_ref()), &mut came, &mut went);
        }
        for gone in earlier.namespaces.iter().filter(|it| self.counterpart(it).is_none()) {
            compare(earlier.listed(gone, None), Vec::new(), &mut came, &mut went);
        }
        // An id that both went and came was updated.
        let (updated, added) =
            came.into_iter().partition(|skill| !went.is_empty() && went.remove(&skill.id()));
        Difference { added, updated, removed: BTreeSet::from_iter(went).into_iter().collect() }
    }

    /// This catalog's namespace for the owner of `namespace`, which is another catalog's.
    pub fn counterpart(&self, namespace: &Namespace) -> Option<&Namespace> {
        let is_same = |it: &&Namespace| it.id_prefix == namespace.id_prefix;
        self.namespace(namespace.label.as_deref())
            .filter(is_same)
            .or_else(|| self.namespaces.iter().find(is_same))
    }

    /// The keys whose skills may differ between `before` and `now`, or `None` if any may.
    fn keys_changed<'a>(
        &self,
        now: &'a Namespace,
        earlier: &Self,
        before: &'a Namespace,
    ) -> Option<BTreeSet<&'a str>> {
        if !now.names_like(before)
            || (self.inputs.options.agent.is_some() && now.owner != before.owner)
            || self.inputs.options != earlier.inputs.options
            || self.open_gates != earlier.open_gates
        {
            return None;
        }
        let mut keys = BTreeSet::from_iter(now.rules.names_changed_since(&before.rules)?);
        for (source, old) in now.sources.iter().zip(&before.sources) {
            keys.extend(source.scan.changes_since(&old.scan).into_iter().flatten().map(|it| it.key.as_str()));
            // A project's link also obeys the rules of the namespace to which it leads.
            if source.label.kind == SourceKind::Project {
                keys.extend(source.scan.linked_files().map(|file| file.key.as_str()));
            }
        }
        Some(keys)
    }

    /// The skills of the default list in `namespace` that have one of `keys`, or all of them.
    fn listed<'a>(&'a self, namespace: &'a Namespace, keys: Option<&BTreeSet<&str>>) -> Vec<SkillView<'a>> {
        let is_listed = |skill: &SkillView<'_>| skill.status().is_listed();
        match keys {
            Some(keys) => {
                keys.iter().flat_map(|key| self.namesakes(namespace, key)).filter(is_listed).collect()
            }
            None => self.skills_in(namespace).filter(is_listed).collect(),
        }
    }
}

impl Namespace {
    /// Whether a file gets the same id, reference and source in both namespaces.
    fn names_like(&self, other: &Self) -> bool {
        let is_alike = |(a, b): (&ScannedSource, &ScannedSource)| {
            (&a.label, &a.source, &a.glob_base, &a.withheld)
                == (&b.label, &b.source, &b.glob_base, &b.withheld)
        };
        (&self.label, &self.taken_by, &self.taken_ids) == (&other.label, &other.taken_by, &other.taken_ids)
            && self.sources.len() == other.sources.len()
            && self.sources.iter().zip(&other.sources).all(is_alike)
    }

    /// Whether both namespaces have the very same files under the same names.
    pub(super) fn has_files_of(&self, other: &Self) -> bool {
        self.names_like(other) && self.sources.iter().zip(&other.sources).all(|(a, b)| a.scan == b.scan)
    }
}

/// Walks two lists that are sorted by key, and notes each skill that is not the same in both.
fn compare<'a>(
    before: Vec<SkillView<'a>>,
    now: Vec<SkillView<'a>>,
    came: &mut Vec<SkillView<'a>>,
    went: &mut HashSet<String>,
) {
    let (mut before, mut now) = (before.into_iter().peekable(), now.into_iter().peekable());
    loop {
        let order = match (before.peek(), now.peek()) {
            (None, None) => return,
            (Some(old), Some(new)) => old.file.key.cmp(&new.file.key),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        let (old, new) = (before.next_if(|_| order.is_le()), now.next_if(|_| order.is_ge()));
        if !old.zip(new).is_some_and(|(old, new)| old.file == new.file && old.to_skill() == new.to_skill()) {
            went.extend(old.map(SkillView::id));
            came.extend(new);
        }
    }
}

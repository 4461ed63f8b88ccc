//! Goes through a catalog's skills, and says which of several namesakes holds the name.

use std::collections::HashSet;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Catalog, Namespace, ScannedSource, SkillView};
use crate::discovery::SkillFile;

/// The files of one namespace that have the same key. The first holds the name.
pub(super) type Namesakes<'a> = SmallVec<[(&'a ScannedSource, &'a Arc<SkillFile>); 2]>;

impl Catalog {
    /// Every skill, on or off, by namespace and then by key.
    pub fn skills(&self) -> impl Iterator<Item = SkillView<'_>> {
        self.namespaces.iter().flat_map(|namespace| self.skills_in(namespace))
    }

    /// The skills that are `wanted`, in the order of their references.
    pub fn sorted_skills(&self, wanted: impl Fn(SkillView<'_>) -> bool) -> Vec<SkillView<'_>> {
        // With the namespaces in order, the skills are nearly sorted already.
        let mut namespaces = Vec::from_iter(&self.namespaces);
        namespaces.sort_by_key(|&namespace| &namespace.label);
        let all = namespaces.into_iter().flat_map(|namespace| self.skills_in(namespace));
        let mut skills: Vec<_> = all.filter(|skill| wanted(*skill)).collect();
        skills.sort_by(SkillView::compare_references);
        skills
    }

    /// Every skill of `namespace`, on or off, by key and then by precedence.
    pub fn skills_in<'a>(&'a self, namespace: &'a Namespace) -> impl Iterator<Item = SkillView<'a>> {
        self.skills_from(namespace, "")
    }

    /// The skills of `namespace` that have this key, by precedence.
    pub fn namesakes<'a>(
        &'a self,
        namespace: &'a Namespace,
        key: &str,
    ) -> impl Iterator<Item = SkillView<'a>> + use<'a> {
        self.files_named(namespace, key).into_iter().flat_map(|files| self.skills_among(namespace, files))
    }

    /// The skills of `namespace` whose keys sort at or after `key`.
    pub(super) fn skills_from<'a>(
        &'a self,
        namespace: &'a Namespace,
        key: &str,
    ) -> impl Iterator<Item = SkillView<'a>> + use<'a> {
        self.files_from(namespace, key).flat_map(|files| self.skills_among(namespace, files))
    }

    pub(super) fn files_named<'a>(&'a self, namespace: &'a Namespace, key: &str) -> Option<Namesakes<'a>> {
        self.files_from(namespace, key).next().filter(|files| files[0].1.key == key)
    }

    /// Merges the sorted scans of `namespace`, from `key` on, into groups of namesakes.
    pub(super) fn files_from<'a>(
        &'a self,
        namespace: &'a Namespace,
        key: &str,
    ) -> impl Iterator<Item = Namesakes<'a>> + use<'a> {
        let mut cursors: SmallVec<[_; 2]> = (namespace.sources.iter())
            .map(|source| {
                let is_given =
                    |file: &&Arc<SkillFile>| !source.withheld.iter().any(|it| file.real.starts_with(it));
                (source, source.scan.files_from(key).iter().filter(is_given).peekable())
            })
            .collect();
        std::iter::from_fn(move || {
            let key =
                cursors.iter_mut().filter_map(|(_, files)| files.peek().map(|&file| &file.key)).min()?;
            let mut namesakes = Namesakes::new();
            for (source, files) in &mut cursors {
                while let Some(file) = files.next_if(|file| file.key == *key) {
                    namesakes.push((*source, file));
                }
            }
            if namesakes.len() > 1 {
                self.rank_namesakes(&mut namesakes);
            }
            Some(namesakes)
        })
    }

    /// Puts commands after skills, and untrusted files last, so that they shadow nothing. Drops a file
    /// that came before by another path, and each identical copy of the first.
    fn rank_namesakes(&self, namesakes: &mut Namesakes<'_>) {
        namesakes.sort_by_key(|(source, file)| (self.is_untrusted(source, file), file.traits.is_command));
        let (first_source, first) = namesakes[0];
        let is_copy = |source, file: &Arc<SkillFile>| {
            !Arc::ptr_eq(file, first)
                && file.header.is_some()
                && (file.digest, &file.header) == (first.digest, &first.header)
                && self.is_untrusted(source, file) == self.is_untrusted(first_source, first)
        };
        let mut real_files = HashSet::new();
        namesakes.retain(|&mut (source, file)| real_files.insert(&file.real) && !is_copy(source, file));
    }

    /// A broken file is no skill, but it still shadows those after it.
    pub(super) fn skills_among<'a>(
        &'a self,
        namespace: &'a Namespace,
        namesakes: Namesakes<'a>,
    ) -> impl Iterator<Item = SkillView<'a>> {
        let (_, first) = namesakes[0];
        namesakes.into_iter().enumerate().filter_map(move |(position, (source, file))| {
            let beaten_by = (position > 0 && !self.is_untrusted(source, file)).then_some(first.as_ref());
            Some(SkillView {
                catalog: self,
                namespace,
                source,
                file,
                header: file.header.as_ref()?,
                beaten_by,
            })
        })
    }
}

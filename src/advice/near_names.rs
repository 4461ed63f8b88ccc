//! The references that someone may have meant by a name that is not there.

use std::sync::Arc;

use crate::catalog::{Catalog, SkillView};
use crate::model::name;
use crate::model::skill::Caller;
use crate::text::fuzzy::Letters;

const MAX_SUGGESTIONS: usize = 3;

/// The references that `caller` may have meant and may use, nearest first.
pub fn suggestions(catalog: &Catalog, label: Option<&str>, name: &str, caller: Caller) -> Vec<String> {
    suggestions_among(catalog, label, name, |skill| skill.refusal(caller).is_none())
}

/// The references of the `wanted` skills whose names are near `name`, nearest first.
pub fn suggestions_among(
    catalog: &Catalog,
    label: Option<&str>,
    name: &str,
    wanted: impl Fn(SkillView<'_>) -> bool,
) -> Vec<String> {
    let key = name::key(name);
    let (letters, length) = (Letters::of(&key), key.chars().count());
    let asked = catalog.namespace(label);
    let mut near = Vec::new();
    for namespace in &catalog.namespaces {
        let is_asked = asked.is_some_and(|asked| std::ptr::eq(asked, namespace));
        let tolerance = match label.and(asked) {
            // Past a known namespace, only the very same name elsewhere is worth offering.
            Some(_) if !is_asked => 0,
            _ if length < 6 => 1,
            _ => 2,
        };
        for (file, _) in namespace.sources.iter().flat_map(|it| it.scan.files_with(letters, tolerance)) {
            let distance = if file.other_folder_key.as_deref() == Some(&key) {
                0
            } else if file.key.chars().count().abs_diff(length) <= tolerance {
                strsim::osa_distance(&key, &file.key)
            } else {
                continue;
            };
            near.extend((distance <= tolerance).then_some((distance, !is_asked, namespace, file)));
        }
    }
    let usable = near.into_iter().filter_map(|(distance, is_elsewhere, namespace, file)| {
        let skill = catalog.find_in(namespace, &file.key).skill().filter(|skill| wanted(*skill))?;
        Arc::ptr_eq(skill.file, file).then(|| (distance, is_elsewhere, skill.reference()))
    });
    let mut usable: Vec<_> = usable.collect();
    usable.sort_unstable();
    usable.into_iter().take(MAX_SUGGESTIONS).map(|(.., reference)| reference).collect()
}

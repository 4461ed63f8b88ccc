//! Pages of the catalog. A cursor is the last reference given, so it outlives any change.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Skill;

/// Large, since some clients read only the first page, yet within the message size that they accept.
pub const ROWS: usize = 2000;

/// The skills that come after `cursor`, by reference.
pub fn after<'a>(catalog: &'a Catalog, cursor: Option<&str>) -> Result<&'a [Arc<Skill>]> {
    let skills = catalog.skills();
    match cursor {
        None => Ok(skills),
        Some(last) if last.starts_with('/') => {
            Ok(&skills[skills.partition_point(|it| *it.reference <= *last)..])
        }
        Some(_) => Err(ErrorCode::InvalidParams.because("cursor: pass a nextCursor as it was given")),
    }
}

/// Converts skills until their weights add up to `room`. Returns them and the next cursor.
pub fn fill<'a, T>(
    skills: impl Iterator<Item = &'a Arc<Skill>>,
    room: usize,
    mut convert: impl FnMut(&Skill) -> (T, usize),
) -> (Vec<T>, Option<String>) {
    let mut skills = skills.peekable();
    let (mut items, mut used) = (Vec::new(), 0);
    while let Some(skill) = skills.next() {
        let (item, weight) = convert(skill);
        items.push(item);
        used += weight;
        if used >= room {
            return (items, skills.peek().map(|_| skill.reference.clone()));
        }
    }
    (items, None)
}

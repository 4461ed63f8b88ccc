//! Pages of the catalog. A cursor is the last reference given, so it outlives any change.

use crate::catalog::{Catalog, SkillView};
use crate::model::error::{ErrorCode, Result};

/// A page is large, since some clients read only the first, yet within the message size that they accept.
pub const ROWS: usize = 2000;

/// The skills that are `wanted` and come after `cursor`, by reference.
pub fn after<'a>(
    catalog: &'a Catalog,
    cursor: Option<&str>,
    wanted: impl Fn(SkillView<'_>) -> bool,
) -> Result<Vec<SkillView<'a>>> {
    if cursor.is_some_and(|last| !last.starts_with('/')) {
        return Err(ErrorCode::InvalidParams.because("cursor: pass a nextCursor as it was given"));
    }
    let mut skills = catalog.sorted_skills(wanted);
    let given = skills.partition_point(|skill| cursor.is_some_and(|last| *skill.reference() <= *last));
    Ok(skills.split_off(given))
}

/// Converts skills until their weights add up to `room`. Returns them and the next cursor.
pub fn fill<'a, T>(
    skills: Vec<SkillView<'a>>,
    room: usize,
    mut convert: impl FnMut(SkillView<'a>) -> (T, usize),
) -> (Vec<T>, Option<String>) {
    let mut skills = skills.into_iter().peekable();
    let (mut items, mut used) = (Vec::new(), 0);
    while let Some(skill) = skills.next() {
        let (item, weight) = convert(skill);
        items.push(item);
        used += weight;
        if used >= room {
            return (items, skills.peek().map(|_| skill.reference()));
        }
    }
    (items, None)
}

//! From the names, ids and patterns in a request to the skills that they stand for.

use std::collections::HashMap;

use crate::advice;
use crate::catalog::{Catalog, Lookup, SkillView};
use crate::model::entries::{Entry, SkillKey};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::skill::{self, Caller, Reason, split_reference};
use crate::protocol::{SwitchRequest, SwitchState, SwitchedSkill};
use crate::text::spelling;

const MAX_REQUESTS: usize = 10_000;
const MAX_NEAR_NAMES: usize = 3;

/// A skill, and the state that was asked for it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub skill: SkillView<'a>,
    pub state: SwitchState,
}

/// What the requests of one call stand for.
#[derive(Default)]
pub struct Targets<'a> {
    /// Each skill once, with the last state that was asked for it.
    pub skills: Vec<Target<'a>>,
    /// The rows of references that have no skill behind them: a broken file's, or one in a root that is off.
    pub unreachable: Vec<SwitchedSkill>,
    /// The references of broken files that are to be off, so that they still are once they are mended.
    pub broken_to_turn_off: Vec<String>,
    /// The requests for `default` that name entries whose skills are not here.
    pub leftovers: Vec<Entry>,
}

impl<'a> Target<'a> {
    pub fn key(self) -> SkillKey<'a> {
        self.skill.own_name().inputs.key
    }
}

pub fn check_requests(requests: &[SwitchRequest]) -> Result<()> {
    let invalid = |cause: String| Err(ErrorCode::InvalidParams.because(format!("skills: {cause}")));
    if !(1..=MAX_REQUESTS).contains(&requests.len()) {
        return invalid(format!("give 1 to {MAX_REQUESTS} skills"));
    }
    if requests.iter().any(|it| it.skill.trim().is_empty() || it.skill.trim().starts_with('!')) {
        return invalid("give a name, a reference, an id or a pattern with *".into());
    }
    Ok(())
}

/// The skills that hold their names, on or off, in the order of their references.
pub fn switchable(catalog: &Catalog) -> Vec<SkillView<'_>> {
    catalog.sorted_skills(|skill| skill.shadowed_by().is_none())
}

/// `resettable` holds the entries that `default` may remove.
pub fn resolve<'a>(
    catalog: &'a Catalog,
    requests: &[SwitchRequest],
    resettable: &[&Entry],
) -> Result<Targets<'a>> {
    let (mut targets, mut positions, mut all) = (Targets::default(), HashMap::new(), None);
    for &SwitchRequest { skill: ref typed, state } in requests {
        let entry = Entry::new(typed);
        let is_reset = state == SwitchState::Default;
        let skills = if entry.is_pattern() {
            let all = all.get_or_insert_with(|| switchable(catalog));
            all.iter().copied().filter(|skill| entry.matches(skill.own_name().inputs.key)).collect()
        } else {
            named(catalog, typed.trim())
        };
        // `why` quotes an entry as it is written, so a reset takes it that way even if it is ambiguous.
        let is_quoted_entry = || is_reset && resettable.iter().any(|it| it.text == entry.text);
        if skills.len() > 1 && !entry.is_pattern() && !is_quoted_entry() {
            return Err(ambiguous(typed, &skills));
        }
        if skills.is_empty() {
            if is_reset && resettable.iter().any(|it| entry.covers(it)) {
                targets.leftovers.push(entry);
            } else {
                let mut row = unreachable(catalog, typed.trim())?;
                let is_broken = row.disabled_reason == Some(Reason::InvalidSkill);
                if state == SwitchState::Off && is_broken && name::is_valid(split_reference(&row.reference).1)
                {
                    targets.broken_to_turn_off.push(row.reference.clone());
                    row.detail = None;
                }
                targets.unreachable.push(row);
            }
        }
        for target in skills.into_iter().map(|skill| Target { skill, state }) {
            let position = *positions.entry(target.key()).or_insert(targets.skills.len());
            match targets.skills.get_mut(position) {
                Some(earlier) => *earlier = target,
                None => targets.skills.push(target),
            }
        }
    }
    Ok(targets)
}

/// A plain name is looked for in every namespace, and a reference or an id only in its own.
fn named<'a>(catalog: &'a Catalog, typed: &str) -> Vec<SkillView<'a>> {
    let found = catalog.find(typed).skill();
    let mut skills = Vec::new();
    if name::is_valid(typed) {
        let namesakes = catalog.namespaces.iter().filter_map(|it| catalog.find_in(it, typed).skill());
        skills.extend(namesakes.filter(|skill| skill.shadowed_by().is_none()));
    }
    if skills.is_empty() { Vec::from_iter(found) } else { skills }
}

fn ambiguous(typed: &str, skills: &[SkillView<'_>]) -> Error {
    let mut references: Vec<_> = skills.iter().map(|skill| skill.reference()).collect();
    references.sort();
    let message = format!("{typed} is the name of several skills; give one of {}", references.join(", "));
    ErrorCode::AmbiguousSkill.because(message)
}

/// The row for a reference that has no skill behind it, or the refusal if it names nothing at all.
fn unreachable(catalog: &Catalog, typed: &str) -> Result<SwitchedSkill> {
    let (label, name) = split_reference(typed);
    let lookup = catalog.find(typed);
    let reason = match lookup {
        _ if typed.contains('*') => return Err(unknown(catalog, typed)),
        Lookup::Broken(..) => Reason::InvalidSkill,
        Lookup::Closed(_, reason) => reason,
        Lookup::Skill(_) | Lookup::NotFound(_) => return Err(unknown(catalog, typed)),
    };
    let reference = match catalog.split_id(typed) {
        Some((namespace, name)) => skill::reference(namespace.label.as_deref(), name),
        None => skill::reference(label, name),
    };
    Ok(SwitchedSkill {
        reference,
        enabled: false,
        model_invocable: false,
        disabled_reason: Some(reason),
        detail: Some(advice::describe(catalog, lookup, Caller::User)),
    })
}

fn unknown(catalog: &Catalog, typed: &str) -> Error {
    let absence = if typed.contains('*') { "no skill matches it" } else { "there is no such skill" };
    let near = near_names(catalog, typed);
    let cause = match catalog.find(typed) {
        closed @ Lookup::Closed(..) => advice::describe(catalog, closed, Caller::User),
        _ if near.is_empty() => format!("{absence}; `skillcar list --all` shows every skill"),
        _ => format!("{absence}; did you mean {}?", near.join(" or ")),
    };
    ErrorCode::UnknownSkill.because(format!("{typed}: {cause}"))
}

/// Skills that are off count too, since it is often one of those that was meant.
fn near_names(catalog: &Catalog, typed: &str) -> Vec<String> {
    let (label, name) = split_reference(typed);
    if let Some(label) = label.filter(|label| catalog.namespace(Some(label)).is_none()) {
        let labels = catalog.namespaces.iter().filter_map(|it| it.label.as_deref());
        if let Some(near) = spelling::nearest(label, labels.map(|label| (label, label))) {
            return vec![format!("{near}:{name}")];
        }
    }
    if !name.contains('*') {
        return advice::suggestions_among(catalog, label, name, |_| true);
    }
    let pieces = name.split('*').map(|piece| piece.trim_matches(|c| !name::is_edge_char(c)));
    let stem = pieces.max_by_key(|piece| piece.len()).unwrap_or_default();
    let key: Vec<char> = name::key(stem).chars().collect();
    let skills = switchable(catalog).into_iter().filter(|skill| nearly_contains(&skill.file.key, &key));
    let mut near: Vec<_> = skills.take(MAX_NEAR_NAMES).map(SkillView::reference).collect();
    // People read `api*` as the namespace, but an entry without a colon matches names.
    near.extend(catalog.namespace(Some(stem)).map(|_| format!("{stem}:*")));
    near
}

/// Whether some part of `name` is within one typo of `stem`. Nearly any name would be for a short stem.
fn nearly_contains(name: &str, stem: &[char]) -> bool {
    let name: Vec<char> = name.chars().collect();
    let is_near = |part: &[char]| strsim::generic_damerau_levenshtein(part, stem) <= 1;
    stem.len() > 2 && (stem.len() - 1..=stem.len() + 1).any(|length| name.windows(length).any(is_near))
}

//! Keeps every entry in force when a root gets another aliasId.

use std::collections::BTreeSet;

use crate::model::decision::Scope;
use crate::model::entries::{Entry, EntryList, SkillKey};
use crate::model::error::{ErrorCode, Result};
use crate::model::rules::List;
use crate::model::skill::reference;
use crate::settings::edit::ListEdit;
use crate::settings::{Edit, Layer, Settings};

/// The edits after which each list says of the skills of `new` what it said of those of `old`.
///
/// Only the personal scope loses its old entries. The others are written before the aliasId changes,
/// so theirs must still bind, and teammates go on using the old aliasId.
pub fn carry_entries(settings: &Settings, old: &str, new: &str) -> Result<Vec<(Scope, Edit)>> {
    let mut edits = Vec::new();
    for layer in &settings.layers {
        let refuse = |restriction: String| {
            let message = format!("a new aliasId could lift a restriction: {restriction}; change that first");
            Err(ErrorCode::AliasIdInUse.because(message))
        };
        if let Some(fault) = layer.fault() {
            return refuse(fault);
        }
        if Scope::User.lifts().contains(&layer.scope) {
            edits.extend(edit_each_list(layer, |entries| {
                let mut edit = ListEdit::default();
                for entry in entries.sorted() {
                    if let Some(carried) = entry.carried(old, new) {
                        edit.add(&carried);
                    }
                    if layer.scope == Scope::Personal && entry.names_namespace(old) {
                        edit.remove(&entry.text);
                    }
                }
                edit
            }));
        } else if let Some(restriction) = layer.restriction(|entry| entry.carried(old, new).is_some()) {
            return refuse(restriction);
        }
    }
    Ok(edits)
}

/// The personal entries that keep the workspace file's restrictions on the root's skills under `new`.
///
/// Git can take back the edit of that file, and the aliasId would stay. `names` are the root's skills.
pub fn keep_shared_restrictions(
    settings: &Settings,
    names: &[&str],
    old: &str,
    new: &str,
) -> Vec<(Scope, Edit)> {
    let Some(lists) = settings.layer(Scope::Workspace).and_then(|it| it.lists.as_ref()) else {
        return Vec::new();
    };
    let edit_of = |list| {
        let entries = lists.get(list);
        let holds = |label, name| entries.holds(SkillKey { namespace: Some(label), name });
        let spelt_out = entries.iter().map(Entry::name).filter(|name| !name.contains('*'));
        let mut edit = ListEdit::default();
        for name in BTreeSet::from_iter(spelt_out.chain(names.iter().copied())) {
            if holds(old, name) && !holds(new, name) {
                edit.add(&reference(Some(new), name));
            }
        }
        (!edit.is_empty()).then_some((Scope::Personal, Edit::List(list, edit)))
    };
    List::RESTRICTIONS.into_iter().filter_map(edit_of).collect()
}

/// The edits that remove the user's entries for an aliasId that no workspace has any more.
pub fn drop_old_user_entries(settings: &Settings, old: &str) -> Vec<(Scope, Edit)> {
    let Some(layer) = settings.layer(Scope::User) else { return Vec::new() };
    edit_each_list(layer, |entries| {
        let mut edit = ListEdit::default();
        entries.iter().filter(|entry| entry.names_namespace(old)).for_each(|entry| edit.remove(&entry.text));
        edit
    })
}

/// The edits that `change` makes to the lists and the profiles of one layer, without the empty ones.
fn edit_each_list(layer: &Layer, change: impl Fn(&EntryList) -> ListEdit) -> Vec<(Scope, Edit)> {
    let Some(lists) = &layer.lists else { return Vec::new() };
    let change = |entries: &EntryList| Some(change(entries)).filter(|edit| !edit.is_empty());
    let of_lists = List::ALL.into_iter().filter_map(|list| Some(Edit::List(list, change(lists.get(list))?)));
    let of_profiles =
        layer.profiles.values().filter_map(|it| Some(Edit::Profile(it.name.clone(), change(&it.entries)?)));
    of_lists.chain(of_profiles).map(|edit| (layer.scope, edit)).collect()
}

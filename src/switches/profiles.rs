//! Listing, choosing, saving and removing profiles.

use std::collections::HashSet;

use super::preview;
use crate::catalog::Catalog;
use crate::model::decision::Scope;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::protocol::{Profile, Profiles};
use crate::settings::edit::ListEdit;
use crate::settings::{Edit, Settings};
use crate::text::spelling;

pub fn list(catalog: &Catalog) -> Profiles {
    let settings = &catalog.inputs.settings;
    let describe = |(scope, name): (Scope, &str)| {
        let catalog = preview::with_profile(catalog, name);
        let on: Vec<_> = catalog.skills().filter(|skill| skill.status().is_listed()).collect();
        let tokens = on.iter().filter(|skill| skill.is_advertised()).map(|skill| skill.tokens()).sum();
        Profile { name: name.to_owned(), scope, skills: on.len(), tokens }
    };
    let profiles = settings.profiles().map(|(scope, profile)| describe((scope, &profile.name))).collect();
    Profiles { generation: catalog.generation, active: active(settings), profiles }
}

/// The active profile's name as its definition spells it.
pub fn active(settings: &Settings) -> Option<String> {
    let name = settings.profile_choice()?.name;
    Some(settings.profile(name).map_or(name, |(_, profile)| &profile.name).to_owned())
}

/// The personal choice to store so that `wanted`, or no profile, is active.
pub fn choice(settings: &Settings, wanted: Option<&str>) -> Result<Option<String>> {
    match wanted {
        Some(wanted) => {
            Ok(Some(settings.profile(wanted).ok_or_else(|| unknown(settings, wanted))?.1.name.clone()))
        }
        // Choosing none needs an entry only where a settings file would choose one.
        None => Ok(settings.profile_named_by_files().map(|_| String::new())),
    }
}

/// The edit that makes the profile `name` of `scope` hold exactly the skills that are on.
pub fn save(catalog: &Catalog, name: &str, scope: Scope) -> Result<Vec<(Scope, Edit)>> {
    if !name::is_valid(name) {
        return Err(ErrorCode::InvalidParams.because(format!("profile: its name must be {}", name::RULE)));
    }
    let settings = &catalog.inputs.settings;
    // Every skill is off while a file cannot be read, and that is not what the user means to save.
    settings.layers.iter().try_for_each(|layer| layer.check_readable())?;
    let existing = settings.layer(scope).and_then(|layer| layer.profiles.get(name::key(name).as_ref()));

    let (mut edit, mut kept) = (ListEdit::default(), HashSet::new());
    for reference in catalog.sorted_skills(|skill| skill.status().is_listed()).iter().map(|it| it.reference())
    {
        edit.add(&reference);
        kept.insert(name::key(&reference).into_owned());
    }
    let earlier = existing.iter().flat_map(|profile| profile.entries.iter());
    earlier.filter(|entry| !kept.contains(&entry.text)).for_each(|entry| edit.remove(&entry.text));
    let name = existing.map_or(name, |profile| &profile.name);
    Ok(vec![(scope, Edit::Profile(name.to_owned(), edit))])
}

/// The edit that removes the profile `name` of `scope`.
pub fn remove(settings: &Settings, name: &str, scope: Scope) -> Result<Vec<(Scope, Edit)>> {
    match (
        settings.layer(scope).and_then(|it| it.profiles.get(name::key(name).as_ref())),
        settings.profile(name),
    ) {
        (Some(profile), _) => Ok(vec![(scope, Edit::RemoveProfile(profile.name.clone()))]),
        (None, Some((owner, _))) => {
            let message = format!("the profile {name} is defined in the {owner} settings; name that scope");
            Err(ErrorCode::UnknownProfile.because(message))
        }
        (None, None) => Err(unknown(settings, name)),
    }
}

/// Whether the personal choice is `name`, and only one scope defines that profile.
pub fn is_last_definition_of_choice(settings: &Settings, name: &str) -> bool {
    let key = name::key(name);
    let chosen = settings.layer(Scope::Personal).and_then(|layer| layer.profile.as_deref());
    let definitions = settings.layers.iter().filter(|layer| layer.profiles.contains_key(key.as_ref()));
    chosen.is_some_and(|chosen| name::key(chosen) == key) && definitions.count() == 1
}

fn unknown(settings: &Settings, wanted: &str) -> Error {
    if let Some(unreadable) = settings.layers.iter().find_map(|layer| layer.check_readable().err()) {
        return unreadable;
    }
    let names: Vec<_> = settings.profiles().map(|(_, profile)| profile.name.as_str()).collect();
    let advice = match spelling::nearest(wanted, names.iter().map(|name| (*name, *name))) {
        Some(near) => format!("did you mean {near}?"),
        None if names.is_empty() => "`skillcar profile save NAME` makes one".into(),
        None => format!("give one of {}", names.join(", ")),
    };
    ErrorCode::UnknownProfile.because(format!("there is no profile \"{wanted}\"; {advice}"))
}

//! Which profiles there are, and which one is active.

use std::collections::BTreeMap;
use std::path::Path;

use super::file::{Layer, Profile};
use super::layers::Settings;
use crate::model::decision::Scope;

use crate::model::name;
use crate::model::problem::{Problem, ProblemCode};

/// Where several scopes define or name a profile, the first in this order holds.
const PRECEDENCE: [Scope; 5] =
    [Scope::System, Scope::Personal, Scope::Workspace, Scope::User, Scope::SystemDefaults];

/// The name of the active profile, which may have no definition.
#[derive(Clone, Copy)]
pub struct ProfileChoice<'a> {
    pub name: &'a str,
    /// The scope that names it. This is `None` for the session's option and for `SKILLCAR_PROFILE`.
    pub layer: Option<&'a Layer>,
}

impl ProfileChoice<'_> {
    /// Where the choice was made, as part of a sentence.
    pub fn describe(self) -> String {
        match self.layer {
            None => "chosen by the session or SKILLCAR_PROFILE".into(),
            Some(layer) if layer.scope == Scope::Personal => "chosen with `skillcar profile use`".into(),
            Some(layer) => format!("chosen by skills.profile in {}", layer.path.display()),
        }
    }
}

impl Settings {
    fn by_precedence(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        PRECEDENCE.into_iter().filter_map(|scope| self.layer(scope))
    }

    /// The definition that holds for each profile, by name.
    pub fn profiles(&self) -> impl Iterator<Item = (Scope, &Profile)> {
        let mut profiles = BTreeMap::new();
        for layer in self.by_precedence().rev() {
            profiles.extend(layer.profiles.iter().map(|(key, profile)| (key, (layer.scope, profile))));
        }
        profiles.into_values()
    }

    pub fn profile(&self, name: &str) -> Option<(Scope, &Profile)> {
        let key = name::key(name);
        self.by_precedence().find_map(|layer| Some((layer.scope, layer.profiles.get(key.as_ref())?)))
    }

    /// An empty name is a choice too: it chooses no profile.
    pub fn profile_choice(&self) -> Option<ProfileChoice<'_>> {
        let of_session = self.session_profile.as_deref().map(|name| ProfileChoice { name, layer: None });
        let choice = of_session.or_else(|| choice_in(self.layer(Scope::Personal)?));
        choice.or_else(|| self.profile_named_by_files()).filter(|choice| !choice.name.is_empty())
    }

    pub fn profile_named_by_files(&self) -> Option<ProfileChoice<'_>> {
        self.by_precedence().filter(|layer| layer.scope != Scope::Personal).find_map(choice_in)
    }

    /// Says that the active profile has no definition, if that is so.
    pub fn profile_problem(&self) -> Option<Problem> {
        let is_readable = self.layers.iter().all(|layer| layer.lists.is_some());
        let choice =
            self.profile_choice().filter(|choice| is_readable && self.profile(choice.name).is_none())?;
        let way_out = if choice.layer.is_some() { "run `skillcar profile off`" } else { "choose another" };
        let message = format!(
            "every skill is off because the profile \"{}\", {}, is not defined; define it or {way_out}",
            choice.name,
            choice.describe()
        );
        let file = choice.layer.or(self.layer(Scope::User)).map_or(Path::new(""), |layer| &layer.path);
        Some(Problem::error(ProblemCode::UnknownProfile, file, message))
    }
}

fn choice_in(layer: &Layer) -> Option<ProfileChoice<'_>> {
    Some(ProfileChoice { name: layer.profile.as_deref()?, layer: Some(layer) })
}

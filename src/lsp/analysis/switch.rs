//! The one call that switches on a skill that is off, where the user may make it.

use serde_json::{Value, json};

use crate::catalog::{Catalog, Lookup, Namespace, Owner, SkillView};
use crate::disk::WORKSPACE_SETTINGS;
use crate::model::decision::Scope;
use crate::model::rules::Origin;
use crate::model::skill::Reason;
use crate::protocol::{ExtensionSetActivation, Method, RootUpdate, SettingsSetAdditionalRoots, SwitchSet};

/// Every method that a [`Switch`] may name.
pub const METHODS: [&str; 4] =
    [SwitchSet::NAME, SettingsSetAdditionalRoots::NAME, ExtensionSetActivation::NAME, RootUpdate::NAME];

#[derive(Debug, Clone)]
pub struct Switch {
    /// Names all that the call switches on, which may be more than one skill.
    pub title: String,
    pub method: &'static str,
    /// Without `session`.
    pub params: Value,
}

impl Switch {
    fn new<M: Method>(what: &str, params: Value) -> Self {
        Self { title: format!("Switch on {what}"), method: M::NAME, params }
    }
}

/// `None` if it is on, is locked by another scope, or is off for a reason that no switch lifts.
pub fn switch_on(catalog: &Catalog, lookup: Lookup<'_>) -> Option<Switch> {
    match lookup {
        _ if !catalog.inputs.options.trusted => None,
        Lookup::Skill(skill) if skill.shadowed_by().is_none() => for_skill(skill),
        Lookup::Closed(namespace, reason) => for_root(catalog, namespace, reason),
        Lookup::Skill(..) | Lookup::Broken(..) | Lookup::NotFound(_) => None,
    }
}

fn for_root(catalog: &Catalog, namespace: &Namespace, reason: Reason) -> Option<Switch> {
    let Owner::Root(root) = &namespace.owner else { return None };
    let mut against = catalog.inputs.settings.layers.iter().filter(|layer| layer.switches_roots_off());
    match reason {
        Reason::RootOff => Some(Switch::new::<RootUpdate>(
            &format!("the root {}", namespace.label.as_ref()?),
            json!({"root": root.id, "skillsEnabled": true}),
        )),
        Reason::RootsOff if against.all(|layer| layer.scope == Scope::User) => {
            Some(Switch::new::<SettingsSetAdditionalRoots>(
                "additional roots, in every workspace",
                json!({"enabled": true}),
            ))
        }
        _ => None,
    }
}

fn for_skill(skill: SkillView<'_>) -> Option<Switch> {
    let (name, decision) = skill.decision();
    decision.disabled_reason()?;
    match (decision.origin()?, &name.namespace.owner) {
        (Origin::InactiveExtension, Owner::Extension(input)) => Some(Switch::new::<ExtensionSetActivation>(
            &format!("the extension {}", input.extension.name),
            json!({"extension": input.extension.id, "state": "enabled", "scope": "workspace"}),
        )),
        _ => {
            let rules = &name.namespace.rules;
            let blocking = rules.way_on(name.inputs, Scope::Personal).ok()?.blocking_scopes;
            Scope::lifting_all(&blocking).filter(|scope| *scope == Scope::Personal)?;
            // Choosing the action is the user's consent, so its title names the repository's file.
            let is_shared = [blocking, rules.hiding_scopes(name.inputs)].concat().contains(&Scope::Workspace);
            let place = if is_shared { format!(", in {WORKSPACE_SETTINGS}") } else { String::new() };
            let params = json!({"skills": [{"skill": name.reference(), "state": "on"}]});
            Some(Switch::new::<SwitchSet>(&(name.reference() + &place), params))
        }
    }
}

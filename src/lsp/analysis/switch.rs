//! The one call that switches on a skill that is off, where the user may make it.

use serde_json::{Value, json};

use crate::catalog::{Catalog, Lookup, Namespace, Owner, RuledName, SkillView};
use crate::model::decision::Scope;
use crate::model::rules::{List, Origin};
use crate::model::skill::Reason;
use crate::protocol::{
    ExtensionSetActivation, ExtensionSetState, Method, RootUpdate, SettingsSetAdditionalRoots,
    SettingsSetSkills,
};

/// Every method that a [`Switch`] may name.
pub const METHODS: [&str; 5] = [
    SettingsSetSkills::NAME,
    SettingsSetAdditionalRoots::NAME,
    ExtensionSetState::NAME,
    ExtensionSetActivation::NAME,
    RootUpdate::NAME,
];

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
        (Origin::Override | Origin::Manifest, Owner::Extension(input)) => {
            let update = json!({"skills": [{"name": name.inputs.key.name, "state": "enabled"}]});
            Some(Switch::new::<ExtensionSetState>(
                &name.reference(),
                json!({"extension": input.extension.id, "update": update}),
            ))
        }
        (Origin::Settings(_, List::Disabled | List::DefaultDisabled), _)
            if decision.locked_scope().is_none() =>
        {
            by_settings(skill.catalog, name)
        }
        _ => None,
    }
}

/// Enables the exact reference. Wider entries in the workspace's `disabled` would beat that, so they go.
fn by_settings(catalog: &Catalog, name: RuledName<'_>) -> Option<Switch> {
    let disabled = &catalog.inputs.settings.layer(Scope::Workspace)?.lists.as_ref()?.disabled;
    let reference = name.reference();
    let matching = disabled.matching(name.inputs.key).map(|entry| &entry.text);
    let lifted: Vec<_> = matching.filter(|entry| **entry != reference).collect();
    let what = match lifted.last() {
        Some(entry) if !entry.contains(':') => format!("every skill named {entry}"),
        _ => reference.clone(),
    };
    let resets = lifted.iter().map(|entry| json!({"name": entry, "state": "default"}));
    let skills: Vec<_> = resets.chain([json!({"name": reference, "state": "enabled"})]).collect();
    Some(Switch::new::<SettingsSetSkills>(&what, json!({"skills": skills, "scope": "workspace"})))
}

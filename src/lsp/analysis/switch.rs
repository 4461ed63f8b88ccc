//! Works out the call that turns a skill on, if the user is allowed to.

use serde_json::{Value, json};

use crate::catalog::{Catalog, Lookup, Namespace, Owner, SkillView};
use crate::disk::WORKSPACE_SETTINGS;
use crate::model::decision::Scope;
use crate::model::rules::Origin;
use crate::model::skill::Reason;
use crate::protocol::{ExtensionSetActivation, Method, RootUpdate, SettingsSetAdditionalRoots, SwitchSet};

/// Every method that a [`SwitchOnCall`] may name.
pub const METHODS: [&str; 4] =
    [SwitchSet::NAME, SettingsSetAdditionalRoots::NAME, ExtensionSetActivation::NAME, RootUpdate::NAME];

/// A call of one of skillcar's methods, which the editor offers as a quick fix.
#[derive(Debug, Clone)]
pub struct SwitchOnCall {
    /// Names all that the call switches on, which may be more than one skill.
    pub title: String,
    pub method: &'static str,
    /// The caller adds `session` to these.
    pub params: Value,
}

impl SwitchOnCall {
    fn new<M: Method>(what: &str, params: Value) -> Self {
        Self { title: format!("Switch on {what}"), method: M::NAME, params }
    }
}

/// The result is `None` if the workspace is untrusted, the skill is on, or the user cannot turn it on.
pub fn switch_on(catalog: &Catalog, lookup: Lookup<'_>) -> Option<SwitchOnCall> {
    match lookup {
        _ if !catalog.inputs.options.trusted => None,
        Lookup::Skill(skill) if skill.shadowed_by().is_none() => for_skill(skill),
        Lookup::Closed(namespace, reason) => for_root(catalog, namespace, reason),
        Lookup::Skill(..) | Lookup::Broken(..) | Lookup::NotFound(_) => None,
    }
}

fn for_root(catalog: &Catalog, namespace: &Namespace, reason: Reason) -> Option<SwitchOnCall> {
    let Owner::Root(root) = &namespace.owner else { return None };
    let mut layers_with_roots_off =
        catalog.inputs.settings.layers.iter().filter(|layer| layer.switches_roots_off());
    match reason {
        Reason::RootOff => Some(SwitchOnCall::new::<RootUpdate>(
            &format!("the root {}", namespace.label.as_ref()?),
            json!({"root": root.id, "skillsEnabled": true}),
        )),
        Reason::RootsOff if layers_with_roots_off.all(|layer| layer.scope == Scope::User) => {
            Some(SwitchOnCall::new::<SettingsSetAdditionalRoots>(
                "additional roots, in every workspace",
                json!({"enabled": true}),
            ))
        }
        _ => None,
    }
}

fn for_skill(skill: SkillView<'_>) -> Option<SwitchOnCall> {
    let (name, decision) = skill.decision();
    decision.disabled_reason()?;
    match (decision.origin()?, &name.namespace.owner) {
        (Origin::InactiveExtension, Owner::Extension(input)) => {
            Some(SwitchOnCall::new::<ExtensionSetActivation>(
                &format!("the extension {}", input.extension.name),
                json!({"extension": input.extension.id, "state": "enabled", "scope": "workspace"}),
            ))
        }
        _ => {
            let rules = &name.namespace.rules;
            let blocking = rules.way_on(name.inputs, Scope::Personal).ok()?.blocking_scopes;
            Scope::lifting_all(&blocking).filter(|scope| *scope == Scope::Personal)?;
            // Choosing the action is the user's consent, so its title names the repository's file.
            let is_shared = [blocking, rules.hiding_scopes(name.inputs)].concat().contains(&Scope::Workspace);
            let place = if is_shared { format!(", in {WORKSPACE_SETTINGS}") } else { String::new() };
            let params = json!({"skills": [{"skill": name.reference(), "state": "on"}]});
            Some(SwitchOnCall::new::<SwitchSet>(&(name.reference() + &place), params))
        }
    }
}

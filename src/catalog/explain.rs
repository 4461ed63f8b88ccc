//! Why a skill can or cannot be used, in words: what decided, and how to change it.

use super::{Catalog, Lookup, Namespace, Owner, Row};
use crate::discovery::SkillFile;
use crate::model::decision::{Decision, Entry, Scope};
use crate::model::problem::Severity;
use crate::model::skill::{Caller, Reason};

impl Catalog {
    /// One sentence on what `lookup` means for `caller`.
    pub fn describe(&self, lookup: Lookup<'_>, caller: Caller) -> String {
        match lookup {
            Lookup::Skill(namespace, row) => self.describe_row(namespace, row, caller),
            Lookup::Broken(found, _) => describe_broken(found),
            Lookup::Closed(namespace, reason) => self.describe_closed(namespace, reason),
            Lookup::NotFound(_) => match &self.inputs.state_problem {
                Some(problem) => {
                    format!("there is no such skill now; {} ({})", problem.message, problem.path)
                }
                None => "there is no such skill; `skillcar why NAME` looks further".into(),
            },
        }
    }

    fn describe_closed(&self, namespace: &Namespace, reason: Reason) -> String {
        let label = namespace.label().unwrap_or_default();
        match (namespace.owner(), self.inputs.settings.roots_switched_off_by()) {
            (Owner::Root(_), Some(layer)) => {
                let cure =
                    if layer.scope == Scope::User { "run `skillcar root all on`" } else { "change it there" };
                format!("all roots are off, by skills.additionalRoots in {}; {cure}", layer.path.display())
            }
            (Owner::Root(_), None) if reason == Reason::RootOff => {
                format!("the root {label} is switched off; run `skillcar root set {label} --skills on`")
            }
            (Owner::Root(root), None) => {
                format!("the root {label} is {}: {}", root.state, root.detail.as_deref().unwrap_or_default())
            }
            (Owner::Extension(input), _) => {
                let extension = &input.extension;
                format!(
                    "the extension {label} is {}: {}",
                    extension.state,
                    extension.detail.as_deref().unwrap_or_default()
                )
            }
            (Owner::Workspace, _) => reason.to_string(),
        }
    }

    fn describe_row(&self, namespace: &Namespace, row: &Row, caller: Caller) -> String {
        let skill = &row.skill;
        let by_switches = || self.describe_decision(namespace, row);
        match skill.refusal(caller) {
            Some(Reason::Shadowed) if let Some(root) = &namespace.plan.taken_by => {
                format!("the root {root} has this extension's name as its aliasId; change the aliasId")
            }
            Some(Reason::Shadowed) => {
                format!(
                    "{} holds this name; rename one of them",
                    skill.shadowed_by.as_deref().unwrap_or_default()
                )
            }
            Some(Reason::Reserved) => {
                "the host keeps this name for a command of its own; rename the skill".into()
            }
            Some(Reason::NotUserInvocable) => {
                format!("only the model may use it, by user-invocable in {}", skill.path)
            }
            Some(Reason::NotModelInvocable) => format!(
                "only the user may use it, by disable-model-invocation or unreadable paths in {}, or by agents/openai.yaml beside it",
                skill.path
            ),
            Some(Reason::PathGated) => format!(
                "it is hidden from the model until the host reports a touched file that matches {}",
                skill.paths.as_deref().unwrap_or_default().join(", ")
            ),
            Some(_) | None => by_switches(),
        }
    }

    fn describe_decision(&self, namespace: &Namespace, row: &Row) -> String {
        let (label, name, reference) =
            (namespace.label().unwrap_or_default(), &row.skill.name, &row.skill.reference);
        let layer = |scope| self.inputs.settings.layer(scope);
        let listed = |list: &str, Entry { scope, text }| {
            let path = layer(scope).map(|layer| layer.path.display().to_string()).unwrap_or_default();
            format!("by \"{text}\" in skills.{list} of the {scope} settings, {path}")
        };
        let turn_on = format!("run `skillcar extension state {label} --on {name}`");
        match namespace.decision(row) {
            Decision::InactiveExtension => {
                format!(
                    "it is off because the extension {label} is inactive; run `skillcar extension enable {label}`"
                )
            }
            Decision::Untrusted => {
                "it is off because it comes from a workspace that is not trusted; trust the workspace".into()
            }
            Decision::SettingsUnreadable(scope) => {
                let fault = layer(scope).and_then(|layer| layer.fault()).unwrap_or_default();
                format!("every skill is off until the {scope} settings can be read: {fault}")
            }
            Decision::Disabled(entry) => {
                let cure = match entry.scope {
                    Scope::Workspace => format!("run `skillcar reset {}`", entry.text),
                    Scope::User => format!("run `skillcar reset --user {}`", entry.text),
                    Scope::System | Scope::SystemDefaults => "only an administrator can change that".into(),
                };
                format!("it is off {}; {cure}", listed("disabled", entry))
            }
            Decision::Enabled(entry) => format!("it is on {}", listed("enabled", entry)),
            Decision::DefaultDisabled(entry) => {
                format!("it is off {}; run `skillcar enable {reference}`", listed("defaultDisabled", entry))
            }
            Decision::Overridden(false) => format!("it is off by this workspace's override; {turn_on}"),
            Decision::Overridden(true) => "it is on by this workspace's override".into(),
            Decision::Declared(false) => {
                format!("it is off by skillStates in the manifest of {label}; {turn_on}")
            }
            Decision::Declared(true) | Decision::Unmentioned => "it is on".into(),
        }
    }
}

fn describe_broken(found: &SkillFile) -> String {
    let error = found.problems.iter().find(|problem| problem.severity == Severity::Error);
    error.map_or_else(String::new, |error| {
        format!("it cannot be loaded: {}: {}", error.location(), error.message)
    })
}

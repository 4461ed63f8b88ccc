//! Why a skill can or cannot be used, in words for the person: what decided, and how to change it.

use super::skill_view::RuledName;
use super::{Catalog, Lookup, Namespace, Owner, SkillView};
use crate::discovery::SkillFile;
use crate::model::decision::Scope;
use crate::model::problem::Severity;
use crate::model::rules::{Decision, List, Origin};
use crate::model::skill::{Caller, Reason};

impl Catalog {
    /// One sentence on what `lookup` means for `caller`. It may name commands, so the model never gets it.
    pub fn describe(&self, lookup: Lookup<'_>, caller: Caller) -> String {
        match lookup {
            Lookup::Skill(skill) => self.describe_skill(skill, caller),
            Lookup::Broken(file, _) => describe_broken(file),
            Lookup::Closed(namespace, _) => self.describe_closed(namespace),
            Lookup::NotFound(_) => match &self.inputs.state_problem {
                Some(problem) => {
                    format!("there is no such skill now; {} ({})", problem.message, problem.path)
                }
                None => "there is no such skill; `skillcar why NAME` looks further".into(),
            },
        }
    }

    fn describe_closed(&self, namespace: &Namespace) -> String {
        let label = namespace.label.as_deref().unwrap_or_default();
        let unavailable = |kind: &str, state, detail: &Option<String>| {
            format!("the {kind} {label} is {state}: {}", detail.as_deref().unwrap_or_default())
        };
        match (&namespace.owner, self.inputs.settings.roots_switched_off_by()) {
            (Owner::Root(_), Some(layer)) => {
                let advice =
                    if layer.scope == Scope::User { "run `skillcar root all on`" } else { "change it there" };
                format!("all roots are off, by skills.additionalRoots in {}; {advice}", layer.path.display())
            }
            (Owner::Root(_), None) if namespace.closed == Some(Reason::RootOff) => {
                format!("the root {label} is switched off; run `skillcar root set {label} --skills on`")
            }
            (Owner::Root(root), None) => unavailable("root", root.state, &root.detail),
            (Owner::Extension(input), _) => {
                unavailable("extension", input.extension.state, &input.extension.detail)
            }
            (Owner::Workspace, _) => String::new(),
        }
    }

    fn describe_skill(&self, skill: SkillView<'_>, caller: Caller) -> String {
        let path = skill.file.path.display();
        match skill.refusal(caller) {
            Some(Reason::Shadowed) => skill.namespace.describe_clash().unwrap_or_else(|| {
                let winner = skill.shadowed_by().unwrap_or(&skill.file.path);
                format!("{} holds this name; rename one of them", winner.display())
            }),
            Some(Reason::Reserved) => {
                "the host keeps this name for a command of its own; rename the skill".into()
            }
            Some(Reason::NotUserInvocable) => {
                format!("only the model may use it, by user-invocable in {path}")
            }
            Some(Reason::NotModelInvocable) => format!(
                "only the user may use it, by disable-model-invocation or unreadable paths in {path}, or by agents/openai.yaml beside it"
            ),
            Some(Reason::PathGated) => format!(
                "it is hidden from the model until the host reports a touched file that matches {}",
                skill.header.paths.join(", ")
            ),
            Some(_) | None => {
                let (name, decision) = skill.decision();
                let cause = self.describe_decision(name, decision);
                match name.inputs.key == skill.own_name().inputs.key {
                    true => cause,
                    false => format!("it is a link to {}, and {cause}", name.reference()),
                }
            }
        }
    }

    fn describe_decision(&self, name: RuledName<'_>, decision: Decision<'_>) -> String {
        let label = name.namespace.label.as_deref().unwrap_or_default();
        let layer = |scope| self.inputs.settings.layer(scope);
        let turn_on = format!("run `skillcar extension state {label} --on {}`", name.inputs.key.name);
        let is_on = decision.disabled_reason().is_none();
        match decision.origin() {
            Some(Origin::ClosedNamespace) => self.describe_closed(name.namespace),
            Some(Origin::InactiveExtension) => {
                format!(
                    "it is off because the extension {label} is inactive; run `skillcar extension enable {label}`"
                )
            }
            Some(Origin::UntrustedWorkspace) => {
                "it is off because it comes from a workspace that is not trusted; trust the workspace".into()
            }
            Some(&Origin::UnreadableSettings(scope)) => {
                let fault = layer(scope).and_then(|layer| layer.fault()).unwrap_or_default();
                format!("every skill is off until the {scope} settings can be read: {fault}")
            }
            Some(&Origin::Settings(scope, list)) => {
                let entry = decision.entry.map_or("", |entry| &entry.text);
                let path = layer(scope).map(|layer| layer.path.display().to_string()).unwrap_or_default();
                let cause = format!("by \"{entry}\" in skills.{list} of the {scope} settings, {path}");
                match (list, scope) {
                    (List::Enabled, _) => format!("it is on {cause}"),
                    (List::DefaultDisabled, _) => {
                        format!("it is off {cause}; run `skillcar enable {}`", name.reference())
                    }
                    (List::Disabled, Scope::Workspace) => {
                        format!("it is off {cause}; run `skillcar reset {entry}`")
                    }
                    (List::Disabled, Scope::User) => {
                        format!("it is off {cause}; run `skillcar reset --user {entry}`")
                    }
                    (List::Disabled, _) => {
                        format!("it is off {cause}; only an administrator can change that")
                    }
                }
            }
            Some(Origin::Override) if is_on => "it is on by this workspace's override".into(),
            Some(Origin::Override) => format!("it is off by this workspace's override; {turn_on}"),
            Some(Origin::Manifest) if !is_on => {
                format!("it is off by skillStates in the manifest of {label}; {turn_on}")
            }
            Some(Origin::Manifest) | None => "it is on".into(),
        }
    }
}

impl Namespace {
    /// Says that a root holds this extension's name, if one does.
    pub(super) fn describe_clash(&self) -> Option<String> {
        let root = self.taken_by.as_ref()?;
        Some(format!("the root {root} has this extension's name as its aliasId; change the aliasId"))
    }
}

fn describe_broken(file: &SkillFile) -> String {
    let error = file.problems.iter().find(|problem| problem.severity == Severity::Error);
    error.map_or_else(String::new, |error| {
        format!("it cannot be loaded: {}: {}", error.location(), error.message)
    })
}

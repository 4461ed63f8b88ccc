//! Why a skill can or cannot be used, in words for the person: what decided, and how to change it.

use crate::catalog::{Catalog, Lookup, Namespace, Owner, RuledName, SkillView, WORKSPACE_MISSING};
use crate::discovery::SkillFile;
use crate::model::decision::Scope;
use crate::model::problem::Severity;
use crate::model::rules::{Decision, Origin};
use crate::model::skill::{Caller, Reason};

const ONLY_AN_ADMINISTRATOR: &str = "only an administrator can change that";

/// One sentence on what `lookup` means for `caller`. It may name commands, so the model never gets it.
pub fn describe(catalog: &Catalog, lookup: Lookup<'_>, caller: Caller) -> String {
    match lookup {
        Lookup::Skill(skill) => {
            describe_exclusion(skill, caller).unwrap_or_else(|| describe_skill(catalog, skill, caller))
        }
        Lookup::Broken(file, _) => describe_broken(file),
        Lookup::Closed(namespace, _) => describe_closed(catalog, namespace),
        Lookup::NotFound(_) => match &catalog.inputs.state_problem {
            Some(problem) => {
                format!("there is no such skill now; {} ({})", problem.message, problem.path)
            }
            None => "there is no such skill; `skillcar why NAME` looks further".into(),
        },
    }
}

fn describe_closed(catalog: &Catalog, namespace: &Namespace) -> String {
    let label = namespace.label.as_deref().unwrap_or_default();
    let unavailable = |kind: &str, state, detail: &Option<String>| {
        format!("the {kind} {label} is {state}: {}", detail.as_deref().unwrap_or_default())
    };
    match (&namespace.owner, catalog.inputs.settings.roots_switched_off_by()) {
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

fn describe_skill(catalog: &Catalog, skill: SkillView<'_>, caller: Caller) -> String {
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
        Some(Reason::NotModelInvocable) if let Some((name, decision)) = skill.hidden_from_model() => {
            let scopes = name.namespace.rules.hiding_scopes(name.inputs);
            format!(
                "only the user may use it, {}; {}",
                describe_entry(catalog, decision),
                advice(name, &scopes)
            )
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
            let cause = describe_decision(catalog, name, decision);
            match name.inputs.key == skill.own_name().inputs.key {
                true => cause,
                false => format!("it is a link to {}, and {cause}", name.reference()),
            }
        }
    }
}

/// Names the entry of a scope's list that decided.
fn describe_entry(catalog: &Catalog, decision: Decision<'_>) -> String {
    let (Some(&Origin::Settings(scope, list)), Some(entry)) = (decision.origin(), decision.entry) else {
        return String::new();
    };
    let path =
        catalog.inputs.settings.layer(scope).map(|it| it.path.display().to_string()).unwrap_or_default();
    format!("by \"{}\" in skills.{list} of the {scope} settings, {path}", entry.text)
}

fn describe_decision(catalog: &Catalog, name: RuledName<'_>, decision: Decision<'_>) -> String {
    let label = name.namespace.label.as_deref().unwrap_or_default();
    let layer = |scope| catalog.inputs.settings.layer(scope);
    let is_on = decision.disabled_reason().is_none();
    let way_on = name.namespace.rules.way_on(name.inputs, Scope::Personal);
    // The rule that decided may hide one that no switch lifts, which is then the one to name.
    let decision = way_on.as_ref().err().copied().unwrap_or(decision);
    let turn_on = way_on.map_or(ONLY_AN_ADMINISTRATOR.into(), |way| advice(name, &way.blocking_scopes));
    match decision.origin() {
        Some(Origin::MissingWorkspace) => WORKSPACE_MISSING.into(),
        Some(Origin::UnknownProfile) => {
            catalog.inputs.settings.profile_problem().map(|it| it.message).unwrap_or_default()
        }
        Some(Origin::Profile) => {
            let choice = catalog.inputs.settings.profile_choice();
            let profile = choice.map(|it| format!("{}, {}", it.name, it.describe())).unwrap_or_default();
            format!("it is off because it is not in the profile {profile}; {turn_on}")
        }
        Some(Origin::ClosedNamespace) => describe_closed(catalog, name.namespace),
        Some(Origin::InactiveExtension) => {
            format!(
                "it is off because the extension {label} is inactive; run `skillcar extension enable {label}`"
            )
        }
        Some(Origin::Session) => "the host has turned it off for this conversation".into(),
        Some(Origin::UntrustedWorkspace) => {
            "it is off because it comes from a workspace that is not trusted; trust the workspace".into()
        }
        Some(&Origin::UnreadableSettings(scope)) => {
            let fault = layer(scope).and_then(|layer| layer.fault()).unwrap_or_default();
            format!("every skill is off until the {scope} settings can be read: {fault}")
        }
        Some(Origin::Settings(..)) if is_on => format!("it is on {}", describe_entry(catalog, decision)),
        Some(Origin::Settings(..)) => format!("it is off {}; {turn_on}", describe_entry(catalog, decision)),
        Some(Origin::Override) if is_on => "it is on by this workspace's override".into(),
        Some(Origin::Override) => format!("it is off by this workspace's override; {turn_on}"),
        Some(Origin::Manifest) if !is_on => {
            format!("it is off by skillStates in the manifest of {label}; {turn_on}")
        }
        Some(Origin::Manifest) | None => "it is on".into(),
    }
}

/// Says what keeps the skill out of the session's share, unless skillcar's own rules already do.
fn describe_exclusion(skill: SkillView<'_>, caller: Caller) -> Option<String> {
    let agent = skill.catalog.inputs.options.agent?;
    let is_cause = skill.refusal(caller).is_some() && skill.own_status().refusal(caller).is_none();
    let extension = skill.extension().map(|input| input.extension.name.as_str());
    Some(skill.exclusion(agent).filter(|_| is_cause)?.describe(agent, extension))
}

/// The command that lifts a skill from the lists of all these scopes.
fn advice(name: RuledName<'_>, scopes: &[Scope]) -> String {
    let warning =
        if scopes.contains(&Scope::Workspace) { ", which edits the file that your team shares" } else { "" };
    match Scope::lifting_all(scopes) {
        Some(Scope::User) => format!("run `skillcar enable --user {}`{warning}", name.reference()),
        Some(_) => format!("run `skillcar enable {}`{warning}", name.reference()),
        None => ONLY_AN_ADMINISTRATOR.into(),
    }
}

fn describe_broken(file: &SkillFile) -> String {
    let error = file.problems.iter().find(|problem| problem.severity == Severity::Error);
    error.map_or_else(String::new, |error| {
        format!("it cannot be loaded: {}: {}", error.location(), error.message)
    })
}

//! One skill as one session sees it: the facts of its file, and a status that is worked out on demand.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use super::{Catalog, Namespace, ScannedSource};
use crate::discovery::SkillFile;
use crate::disk;
use crate::header::Header;
use crate::model::rules::{Decision, DecisionInputs};
use crate::model::skill::{self, Caller, Reason, Skill, SourceKind, Status};
use crate::text::tokens;

/// A handle on a loadable skill in a catalog. It is cheap to copy.
#[derive(Clone, Copy)]
pub struct SkillView<'a> {
    pub catalog: &'a Catalog,
    pub namespace: &'a Namespace,
    pub source: &'a ScannedSource,
    pub file: &'a Arc<SkillFile>,
    pub header: &'a Header,
    /// The namesake in the same namespace that takes precedence.
    pub beaten_by: Option<&'a SkillFile>,
}

/// A skill's name in one namespace, with what the rules need to turn it on or off.
#[derive(Clone, Copy)]
pub struct RuledName<'a> {
    pub namespace: &'a Namespace,
    pub inputs: DecisionInputs<'a>,
}

impl<'a> RuledName<'a> {
    pub fn decision(self) -> Decision<'a> {
        self.namespace.rules.decide(self.inputs)
    }

    /// The rule that hides this name from the model, if any does.
    pub fn hiding(self) -> Option<Decision<'a>> {
        self.namespace.rules.hiding(self.inputs)
    }

    pub fn reference(self) -> String {
        skill::reference(self.namespace.label.as_deref(), self.inputs.key.name)
    }
}

impl<'a> SkillView<'a> {
    /// What a person types for the skill, such as `/api:deploy`.
    pub fn reference(self) -> String {
        skill::reference(self.namespace.label.as_deref(), &self.header.name)
    }

    /// What a model or a host loads the skill by. It stays the same when a root's aliasId changes.
    pub fn id(self) -> String {
        let id = [self.namespace.id_prefix.as_str(), &self.header.name].concat();
        if self.namespace.taken_ids.contains(&id) { self.reference() } else { id }
    }

    /// The path of the skill, or of the root, that holds this skill's name.
    pub fn shadowed_by(self) -> Option<&'a Path> {
        self.namespace.taken_by.as_deref().map(Path::new).or(self.beaten_by.map(|file| &*file.path))
    }

    /// The skill's name in its own namespace.
    pub fn own_name(self) -> RuledName<'a> {
        self.name_in(self.namespace, &self.file.key)
    }

    /// The names that the file has where a project's link reaches it: in a root, an extension or a
    /// user folder. The skill is on only if it is on under each.
    pub fn names_at_link_target(self) -> impl Iterator<Item = RuledName<'a>> {
        let is_project_link = self.source.label.kind == SourceKind::Project && self.file.is_linked();
        let namespaces = if is_project_link { &self.catalog.namespaces[..] } else { &[] };
        namespaces.iter().filter_map(move |namespace| Some(self.name_in(namespace, self.key_in(namespace)?)))
    }

    fn key_in(self, namespace: &'a Namespace) -> Option<&'a str> {
        let (real, origin) = (&*self.file.real, self.catalog.origin());
        let folder = self.catalog.real_folder_of(namespace);
        if folder.is_some_and(|folder| disk::below(real, folder).is_none()) {
            return None;
        }
        let mut others = namespace.sources.iter().filter(|it| it.label.kind != SourceKind::Project);
        let scanned = others.find_map(|source| source.scan.file_at(real));
        // A root that holds the whole workspace does not own the workspace's files.
        let is_owned = folder.is_some_and(|folder| !(origin.starts_with(folder) && real.starts_with(origin)));
        scanned.or(is_owned.then_some(self.file)).map(|file| file.key.as_str())
    }

    fn name_in(self, namespace: &'a Namespace, name: &'a str) -> RuledName<'a> {
        let key = namespace.key_of(name);
        let is_untrusted = self.catalog.is_untrusted(self.source, self.file);
        RuledName { namespace, inputs: DecisionInputs { key, is_untrusted } }
    }

    /// The rule that says whether the skill is on, and the name under which it applied.
    pub fn decision(self) -> (RuledName<'a>, Decision<'a>) {
        let decide = |name: RuledName<'a>| (name, name.decision());
        let is_off = |(_, decision): &(_, Decision<'_>)| decision.disabled_reason().is_some();
        let own = decide(self.own_name());
        if is_off(&own) { own } else { self.names_at_link_target().map(decide).find(is_off).unwrap_or(own) }
    }

    /// The rule that hides the skill from the model, and the name under which it applied.
    pub fn hidden_from_model(self) -> Option<(RuledName<'a>, Decision<'a>)> {
        let mut names = [self.own_name()].into_iter().chain(self.names_at_link_target());
        names.find_map(|name| Some((name, name.hiding()?)))
    }

    /// The skill's status. If the session serves one agent, that agent's own switches count too.
    pub fn status(self) -> Status {
        self.catalog
            .inputs
            .options
            .agent
            .map_or_else(|| self.own_status(), |agent| self.status_in_share(agent))
    }

    /// The status by skillcar's own rules alone.
    pub fn own_status(self) -> Status {
        let (_, decision) = self.decision();
        let reserved_names = &self.catalog.inputs.options.reserved_names;
        Status {
            is_shadowed: self.shadowed_by().is_some(),
            disabled_reason: decision.disabled_reason(),
            locked_scope: decision.locked_scope(),
            user_invocable: self.header.user_invocable,
            model_invocable: self.header.model_invocable && self.hidden_from_model().is_none(),
            is_reserved: self.namespace.label.is_none() && reserved_names.contains(&self.file.key),
            is_path_gated: self.catalog.is_path_gated(self.source, self.header),
        }
    }

    /// The first reason why `caller` may not use this skill.
    pub fn refusal(self, caller: Caller) -> Option<Reason> {
        self.status().refusal(caller)
    }

    /// Whether the skill is in the model's listing. A skill with `paths` is left out for a client that
    /// cannot report touched files, and is found only by search there.
    pub fn is_advertised(self) -> bool {
        self.refusal(Caller::Model).is_none()
            && (self.header.paths.is_empty() || self.catalog.inputs.options.reports_touched_paths)
    }

    /// About what the skill's line in the listing costs the model.
    pub fn tokens(self) -> usize {
        let (label, header) = (self.namespace.label.as_deref(), self.header);
        let name = [label.unwrap_or_default(), label.map_or("", |_| ":"), &header.name];
        tokens::of_line(&name, &header.description, header.when_to_use.as_deref())
    }

    /// The skill as clients get it.
    pub fn to_skill(self) -> Skill {
        let (header, status) = (self.header, self.status());
        Skill {
            id: self.id(),
            reference: self.reference(),
            name: header.name.clone(),
            description: header.description.clone(),
            path: text_of(&self.file.path),
            source: self.source.label.clone(),
            user_invocable: status.user_invocable,
            model_invocable: status.model_invocable,
            enabled: status.disabled_reason.is_none(),
            disabled_reason: status.disabled_reason,
            locked_scope: status.locked_scope,
            shadowed_by: self.shadowed_by().map(text_of),
            argument_hint: header.argument_hint.clone(),
            paths: (!header.paths.is_empty()).then(|| header.paths.clone()),
            reserved: status.is_reserved.then_some(true),
            path_gated: status.is_path_gated.then_some(true),
            when_to_use: header.when_to_use.clone(),
            base_dir: text_of(self.file.base_dir()),
            agents: self.agents(),
            agent_name: self.agent_name().map(str::to_owned),
            tokens: self.tokens(),
        }
    }

    /// Orders two skills as their references sort, without building the references.
    pub fn compare_references(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self.namespace, other.namespace) {
            return self.header.name.cmp(&other.header.name);
        }
        let bytes = |skill: &Self| {
            let label = skill.namespace.label.iter().flat_map(|label| label.bytes().chain([b':']));
            label.chain(skill.header.name.bytes())
        };
        bytes(self).cmp(bytes(other))
    }
}

/// Checking that a path is text is several times faster than the lossy conversion.
fn text_of(path: &Path) -> String {
    path.to_str().map_or_else(|| path.to_string_lossy().into_owned(), str::to_owned)
}

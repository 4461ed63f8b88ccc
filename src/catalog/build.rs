//! Assembles a catalog from a session's inputs and the scans of its sources.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{Catalog, ExtensionInput, Inputs, Namespace, Owner, RootInput, ScannedSource, TouchedPaths};
use crate::agents::Views;
use crate::discovery::{Scan, Source};
use crate::model::root::Availability;
use crate::model::rules::{Origin, Rule, Rules};
use crate::model::skill::{Reason, SkillSource, SourceKind};
use crate::model::{alias, name};

impl Catalog {
    /// `scans` has one scan for each of [`Inputs::sources`], in that order.
    pub fn build(inputs: Arc<Inputs>, scans: Vec<Arc<Scan>>, touched: &mut TouchedPaths) -> Self {
        let sourced = inputs.sources().cloned().zip(scans.iter().cloned()).collect();
        let agents = Views::new(inputs.agents.clone(), sourced);
        let scans = inputs.sources().map(Arc::as_ptr).zip(scans).collect();
        let builder = Builder { inputs: &inputs, rules: inputs.rules(), scans };
        let mut namespaces = vec![builder.bare()];
        namespaces.extend(inputs.roots.iter().map(|root| builder.root(root)));
        namespaces.extend(inputs.extensions.iter().map(|extension| builder.extension(extension)));

        let mut catalog = Self {
            generation: 1,
            agents,
            inputs,
            open_gates: touched.open_gates(namespaces.iter().flat_map(|namespace| &namespace.sources)),
            namespaces,
            by_label: HashMap::new(),
        };
        for position in 1..catalog.namespaces.len() {
            catalog.settle_name_clashes(position);
        }
        catalog
    }

    /// The catalog of the same files under other inputs, which must have the same sources.
    pub fn with_inputs(&self, inputs: Inputs) -> Self {
        let scans: HashMap<_, _> = self.sources().map(|it| (Arc::as_ptr(&it.source), &it.scan)).collect();
        let scan_of = |source| scans.get(&Arc::as_ptr(source)).map(|&scan| scan.clone()).unwrap_or_default();
        let scans = inputs.sources().map(scan_of).collect();
        let catalog = Self::build(Arc::new(inputs), scans, &mut TouchedPaths::default());
        Self { generation: self.generation, open_gates: self.open_gates.clone(), ..catalog }
    }

    /// An earlier namespace keeps its label, and a bare skill keeps its name as its id.
    fn settle_name_clashes(&mut self, position: usize) {
        let namespace = &self.namespaces[position];
        let holder = namespace.label_key.clone().map(|key| *self.by_label.entry(key).or_insert(position));
        let taken_by = holder.filter(|holder| *holder != position).map(|holder| {
            self.namespaces[holder].owner.folder().unwrap_or(Path::new("")).display().to_string()
        });
        let prefix = &namespace.id_prefix;
        let clashing =
            self.skills_from(&self.namespaces[0], prefix).take_while(|it| it.file.key.starts_with(prefix));
        let taken_ids = clashing.map(|skill| skill.header.name.clone()).collect();
        let namespace = &mut self.namespaces[position];
        (namespace.taken_by, namespace.taken_ids) = (taken_by, taken_ids);
    }
}

struct Builder<'a> {
    inputs: &'a Inputs,
    /// The rules that hold in every namespace.
    rules: Rules,
    scans: HashMap<*const Source, Arc<Scan>>,
}

impl Builder<'_> {
    fn bare(&self) -> Namespace {
        let projects = self.inputs.projects.iter().map(|project| ScannedSource {
            withheld: project.withheld.clone(),
            ..self.source(SourceKind::Project, None, &project.source, &project.folder)
        });
        let user = self.source(SourceKind::User, None, &self.inputs.user, &self.inputs.options.origin);
        let directories = (self.inputs.directories.iter())
            .map(|(kind, it)| self.source(*kind, None, it, &self.inputs.options.origin));
        namespace(
            Owner::Workspace,
            None,
            String::new(),
            self.rules.clone(),
            projects.chain([user]).chain(directories).collect(),
        )
    }

    fn root(&self, RootInput { root, source, .. }: &RootInput) -> Namespace {
        let id_prefix = alias::root_id_prefix(&self.inputs.options.origin, &root.id);
        let sources = source.iter().map(|it| self.source(SourceKind::Root, Some(&root.id), it, &it.boundary));
        let owner = Owner::Root(root.clone());
        let open =
            namespace(owner, root.alias_id.as_deref(), id_prefix, self.rules.clone(), sources.collect());
        if source.is_some() {
            open
        } else if !self.inputs.settings.additional_roots() {
            closed(open, Reason::RootsOff)
        } else if root.skills_enabled == Some(false) && root.state != Availability::Invalid {
            closed(open, Reason::RootOff)
        } else {
            closed(open, Reason::RootUnavailable)
        }
    }

    fn extension(&self, input: &Arc<ExtensionInput>) -> Namespace {
        let (id, name, origin) = (&input.extension.id, &input.extension.name, &self.inputs.options.origin);
        let sources = input.source.iter().map(|it| self.source(SourceKind::Extension, Some(id), it, origin));
        let owner = Owner::Extension(input.clone());
        let open =
            namespace(owner, Some(name), format!("ext-{id}-"), input.rules(&self.rules), sources.collect());
        if input.source.is_some() { open } else { closed(open, Reason::InactiveExtension) }
    }

    fn source(
        &self,
        kind: SourceKind,
        id: Option<&str>,
        source: &Arc<Source>,
        glob_base: &Path,
    ) -> ScannedSource {
        ScannedSource {
            label: SkillSource { kind, id: id.map(Arc::from) },
            source: source.clone(),
            scan: self.scans.get(&Arc::as_ptr(source)).cloned().unwrap_or_default(),
            glob_base: glob_base.to_owned(),
            withheld: Vec::new(),
        }
    }
}

fn namespace(
    owner: Owner,
    label: Option<&str>,
    id_prefix: String,
    rules: Rules,
    sources: Vec<ScannedSource>,
) -> Namespace {
    Namespace {
        owner,
        label: label.map(str::to_owned),
        label_key: label.map(|label| name::key(label).into_owned()),
        closed: None,
        sources,
        rules,
        id_prefix,
        taken_by: None,
        taken_ids: Vec::new(),
    }
}

/// A closed namespace has no skills, but its rule still binds a link that reaches into its folder.
fn closed(namespace: Namespace, reason: Reason) -> Namespace {
    let rules = Rules(vec![Rule::all_off(reason, Origin::ClosedNamespace)]);
    Namespace { closed: Some(reason), rules, ..namespace }
}

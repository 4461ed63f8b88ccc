//! Assembles a session's namespaces into one catalog.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::plan::{Part, Plan};
use super::{ExtensionInput, Inputs, Namespace, Owner, RootInput, Row};
use crate::discovery::{Scan, Source};
use crate::model::problem::{Problem, ProblemCode};
use crate::model::root::{Availability, Root};
use crate::model::skill::{Reason, Skill, SkillSource, SourceKind};
use crate::model::{alias, name};
use crate::text::search::Index;

pub struct Catalog {
    pub generation: u64,
    pub inputs: Arc<Inputs>,
    /// The bare namespace, then one for each root in order, then one for each extension.
    pub namespaces: Vec<Arc<Namespace>>,
    /// Positions in `namespaces`, by [`name::key`].
    pub(super) by_label: HashMap<String, usize>,
    sorted: OnceLock<Vec<Arc<Skill>>>,
    pub(super) search_index: OnceLock<Arc<Index>>,
}

impl Catalog {
    /// Whatever comes out as in one of `donors` is shared with it. The first is this session's last.
    pub fn build(inputs: Arc<Inputs>, scan_of: impl Fn(&Arc<Source>) -> Arc<Scan>, donors: &[&Self]) -> Self {
        let mut earlier: HashMap<&str, Vec<&Arc<Namespace>>> = HashMap::new();
        for namespace in donors.iter().flat_map(|donor| &donor.namespaces) {
            earlier.entry(&namespace.plan.id_prefix).or_default().push(namespace);
        }
        let earlier = |plan: &Plan| earlier.get(plan.id_prefix.as_str()).map_or(&[][..], Vec::as_slice);
        let shared = |plan: &Plan| earlier(plan).iter().find(|it| it.plan == *plan).map(|&same| same.clone());
        let build = |plan: Plan| {
            let earlier = earlier(&plan).first().map(|it| it.as_ref());
            Arc::new(Namespace::build(plan, earlier))
        };

        let planner = Planner { inputs: &inputs, scan_of: &scan_of };
        let bare = planner.bare();
        let bare = shared(&bare).unwrap_or_else(|| build(bare));
        let mut by_label: HashMap<String, usize> = HashMap::new();
        let mut plans: Vec<Plan> = Vec::new();
        let roots = inputs.roots.iter().map(|root| planner.root(root));
        for mut plan in roots.chain(inputs.extensions.iter().map(|extension| planner.extension(extension))) {
            if let Some(label) = &plan.label {
                let holder = *by_label.entry(name::key(label).into_owned()).or_insert(plans.len() + 1);
                plan.taken_by = plans.get(holder - 1).map(|holder| holder.owner.place().to_owned());
            }
            plan.taken_ids =
                bare.rows_with_prefix(&plan.id_prefix).iter().map(|row| row.skill.id.clone()).collect();
            plans.push(plan);
        }
        let mut namespaces = vec![bare];
        let realise = |plan: Plan| shared(&plan).unwrap_or_else(|| build(plan));
        // Waking the other cores costs more than a few namespaces do.
        namespaces.par_extend(plans.into_par_iter().with_min_len(4).map(realise));
        Self {
            generation: 0,
            inputs,
            namespaces,
            by_label,
            sorted: OnceLock::new(),
            search_index: OnceLock::new(),
        }
    }

    /// A copy without the caches, cheap to keep for later comparison.
    pub fn outline(&self) -> Self {
        Self {
            generation: self.generation,
            inputs: self.inputs.clone(),
            namespaces: self.namespaces.clone(),
            by_label: self.by_label.clone(),
            sorted: OnceLock::new(),
            search_index: OnceLock::new(),
        }
    }

    pub fn origin(&self) -> &Path {
        &self.inputs.options.origin
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.namespaces.iter().flat_map(|namespace| &namespace.rows)
    }

    /// Every skill, on or off, by reference.
    pub fn skills(&self) -> &[Arc<Skill>] {
        self.sorted.get_or_init(|| {
            let mut skills: Vec<_> = self.rows().map(|row| row.skill.clone()).collect();
            skills.sort_by(|a, b| a.reference.cmp(&b.reference));
            skills
        })
    }

    pub fn roots(&self) -> Vec<Root> {
        let counted = |(input, namespace): (&RootInput, &Arc<Namespace>)| Root {
            skill_count: input.source.as_ref().map(|_| namespace.rows.len()),
            ..input.root.clone()
        };
        self.inputs.roots.iter().zip(&self.namespaces[1..]).map(counted).collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems: Vec<_> = self.inputs.state_problem.iter().cloned().collect();
        problems.extend(self.inputs.settings.layers.iter().flat_map(|layer| layer.problems.clone()));
        for namespace in &self.namespaces {
            problems.extend(owner_problem(&namespace.plan));
            problems.extend_from_slice(&namespace.problems);
        }
        problems.sort_by(|a, b| (&a.path, a.line, a.code).cmp(&(&b.path, b.line, b.code)));
        problems.dedup();
        problems
    }
}

impl Owner {
    /// The folder of a root or an extension.
    pub fn place(&self) -> &str {
        match self {
            Self::Workspace => "",
            Self::Root(root) => root.path.as_deref().unwrap_or_default(),
            Self::Extension(input) => &input.extension.path,
        }
    }
}

fn owner_problem(plan: &Plan) -> Option<Problem> {
    let place = Path::new(plan.owner.place());
    match &plan.owner {
        Owner::Workspace => None,
        Owner::Root(root) => {
            Some(Problem::warning(ProblemCode::RootUnavailable, place, root.detail.as_ref()?))
        }
        Owner::Extension(input) => match (&input.extension.detail, &plan.taken_by) {
            (Some(detail), _) => Some(Problem::error(ProblemCode::ExtensionUnavailable, place, detail)),
            (None, Some(root)) => {
                let message =
                    format!("the root {root} has this extension's name as its aliasId; change the aliasId");
                Some(Problem::warning(ProblemCode::NamespaceTaken, place, message))
            }
            (None, None) => None,
        },
    }
}

struct Planner<'a> {
    inputs: &'a Inputs,
    scan_of: &'a dyn Fn(&Arc<Source>) -> Arc<Scan>,
}

impl Planner<'_> {
    fn plan(&self, owner: Owner, parts: Vec<Part>) -> Plan {
        Plan {
            owner,
            label: None,
            id_prefix: String::new(),
            closed: None,
            taken_by: None,
            taken_ids: Vec::new(),
            parts,
            options: self.inputs.options.clone(),
            settings: self.inputs.settings.clone(),
        }
    }

    fn part(&self, kind: SourceKind, id: Option<&str>, source: &Arc<Source>, glob_base: &Path) -> Part {
        let label = SkillSource { kind, id: id.map(Arc::from) };
        let (scan, glob_base) = ((self.scan_of)(source), glob_base.to_owned());
        Part { label, source: source.clone(), scan, glob_base, withheld: Vec::new() }
    }

    fn bare(&self) -> Plan {
        let projects = self.inputs.projects.iter().map(|project| Part {
            withheld: project.withheld.clone(),
            ..self.part(SourceKind::Project, None, &project.source, &project.folder)
        });
        let user = self.part(SourceKind::User, None, &self.inputs.user, &self.inputs.options.origin);
        self.plan(Owner::Workspace, projects.chain([user]).collect())
    }

    fn root(&self, RootInput { root, source }: &RootInput) -> Plan {
        let closed = if source.is_some() {
            None
        } else if !self.inputs.settings.additional_roots() {
            Some(Reason::RootsOff)
        } else if root.skills_enabled == Some(false) && root.state != Availability::Invalid {
            Some(Reason::RootOff)
        } else {
            Some(Reason::RootUnavailable)
        };
        let parts =
            source.iter().map(|source| self.part(SourceKind::Root, Some(&root.id), source, &source.boundary));
        Plan {
            label: root.alias_id.clone(),
            id_prefix: alias::root_id_prefix(&self.inputs.options.origin, &root.id),
            closed,
            ..self.plan(Owner::Root(root.clone()), parts.collect())
        }
    }

    fn extension(&self, input: &Arc<ExtensionInput>) -> Plan {
        let (id, origin) = (&input.extension.id, &self.inputs.options.origin);
        let parts =
            input.source.iter().map(|source| self.part(SourceKind::Extension, Some(id), source, origin));
        Plan {
            label: Some(input.extension.name.clone()),
            id_prefix: format!("ext-{id}-"),
            closed: input.source.is_none().then_some(Reason::InactiveExtension),
            ..self.plan(Owner::Extension(input.clone()), parts.collect())
        }
    }
}

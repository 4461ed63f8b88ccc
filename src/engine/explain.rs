//! `catalog/explain`: every file that could have been a skill of some name, also where no scan goes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Engine, Recheck};
use crate::catalog::{Catalog, Lookup, Namespace, Owner};
use crate::discovery::{CachedScan, SkillFile, Source, SymlinkPolicy, fallback_name};
use crate::model::error::Result;
use crate::model::name;
use crate::model::problem::ProblemCode;
use crate::model::root::Availability;
use crate::model::skill::{self, Caller, Reason};
use crate::protocol::{Candidate, ExplainParams, Explanation};

impl Engine {
    pub fn explain(&self, params: ExplainParams) -> Result<Explanation> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::Sources)?;
        let (label, name) = skill::split_reference(&params.name);
        let (namespaces, name): (Vec<&Namespace>, _) = match (catalog.split_id(&params.name), label) {
            (Some((namespace, name)), _) => (vec![namespace], name),
            (None, None) => (catalog.namespaces.iter().map(AsRef::as_ref).collect(), name),
            (None, Some(label)) => {
                let has_label =
                    |it: &&Namespace| it.label().is_some_and(|it| name::key(it) == name::key(label));
                (catalog.namespaces.iter().map(AsRef::as_ref).filter(has_label).collect(), name)
            }
        };

        let inquiry = Inquiry {
            surveys: self.core.lock().surveys.clone(),
            catalog: &catalog,
            key: &name::key(name),
            is_qualified: namespaces.len() == 1,
        };
        let mut candidates: Vec<_> =
            namespaces.par_iter().flat_map_iter(|it| inquiry.candidates(it)).collect();
        if candidates.is_empty() {
            candidates.extend(namespaces.iter().filter_map(|it| inquiry.unsearched(it)));
        }
        if let Some(problem) = catalog.inputs.state_problem.as_ref().filter(|_| candidates.is_empty()) {
            candidates.push(refused(
                None,
                Path::new(&problem.path),
                Reason::NotFound,
                problem.message.clone(),
            ));
        }
        let mut suggestions = catalog.suggestions(label, name);
        suggestions
            .retain(|near| candidates.iter().all(|candidate| candidate.reference.as_ref() != Some(near)));
        Ok(Explanation { generation: catalog.generation, candidates, suggestions })
    }
}

struct Inquiry<'a> {
    surveys: HashMap<Arc<Source>, Arc<CachedScan>>,
    catalog: &'a Catalog,
    key: &'a str,
    /// Whether the question singles out one namespace.
    is_qualified: bool,
}

impl Inquiry<'_> {
    fn candidates(&self, namespace: &Namespace) -> Vec<Candidate> {
        if let Some(reason) = namespace.closed() {
            return self.in_closed(namespace, reason);
        }
        let rows = namespace.namesakes(self.key).iter().map(|row| {
            let reason = row.skill.refusal(Caller::User).or(row.skill.refusal(Caller::Model));
            let caller = if row.skill.refusal(Caller::User).is_some() { Caller::User } else { Caller::Model };
            let usable = [Caller::User, Caller::Model].into_iter().any(|it| row.skill.refusal(it).is_none());
            Candidate {
                reference: Some(row.skill.reference.clone()),
                path: Some(row.skill.path.clone()),
                usable,
                reason,
                detail: self.catalog.describe(Lookup::Skill(namespace, row), caller),
            }
        });
        let mut candidates: Vec<_> = rows.collect();
        for (source, scan) in namespace.scans() {
            let others = scan.skills.iter().filter(|found| self.is_about(found));
            candidates.extend(others.filter_map(|found| match &found.header {
                None => {
                    let detail = self.catalog.describe(Lookup::Broken(found, source), Caller::User);
                    Some(refused(Some(self.reference(namespace)), &found.path, Reason::InvalidSkill, detail))
                }
                Some(header) if found.key != self.key => {
                    let reference = skill::reference(namespace.label(), &header.name);
                    let detail =
                        format!("the header in this folder names it {}; use {reference}", header.name);
                    Some(refused(None, &found.path, Reason::NotFound, detail))
                }
                Some(_) => None,
            }));
            let problems = scan.problems.iter().filter(|problem| match problem.code {
                ProblemCode::TooDeep | ProblemCode::TooManyFolders | ProblemCode::TooManySkills => {
                    candidates.is_empty()
                }
                _ => Path::new(&problem.path)
                    .file_stem()
                    .is_some_and(|it| name::key(&it.to_string_lossy()) == self.key),
            });
            let problems: Vec<_> = problems
                .map(|it| refused(None, Path::new(&it.path), Reason::NotFound, it.message.clone()))
                .collect();
            candidates.extend(problems);
        }
        candidates.extend(namespace.scans().flat_map(|(source, _)| self.in_skipped_folders(source)));
        candidates
    }

    /// A root that is off is scanned for this answer alone.
    fn in_closed(&self, namespace: &Namespace, reason: Reason) -> Vec<Candidate> {
        let place = Path::new(namespace.owner().place());
        let candidate = |path: &Path| {
            let detail = self.catalog.describe(Lookup::Closed(namespace, reason), Caller::User);
            refused(Some(self.reference(namespace)), path, reason, detail)
        };
        let mut candidates = Vec::new();
        if matches!(namespace.owner(), Owner::Root(root) if root.state == Availability::Available) {
            let source = Source::new(
                place,
                SymlinkPolicy::Confined,
                self.catalog.inputs.settings.skill_folders(place),
            );
            let scan = CachedScan::new(&source).scan;
            candidates
                .extend(scan.skills.iter().filter(|it| it.key == self.key).map(|it| candidate(&it.path)));
        }
        if candidates.is_empty() && self.is_qualified {
            candidates.push(candidate(place));
        }
        candidates
    }

    /// A root or an extension that is not available may be where the skill is.
    fn unsearched(&self, namespace: &Namespace) -> Option<Candidate> {
        let state = match namespace.owner() {
            Owner::Workspace => return None,
            Owner::Root(root) => root.state,
            Owner::Extension(input) => input.extension.state,
        };
        let reason = namespace.closed().filter(|_| state != Availability::Available)?;
        let cause = self.catalog.describe(Lookup::Closed(namespace, reason), Caller::User);
        let detail = format!("it could not be looked for here: {cause}");
        Some(refused(None, Path::new(namespace.owner().place()), reason, detail))
    }

    fn in_skipped_folders(&self, source: &Source) -> Vec<Candidate> {
        let scan = self.surveys.get(source).map(|survey| survey.scan_skipped(source)).unwrap_or_default();
        let detail = "it lies in a dot-folder or in node_modules, which are not searched; move it out";
        let skipped = scan.skills.iter().filter(|found| self.is_about(found));
        skipped.map(|found| refused(None, &found.path, Reason::NotFound, detail.into())).collect()
    }

    fn is_about(&self, found: &SkillFile) -> bool {
        found.key == self.key || name::key(fallback_name(&found.path).trim_start_matches('.')) == self.key
    }

    fn reference(&self, namespace: &Namespace) -> String {
        skill::reference(namespace.label(), self.key)
    }
}

fn refused(reference: Option<String>, path: &Path, reason: Reason, detail: String) -> Candidate {
    Candidate {
        reference,
        path: Some(path.display().to_string()),
        usable: false,
        reason: Some(reason),
        detail,
    }
}

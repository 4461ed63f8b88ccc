//! `catalog/explain`: every file that could have been a skill of some name, also where no scan goes.

mod strays;

use std::path::Path;

use crate::advice;
use crate::agent_report;
use crate::agents;
use crate::catalog::{Catalog, Lookup, Namespace, Owner, ScannedSource};
use crate::discovery::{CachedScan, SKILL_FILE, SkillFile, fallback_name};
use crate::disk::Watchdog;
use crate::model::name;
use crate::model::problem::ProblemCode;
use crate::model::root::Availability;
use crate::model::skill::{self, Caller, Reason};
use crate::protocol::{AgentSync, Candidate, Explanation};
use crate::repository::{Stray, root_source};

/// `wanted` is a name, a reference or an id. `checked` holds what a sync would do for each connected agent.
pub fn explain(catalog: &Catalog, watchdog: &Watchdog, checked: &[AgentSync], wanted: &str) -> Explanation {
    let (label, name) = skill::split_reference(wanted);
    let (namespaces, name): (Vec<&Namespace>, _) = match (catalog.split_id(wanted), label) {
        (Some((namespace, name)), _) => (vec![namespace], name),
        (None, None) => (catalog.namespaces.iter().collect(), name),
        (None, Some(label)) => {
            let has_label = |it: &&Namespace| it.label_key.as_deref() == Some(&name::key(label));
            (catalog.namespaces.iter().filter(has_label).collect(), name)
        }
    };

    let query = ExplainQuery {
        watchdog,
        catalog,
        checked,
        key: &name::key(name),
        is_qualified: namespaces.len() == 1,
    };
    let mut candidates: Vec<_> = namespaces.iter().flat_map(|it| query.candidates(it)).collect();
    // Ignored folders and the insides of skills are large, so they are searched only as a last resort.
    let is_thorough = candidates.iter().all(|candidate| candidate.reference.is_none());
    for Stray { path, detail } in strays::find(catalog, watchdog, &namespaces, query.key, is_thorough) {
        let stray = refused(None, &path, Reason::NotFound, detail);
        if candidates.iter().all(|candidate| candidate.path != stray.path) {
            candidates.push(stray);
        }
    }
    if candidates.is_empty() {
        candidates.extend(namespaces.iter().filter_map(|it| query.unsearched(it)));
    }
    if let Some(problem) = catalog.inputs.state_problem.as_ref().filter(|_| candidates.is_empty()) {
        candidates.push(refused(None, Path::new(&problem.path), Reason::NotFound, problem.message.clone()));
    }
    let mut suggestions = advice::suggestions_among(catalog, label, name, |_| true);
    suggestions.retain(|near| candidates.iter().all(|candidate| candidate.reference.as_ref() != Some(near)));
    Explanation { generation: catalog.generation, candidates, suggestions }
}

/// The question which files could be the skill with one key.
struct ExplainQuery<'a> {
    watchdog: &'a Watchdog,
    catalog: &'a Catalog,
    checked: &'a [AgentSync],
    key: &'a str,
    /// Whether the question singles out one namespace.
    is_qualified: bool,
}

impl ExplainQuery<'_> {
    fn candidates(&self, namespace: &Namespace) -> Vec<Candidate> {
        if let Some(reason) = namespace.closed {
            return self.in_closed(namespace, reason);
        }
        let skills = self.catalog.namesakes(namespace, self.key).map(|skill| {
            let reason = skill.refusal(Caller::User).or(skill.refusal(Caller::Model));
            let caller = if skill.refusal(Caller::User).is_some() { Caller::User } else { Caller::Model };
            let usable = [Caller::User, Caller::Model].into_iter().any(|it| skill.refusal(it).is_none());
            Candidate {
                reference: Some(skill.reference()),
                path: Some(skill.file.path.display().to_string()),
                usable,
                reason,
                detail: advice::describe(self.catalog, Lookup::Skill(skill), caller),
                agents: Some(skill.agents()),
                agent_notes: Some(agent_report::notes(skill, self.checked)),
            }
        });
        let mut candidates: Vec<_> = skills.collect();
        for ScannedSource { source, scan, .. } in &namespace.sources {
            let others = scan.skills.iter().filter(|file| self.is_about(file));
            candidates.extend(others.filter_map(|file| match &file.header {
                None => {
                    let detail = advice::describe(self.catalog, Lookup::Broken(file, source), Caller::User);
                    Some(refused(Some(self.reference(namespace)), &file.path, Reason::InvalidSkill, detail))
                }
                Some(header) if file.key != self.key => {
                    let reference = skill::reference(namespace.label.as_deref(), &header.name);
                    let detail =
                        format!("the header in this folder names it {}; use {reference}", header.name);
                    Some(refused(None, &file.path, Reason::NotFound, detail))
                }
                Some(_) => None,
            }));
            let problems = scan.problems.iter().filter(|problem| match problem.code {
                ProblemCode::TooDeep
                | ProblemCode::TooManyFolders
                | ProblemCode::TooManySkills
                | ProblemCode::UnfetchedSubmodule => candidates.is_empty(),
                _ => Path::new(&problem.path)
                    .ancestors()
                    .find(|it| !it.ends_with(SKILL_FILE))
                    .and_then(Path::file_stem)
                    .is_some_and(|it| name::key(&it.to_string_lossy()) == self.key),
            });
            let problems: Vec<_> = problems
                .map(|it| refused(None, Path::new(&it.path), Reason::NotFound, it.message.clone()))
                .collect();
            candidates.extend(problems);
        }
        candidates
    }

    /// A root that is off is scanned for this answer alone.
    fn in_closed(&self, namespace: &Namespace, reason: Reason) -> Vec<Candidate> {
        let folder = namespace.owner.folder().unwrap_or(Path::new(""));
        let candidate = |path: &Path| {
            let detail = advice::describe(self.catalog, Lookup::Closed(namespace, reason), Caller::User);
            refused(Some(self.reference(namespace)), path, reason, detail)
        };
        let mut candidates = Vec::new();
        if let Owner::Root(root) = &namespace.owner
            && root.state == Availability::Available
        {
            let (top, stored) = (folder.to_owned(), root.folders.clone().unwrap_or_default());
            let usual = agents::skill_folders(&self.catalog.inputs.settings, folder);
            let scan = move || CachedScan::new(&root_source(&top, usual, &stored)).scan;
            let scan = self.watchdog.run(folder, scan).unwrap_or_default();
            candidates
                .extend(scan.skills.iter().filter(|it| it.key == self.key).map(|it| candidate(&it.path)));
        }
        if candidates.is_empty() && self.is_qualified {
            candidates.push(candidate(folder));
        }
        candidates
    }

    /// A root or an extension that is not available may be where the skill is.
    fn unsearched(&self, namespace: &Namespace) -> Option<Candidate> {
        let state = match &namespace.owner {
            Owner::Workspace => return None,
            Owner::Root(root) => root.state,
            Owner::Extension(input) => input.extension.state,
        };
        let reason = namespace.closed.filter(|_| state != Availability::Available)?;
        let cause = advice::describe(self.catalog, Lookup::Closed(namespace, reason), Caller::User);
        let detail = format!("it could not be looked for here: {cause}");
        Some(refused(None, namespace.owner.folder().unwrap_or(Path::new("")), reason, detail))
    }

    fn is_about(&self, file: &SkillFile) -> bool {
        file.key == self.key || name::key(fallback_name(&file.path).trim_start_matches('.')) == self.key
    }

    fn reference(&self, namespace: &Namespace) -> String {
        skill::reference(namespace.label.as_deref(), self.key)
    }
}

fn refused(reference: Option<String>, path: &Path, reason: Reason, detail: String) -> Candidate {
    Candidate {
        reference,
        path: Some(path.display().to_string()),
        usable: false,
        agents: None,
        agent_notes: None,
        reason: Some(reason),
        detail,
    }
}

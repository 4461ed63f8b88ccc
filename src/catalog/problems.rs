//! What is wrong with a catalog's settings, sources and files.

use std::path::Path;

use super::{Catalog, Namespace, Owner, SkillView};
use crate::model::decision::Scope;
use crate::model::problem::{Problem, ProblemCode, Severity};
use crate::model::rules::{List, Origin};

pub const WORKSPACE_MISSING: &str =
    "every skill is off because the workspace's folder has gone; open it where it is now";

impl Catalog {
    /// Every problem, by path and line.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems_with(self.namespaces.iter())
    }

    /// The problems that keep skills out wholesale, as opposed to those of one file.
    pub fn problems_that_withhold_skills(&self) -> Vec<Problem> {
        let mut problems = self.problems_with(std::iter::empty());
        problems.retain(|it| it.severity == Severity::Error || it.code == ProblemCode::RootUnavailable);
        let cuts_scan = |it: &&Problem| {
            matches!(
                it.code,
                ProblemCode::TooManySkills | ProblemCode::TooManyFolders | ProblemCode::Unreadable
            )
        };
        problems.extend(self.sources().flat_map(|source| &source.scan.problems).filter(cuts_scan).cloned());
        problems
    }

    /// Whether [`Self::problems`] differs from that of `earlier`. It reads only the namespaces that changed.
    pub fn has_other_problems_than(&self, earlier: &Self) -> bool {
        let changed = |catalog: &Self, other: &Self| {
            let is_same = |it: &Namespace| other.counterpart(it).is_some_and(|old| it.has_files_of(old));
            catalog.problems_with(catalog.namespaces.iter().filter(|namespace| !is_same(namespace)))
        };
        changed(self, earlier) != changed(earlier, self)
    }

    /// The problems of the configuration, and those of the files in `namespaces`.
    fn problems_with<'a>(&'a self, namespaces: impl Iterator<Item = &'a Namespace>) -> Vec<Problem> {
        let mut problems: Vec<_> = self.inputs.state_problem.iter().cloned().collect();
        problems.extend(self.inputs.agents.problems().cloned());
        problems.extend(self.inputs.settings.layers.iter().flat_map(|layer| layer.problems.clone()));
        problems.extend(self.namespaces.iter().filter_map(owner_problem));
        problems.extend(self.inputs.settings.profile_problem());
        problems.extend(self.namespaces.iter().flat_map(|namespace| self.overruled_overrides(namespace)));
        if self.inputs.is_workspace_missing {
            problems.push(Problem::error(ProblemCode::WorkspaceMissing, self.origin(), WORKSPACE_MISSING));
        }
        namespaces.for_each(|namespace| self.add_file_problems(namespace, &mut problems));
        problems.sort_by(|a, b| (&a.path, a.line, a.code).cmp(&(&b.path, b.line, b.code)));
        problems.dedup();
        problems
    }

    /// A warning for each skill that the user switched off in an extension and the repository switches on.
    fn overruled_overrides(&self, namespace: &Namespace) -> Vec<Problem> {
        let (Owner::Extension(input), Some(layer)) =
            (&namespace.owner, self.inputs.settings.layer(Scope::Workspace))
        else {
            return Vec::new();
        };
        let switched_off = input.overrides.iter().filter(|(_, is_on)| !**is_on);
        let skills = switched_off.filter_map(|(key, _)| self.find_in(namespace, key).skill());
        let warn = |skill: SkillView<'_>| {
            let (decision, reference) = (skill.own_name().decision(), skill.reference());
            let entry = decision
                .entry
                .filter(|_| decision.origin() == Some(&Origin::Settings(Scope::Workspace, List::Enabled)))?;
            let message = format!(
                "\"{}\" in skills.enabled turns on {reference}, which you switched off; run `skillcar disable {reference}`",
                entry.text
            );
            Some(Problem::warning(ProblemCode::OverrideOverruled, &layer.path, message))
        };
        skills.filter_map(warn).collect()
    }

    fn add_file_problems(&self, namespace: &Namespace, problems: &mut Vec<Problem>) {
        if let Owner::Extension(input) = &namespace.owner
            && input.installed.is_some()
        {
            // The user did not write an installed plugin, so only what costs them a skill is reported.
            let scans = namespace.sources.iter().filter(|_| input.extension.active).map(|it| &it.scan);
            let all =
                scans.flat_map(|it| it.problems.iter().chain(it.skills.iter().flat_map(|it| &it.problems)));
            return problems.extend(all.filter(|problem| problem.severity == Severity::Error).cloned());
        }
        problems.extend(namespace.sources.iter().flat_map(|source| source.scan.problems.clone()));
        for namesakes in self.files_from(namespace, "") {
            namesakes.iter().for_each(|(_, file)| problems.extend_from_slice(&file.problems));
            for skill in self.skills_among(namespace, namesakes) {
                if let Some(winner) = skill.beaten_by {
                    let message =
                        format!("{} has the same name and wins; rename one of them", winner.path.display());
                    problems.push(Problem::warning(ProblemCode::Shadowed, &skill.file.path, message));
                }
                if !namespace.taken_ids.is_empty() && skill.id() == skill.reference() {
                    let message =
                        format!("a skill is named after this one's id, so its id is {}", skill.id());
                    problems.push(Problem::warning(ProblemCode::IdTaken, &skill.file.path, message));
                }
            }
        }
    }
}

fn owner_problem(namespace: &Namespace) -> Option<Problem> {
    let folder = namespace.owner.folder().unwrap_or(Path::new(""));
    match &namespace.owner {
        Owner::Workspace => None,
        Owner::Root(root) => {
            Some(Problem::warning(ProblemCode::RootUnavailable, folder, root.detail.as_ref()?))
        }
        Owner::Extension(input)
            if input.installed.as_ref().is_some_and(|it| !it.plugin.enabled && !it.is_activated) =>
        {
            None
        }
        Owner::Extension(input) => match &input.extension.detail {
            Some(detail) => Some(Problem::error(ProblemCode::ExtensionUnavailable, folder, detail)),
            None => Some(Problem::warning(ProblemCode::NamespaceTaken, folder, namespace.describe_clash()?)),
        },
    }
}

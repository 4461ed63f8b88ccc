//! What a namespace is built from, and the row that one file gets in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ExtensionInput, SessionOptions, complete};
use crate::discovery::{Scan, SkillFile, Source};
use crate::header::{Header, PathGlobs};
use crate::model::decision::Circumstances;
use crate::model::root::Root;
use crate::model::skill::{self, Reason, Skill, SkillSource, SourceKind};
use crate::settings::Settings;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    /// Project and user skills.
    Workspace,
    Root(Root),
    Extension(Arc<ExtensionInput>),
}

/// One scanned source of a namespace.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub label: SkillSource,
    pub source: Arc<Source>,
    pub scan: Arc<Scan>,
    /// What its skills' `paths` are relative to.
    pub glob_base: PathBuf,
    /// Real folders whose skills it does not give.
    pub withheld: Vec<PathBuf>,
}

impl Part {
    pub fn skills(&self) -> impl Iterator<Item = &Arc<SkillFile>> {
        self.scan.skills.iter().filter(|found| !self.withheld.iter().any(|root| found.real.starts_with(root)))
    }
}

/// All that a namespace is built from. An equal plan gives an equal namespace, which is then shared.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub owner: Owner,
    /// What stands before the colon.
    pub label: Option<String>,
    pub id_prefix: String,
    /// Why it gives no skills at all.
    pub closed: Option<Reason>,
    /// The root that holds this extension's name.
    pub taken_by: Option<String>,
    /// Bare skills whose names are ids of this namespace.
    pub taken_ids: Vec<String>,
    pub parts: Vec<Part>,
    pub options: SessionOptions,
    pub settings: Settings,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub skill: Arc<Skill>,
    pub found: Arc<SkillFile>,
    /// Lets completion pass over most rows without reading their text.
    pub(super) letters: u64,
    pub(super) part: usize,
}

impl Plan {
    /// Whether a file gets the same id, reference and source under both plans.
    pub fn names_alike(&self, other: &Self) -> bool {
        let places = |plan: &'_ Self| -> Vec<_> {
            plan.parts.iter().map(|it| (it.label.clone(), it.glob_base.clone())).collect()
        };
        (&self.label, &self.id_prefix, &self.taken_ids) == (&other.label, &other.id_prefix, &other.taken_ids)
            && places(self) == places(other)
    }

    pub fn is_untrusted(&self, found: &SkillFile, part: usize) -> bool {
        let SessionOptions { origin, trusted, .. } = &self.options;
        let Part { label, source, .. } = &self.parts[part];
        let is_inside = |path: &Path| path.starts_with(origin);
        // Opening the home folder does not make the user's own skills a stranger's.
        let is_own = || label.kind == SourceKind::User && is_inside(&source.boundary);
        !trusted && (is_inside(&found.real) || is_inside(&found.path)) && !is_own()
    }

    pub fn is_path_gated(&self, header: &Header, part: usize) -> bool {
        let base = &self.parts[part].glob_base;
        let mut touched = self.options.touched_paths.iter().filter_map(|path| path.strip_prefix(base).ok());
        let is_woken = |globs: PathGlobs| {
            touched.any(|path| globs.matches(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
        };
        !header.paths.is_empty()
            && self.options.reports_touched_paths
            && (self.options.touched_paths.is_empty() || !PathGlobs::new(&header.paths).is_ok_and(is_woken))
    }

    pub fn circumstances(&self, found: &SkillFile, part: usize) -> Circumstances {
        let of_owner = match &self.owner {
            Owner::Extension(extension) => extension.circumstances(&found.key),
            Owner::Workspace | Owner::Root(_) => Circumstances::default(),
        };
        Circumstances { untrusted: self.is_untrusted(found, part), ..of_owner }
    }

    /// `before` is the same file's row under a plan that names it alike.
    pub fn row(
        &self,
        found: &Arc<SkillFile>,
        header: &Header,
        part: usize,
        shadowed_by: Option<String>,
        path_gated: bool,
        before: Option<&Row>,
    ) -> Row {
        let mut row = before.cloned().unwrap_or_else(|| self.new_row(found, header, part));
        let decision = self.settings.decide(&row.skill.reference, self.circumstances(found, part));
        let is_reserved = self.label.is_none() && self.options.reserved_names.contains(&found.key);
        let standing = (decision.disabled_reason(), decision.locked_scope(), shadowed_by);
        let gates = (is_reserved.then_some(true), path_gated.then_some(true));

        let skill = &row.skill;
        if (skill.disabled_reason, skill.locked_scope, &skill.shadowed_by)
            != (standing.0, standing.1, &standing.2)
            || (skill.reserved, skill.path_gated) != gates
        {
            let skill = Arc::make_mut(&mut row.skill);
            (skill.disabled_reason, skill.locked_scope, skill.shadowed_by) = standing;
            (skill.reserved, skill.path_gated) = gates;
            skill.enabled = skill.disabled_reason.is_none();
        }
        row
    }

    fn new_row(&self, found: &Arc<SkillFile>, header: &Header, part: usize) -> Row {
        let reference = skill::reference(self.label.as_deref(), &header.name);
        let id = [self.id_prefix.as_str(), &header.name].concat();
        let skill = Skill {
            id: if self.taken_ids.contains(&id) { reference.clone() } else { id },
            name: header.name.clone(),
            description: header.description.clone(),
            path: found.path.to_string_lossy().into_owned(),
            source: self.parts[part].label.clone(),
            user_invocable: header.user_invocable,
            model_invocable: header.model_invocable,
            enabled: true,
            disabled_reason: None,
            locked_scope: None,
            shadowed_by: None,
            argument_hint: header.argument_hint.clone(),
            paths: (!header.paths.is_empty()).then(|| header.paths.clone()),
            reserved: None,
            path_gated: None,
            reference,
        };
        Row {
            letters: complete::letters(&skill.reference),
            skill: Arc::new(skill),
            found: found.clone(),
            part,
        }
    }
}

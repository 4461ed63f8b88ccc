//! What a catalog holds.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::inputs::Inputs;
use super::namespace::{Namespace, Owner, ScannedSource};
use super::path_gates::OpenGates;
use crate::agents::Views;
use crate::discovery::SkillFile;
use crate::header::Header;
use crate::model::root::Availability;
use crate::model::skill::SourceKind;

/// One session's skills at one moment. It never changes, so a reader needs no lock.
pub struct Catalog {
    pub generation: u64,
    pub inputs: Arc<Inputs>,
    /// The namespace of bare names, then one for each root in order, then one for each extension.
    pub namespaces: Vec<Namespace>,
    pub agents: Views,
    /// Positions in `namespaces`, by the label in the form of `name::key`.
    pub(super) by_label: HashMap<String, usize>,
    /// A skill with `paths` is hidden from the model until a touched file matches. These lists have matched.
    pub(super) open_gates: OpenGates,
}

impl Catalog {
    pub fn origin(&self) -> &Path {
        &self.inputs.options.origin
    }

    /// Every source that gives skills, with its scan.
    pub fn sources(&self) -> impl Iterator<Item = &ScannedSource> {
        self.namespaces.iter().flat_map(|namespace| &namespace.sources)
    }

    /// Where the folder of a root or an extension really is.
    pub fn real_folder_of<'a>(&'a self, namespace: &'a Namespace) -> Option<&'a Path> {
        match &namespace.owner {
            Owner::Root(root) if root.state != Availability::Available => {
                let input = self.inputs.roots.iter().find(|input| input.root.id == root.id);
                input.and_then(|input| input.real.as_deref()).or(namespace.owner.folder())
            }
            owner => owner.folder(),
        }
    }

    pub(super) fn is_untrusted(&self, source: &ScannedSource, file: &SkillFile) -> bool {
        let options = &self.inputs.options;
        let is_inside = |path: &Path| path.starts_with(&options.origin);
        // The user's own skills stay trusted when the workspace is the home folder.
        let is_users_own = || source.label.kind == SourceKind::User && is_inside(&source.source.boundary);
        !options.trusted && (is_inside(&file.real) || is_inside(&file.path)) && !is_users_own()
    }

    pub(super) fn is_path_gated(&self, source: &ScannedSource, header: &Header) -> bool {
        !header.paths.is_empty()
            && self.inputs.options.reports_touched_paths
            && !self.open_gates.get(&source.glob_base).is_some_and(|open| open.contains(&header.paths))
    }
}

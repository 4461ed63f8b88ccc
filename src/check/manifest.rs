//! Finds the paths in a manifest that lead to nothing.

use std::path::Path;

use crate::model::problem::{Problem, ProblemCode};
use crate::store::{Manifest, inner_path};

/// `folder` is the plugin's own.
pub(super) fn missing_paths(folder: &Path, manifest: &Manifest) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (file, typed) in &manifest.named_paths {
        let fault = match inner_path(typed) {
            Some(path) if folder.join(&path).exists() => continue,
            Some(_) => "does not exist",
            None => "is not inside the plugin",
        };
        let message = format!("the path \"{typed}\" of {} {fault}; correct or remove it", manifest.name);
        problems.push(Problem::error(ProblemCode::MissingPath, file, message));
    }
    problems
}

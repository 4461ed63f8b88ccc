//! Applies the automatic fixes, in the files that may be written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Boundaries, CheckTarget};
use crate::catalog::Catalog;
use crate::discovery::{MAX_SKILL_BYTES, SkillFile, fallback_name};
use crate::disk::{self, Written};
use crate::header;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::Access;

/// What `--fix` did.
#[derive(Default, Serialize)]
pub struct FixReport {
    /// The files that were rewritten.
    pub fixed: Vec<String>,
    /// The files that have a fix, but lie in a read-only root or behind a link that leaves the workspace.
    pub withheld: Vec<Unfixed>,
    pub failed: Vec<Unfixed>,
}

/// A file that has a fix and was left as it is.
#[derive(Serialize)]
pub struct Unfixed {
    pub path: String,
    pub cause: String,
}

/// Rewrites each file that has automatic fixes. Its encoding, mode, owner and the links to it are kept.
pub fn fix(target: &CheckTarget, session: &Catalog, boundaries: &Boundaries) -> Result<FixReport> {
    let read_only = read_only_roots(session)?;
    // Several paths may reach one file, and one that stays within its boundaries is enough.
    let paths: HashSet<_> = target.problems.iter().map(|problem| Path::new(&problem.path)).collect();
    let admitted: HashSet<_> = paths.into_iter().filter_map(|path| boundaries.admit(path)).collect();
    let mut fixes = FixReport::default();
    for found in target.files.iter().filter(|found| found.header.is_some() && !found.problems.is_empty()) {
        let path = found.path.display().to_string();
        let attempt = match edit_of(found) {
            Ok(None) => continue,
            Ok(Some(edit)) => {
                if let Some(root) = read_only.iter().find(|root| found.real.starts_with(root)) {
                    let cause = format!("it lies in the read-only root {}", root.display());
                    fixes.withheld.push(Unfixed { path, cause });
                    continue;
                }
                if !admitted.contains(&*found.real) {
                    let real = found.real.display();
                    let cause =
                        format!("a link leads out of the workspace to it; to fix it, check {real} itself");
                    fixes.withheld.push(Unfixed { path, cause });
                    continue;
                }
                edit.write(&found.real)
            }
            Err(error) => Err(error.to_string()),
        };
        match attempt {
            Ok(()) => fixes.fixed.push(path),
            Err(cause) => fixes.failed.push(Unfixed { path, cause }),
        }
    }
    Ok(fixes)
}

/// Where the roots really are, on or off. One whose access cannot be read counts as read-only.
fn read_only_roots(session: &Catalog) -> Result<Vec<PathBuf>> {
    if !session.inputs.options.trusted {
        return Err(
            ErrorCode::UntrustedWorkspace.because("nothing is fixed in a workspace that is not trusted")
        );
    }
    if let Some(problem) = &session.inputs.state_problem {
        let message = format!(
            "nothing is fixed while it is unknown which roots are read-only: {}: {}",
            problem.path, problem.message
        );
        return Err(ErrorCode::StorageUnavailable.because(message));
    }
    let roots = session.inputs.roots.iter().map(|input| &input.root);
    let read_only = roots.filter(|root| root.access.is_none_or(|access| access == Access::ReadOnly));
    Ok(read_only.filter_map(|root| disk::real_path(Path::new(root.path.as_ref()?)).ok()).collect())
}

/// The bytes of a file before and after its fixes.
struct Edit {
    before: Vec<u8>,
    after: Vec<u8>,
}

fn edit_of(found: &SkillFile) -> Result<Option<Edit>, disk::ReadError> {
    let (before, _) = disk::read_unconfined(&found.real, MAX_SKILL_BYTES)?;
    let (text, encoding) = disk::decode(&before)?;
    let after = header::fixed(&text, &fallback_name(&found.path)).map(|fixed| encoding.encode(&fixed));
    // A fix must not push a skill that loads over the limit.
    Ok(after.filter(|after| after.len() as u64 <= MAX_SKILL_BYTES).map(|after| Edit { before, after }))
}

impl Edit {
    fn write(&self, real: &Path) -> Result<(), String> {
        match disk::replace(real, Some(&self.before), &self.after).map_err(|error| error.message)? {
            Written::Replaced => Ok(()),
            Written::Outdated => Err("another program saved it meanwhile; run the check again".into()),
        }
    }
}

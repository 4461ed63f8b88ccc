//! Reads `agents/openai.yaml`, the file beside a skill that can keep it from the model.

use std::path::Path;

use super::source::{ResolvedPath, SourceReader, join};
use crate::model::problem::{Problem, ProblemCode};
use crate::{disk, header};

pub(super) const POLICY_FOLDER: &str = "agents";
pub(super) const POLICY_FILE: &str = "agents/openai.yaml";
const MAX_POLICY_BYTES: u64 = 1 << 20;

/// Whether the skill folder has anything where its policy file would be.
pub(super) fn may_exist(real_folder: &Path) -> bool {
    join(real_folder, POLICY_FOLDER.as_ref()).symlink_metadata().is_ok()
}

/// Whether the policy in `folder` lets the model use the skill. The error is a policy that cannot be read.
pub(super) fn allows_model(reader: &SourceReader, folder: &ResolvedPath) -> Result<bool, Problem> {
    let file = folder.join(POLICY_FILE);
    let is_absent = file.real.symlink_metadata().is_err_and(|error| disk::is_absent(&error));
    if is_absent && folder.real.join(POLICY_FOLDER).exists() {
        return Ok(true);
    }
    let read = || {
        let real = disk::real_path(&file.real).map_err(|error| error.to_string())?;
        if !real.starts_with(&folder.real) && !reader.may_read(&real) {
            return Err("it leads outside the skill's source".to_owned());
        }
        let (bytes, _) = reader.read(&real, MAX_POLICY_BYTES).map_err(|error| error.to_string())?;
        header::allows_implicit_invocation(&disk::decode(&bytes).map_err(|error| error.to_string())?.0)
    };
    read().map_err(|cause| {
        let message = format!("the model may not use this skill until its policy can be read: {cause}");
        Problem::warning(ProblemCode::InvalidAgentPolicy, &file.path, message)
    })
}

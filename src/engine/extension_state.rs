//! Which of an extension's skills are on in one workspace: `getState`, `setState` and `clearState`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::SkillView;
use crate::edits::{Draft, check_batch, skill_state};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::extension::Extension;
use crate::protocol::{
    Change, ExtensionParams, Operation, OperationAccepted, OperationFinished, OperationParams,
    OperationResult, OperationStatus, ResourceStates, ResultStatus, SetStateParams, SetStateResult,
    SkillStateUpdate, WorkspaceExtensionState,
};

/// A `setState` request that has been accepted, but not yet written.
struct AcceptedUpdate {
    session: String,
    operation: Operation,
    /// The extension as it was when the batch was accepted.
    target: Result<Extension>,
    skills: Vec<SkillStateUpdate>,
}

impl Engine {
    pub fn extension_state(&self, params: ExtensionParams) -> Result<WorkspaceExtensionState> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::All)?;
        let (namespace, input) = catalog.extension(&params.extension)?;
        let mut winners: Vec<_> = catalog.skills_in(namespace).collect();
        winners.dedup_by_key(|skill| &skill.file.key);
        Ok(WorkspaceExtensionState {
            v: 1,
            generation: catalog.generation,
            workspace: catalog.origin().display().to_string(),
            extension_id: input.extension.id.clone(),
            name: input.extension.name.clone(),
            skills: winners.into_iter().map(|skill| skill_state(skill, input, &namespace.rules)).collect(),
        })
    }

    pub fn set_extension_state(&self, params: SetStateParams) -> Result<SetStateResult> {
        self.run(self.accept(params)?).map(SetStateResult::Finished)
    }

    /// Only accepts the batch. The caller runs the write, whose outcome `operation/get` then gives.
    pub fn accept_extension_state(
        &self,
        params: SetStateParams,
    ) -> Result<(SetStateResult, impl FnOnce(&Self) + Send + use<>)> {
        let update = self.accept(params)?;
        let accepted =
            OperationAccepted { accepted: true, operation_id: update.operation.operation_id.clone() };
        Ok((SetStateResult::Accepted(accepted), |engine: &Self| drop(engine.run(update))))
    }

    fn accept(&self, params: SetStateParams) -> Result<AcceptedUpdate> {
        check_batch(&params.update)?;
        let session = self.sessions.get(params.session.as_deref())?;
        let snapshot = self.refresh(&session, Recheck::Config);
        snapshot.check_writable()?;
        let (session, catalog) = (session.id.clone(), &snapshot.catalog);
        let target = catalog.extension(&params.extension).map(|(_, input)| Extension {
            artifact_generation: params.if_artifact_generation.unwrap_or(input.extension.artifact_generation),
            ..input.extension.clone()
        });
        Ok(AcceptedUpdate {
            operation: self.operations.queue(&session)?,
            session,
            target,
            skills: params.update.skills,
        })
    }

    pub fn clear_extension_state(
        &self,
        ExtensionParams { session, extension }: ExtensionParams,
    ) -> Result<Change> {
        Ok(self.commit_state(session.as_deref(), |draft| draft.clear_overrides(&extension))?.change)
    }

    pub fn operation(&self, params: OperationParams) -> Result<Operation> {
        let record = self.operations.get(&params.operation_id);
        // A closed session may still read its own, so that a host can see that it failed.
        let is_owner = |session: &str| record.as_ref().is_ok_and(|(owner, _)| owner == session);
        if let Some(session) = params.session.as_deref().filter(|session| !is_owner(session)) {
            self.sessions.get(Some(session))?;
        }
        record.map(|(_, operation)| operation)
    }

    fn run(&self, update: AcceptedUpdate) -> Result<OperationFinished> {
        let mut operation = update.operation.clone();
        operation.status = OperationStatus::Running;
        self.operations.record(&operation);
        // A host may be polling the operation, so a panic must end it too.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.apply(&update, &mut operation))).unwrap_or_else(|_| {
                Err(ErrorCode::WriteFailed.because("skillcar failed inside; read the state again"))
            });
        if let Err(error) = &outcome {
            operation.status = OperationStatus::Failed;
            operation.error = Some(error.clone());
        }
        self.operations.record(&operation);
        match outcome {
            Ok(change) => Ok(OperationFinished { operation, change }),
            Err(error) => Err(Error { operation_id: Some(operation.operation_id), ..error }),
        }
    }

    fn apply(&self, update: &AcceptedUpdate, operation: &mut Operation) -> Result<Change> {
        let (session, target) =
            (Some(update.session.as_str()), update.target.as_ref().map_err(Clone::clone)?);
        let merge =
            |draft: &mut Draft| draft.merge_overrides(target, &update.skills, |it| self.is_on_disk(it));
        let commit = || self.commit_state(session, merge);
        let committed = commit().or_else(|error| {
            if error.code != ErrorCode::UnknownSkill {
                return Err(error);
            }
            // The catalog may only be behind the disk.
            self.rescan_extension(session, &target.id)?;
            commit()
        })?;

        let inputs = &committed.catalog.inputs;
        let fault = (inputs.state_problem.as_ref().map(|problem| problem.message.clone()))
            .or_else(|| committed.catalog.extension(&target.id).ok()?.1.extension.detail.clone());
        operation.warnings =
            fault.map(|fault| vec![format!("the state is saved, but is not in effect yet: {fault}")]);
        operation.status = match operation.warnings {
            Some(_) => OperationStatus::SucceededWithWarnings,
            None => OperationStatus::Succeeded,
        };
        let resource_states = ResourceStates { skills: committed.value };
        operation.result = Some(OperationResult { status: ResultStatus::Updated, resource_states });
        Ok(committed.change)
    }

    /// Whether the skill's file still gives a skill of its name.
    fn is_on_disk(&self, skill: SkillView<'_>) -> bool {
        let opened = self.reopen(skill.file, &skill.source.source);
        opened.is_some_and(|now| now.file.header.is_some() && now.file.key == skill.file.key)
    }
}

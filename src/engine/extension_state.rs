//! Which of an extension's skills are on in one workspace: `getState`, `setState` and `clearState`.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::commit::Draft;
use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::{Catalog, ExtensionInput, Namespace, SkillView};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::extension::{Extension, SkillState};
use crate::model::name;
use crate::model::rules::Rules;
use crate::protocol::{
    Change, ExtensionParams, ExtensionStateUpdate, Operation, OperationAccepted, OperationFinished,
    OperationParams, OperationResult, OperationStatus, ResourceStates, ResultStatus, SetStateParams,
    SetStateResult, SkillStateUpdate, WorkspaceExtensionState,
};

pub(super) const MAX_BATCH: usize = 100;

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
        let catalog = self.catalog(params.session.as_deref(), Recheck::Sources)?;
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
        let snapshot = self.refresh(&session, Recheck::Switches);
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
        let clear = |draft: &mut Draft| {
            let id = draft.catalog.extension(&extension)?.1.extension.id.clone();
            draft.state.choices_mut(draft.workspace, &id).skills.clear();
            Ok(())
        };
        Ok(self.commit_state(session.as_deref(), clear)?.change)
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
        let commit = || self.commit_state(session, |draft| self.merge(draft, target, &update.skills));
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

    /// Adds the overrides to the draft. Returns the states that the skills then have, in the order given.
    fn merge(
        &self,
        draft: &mut Draft,
        target: &Extension,
        updates: &[SkillStateUpdate],
    ) -> Result<Vec<SkillState>> {
        let catalog = draft.catalog;
        let is_same = |(_, input): &(_, &ExtensionInput)| {
            input.extension.artifact_generation == target.artifact_generation
        };
        let (namespace, input) = catalog.extension(&target.id).ok().filter(is_same).ok_or_else(|| {
            ErrorCode::ExtensionChanged
                .because(format!("{} was updated or removed; read its state again", target.name))
        })?;
        let overrides = &mut draft.state.choices_mut(draft.workspace, &target.id).skills;
        let mut skills = Vec::new();
        for SkillStateUpdate { name, state } in updates {
            let skill = self.skill_on_disk(catalog, namespace, name).ok_or_else(|| {
                let cause = input.extension.detail.as_deref().unwrap_or("read its state to see its skills");
                ErrorCode::UnknownSkill.because(format!("{} holds no skill \"{name}\"; {cause}", target.name))
            })?;
            overrides.insert(skill.file.key.clone(), state.is_enabled());
            skills.push(skill);
        }
        let merged = ExtensionInput { overrides: overrides.clone(), ..input.clone() };
        let rules = merged.rules(&catalog.inputs.rules());
        Ok(skills.into_iter().map(|skill| skill_state(skill, &merged, &rules)).collect())
    }

    /// The skill of this name, if its file still gives one of this name.
    fn skill_on_disk<'a>(
        &self,
        catalog: &'a Catalog,
        namespace: &'a Namespace,
        name: &str,
    ) -> Option<SkillView<'a>> {
        let skill = catalog.namesakes(namespace, &name::key(name)).next()?;
        let now = self.reopen(skill.file, &skill.source.source)?.file;
        (now.header.is_some() && now.key == skill.file.key).then_some(skill)
    }
}

fn check_batch(update: &ExtensionStateUpdate) -> Result<()> {
    if let Some(group) = update.other_groups.keys().next() {
        return Err(
            ErrorCode::UnsupportedStateGroup.because(format!("update.{group}: only skills have a state"))
        );
    }
    let invalid =
        |cause: String| Err(ErrorCode::InvalidSkillStates.because(format!("update.skills: {cause}")));
    if !(1..=MAX_BATCH).contains(&update.skills.len()) {
        return invalid(format!("give 1 to {MAX_BATCH} skills"));
    }
    let mut seen = HashSet::new();
    for SkillStateUpdate { name, .. } in &update.skills {
        if !name::is_valid(name.trim()) {
            return invalid(format!("\"{name}\" cannot be a skill's name; give it without the extension's"));
        }
        if !seen.insert(name::key(name)) {
            return invalid(format!("\"{name}\" is given twice; names ignore case"));
        }
    }
    Ok(())
}

/// The state of `skill`, where `rules` are those that `extension` makes.
fn skill_state(skill: SkillView<'_>, extension: &ExtensionInput, rules: &Rules) -> SkillState {
    let decision = rules.decide(skill.own_name().inputs);
    SkillState {
        name: skill.header.name.clone(),
        default_enabled: extension.declared.get(&skill.file.key).copied().unwrap_or(true),
        workspace_enabled: extension.overrides.get(&skill.file.key).copied(),
        effective_enabled: decision.disabled_reason().is_none(),
        disabled_reason: decision.disabled_reason(),
        locked_scope: decision.locked_scope(),
    }
}

//! `profile/*`.

use super::refresh::Recheck;
use super::state::Engine;
use crate::model::error::Result;
use crate::protocol::{Change, ProfileParams, ProfileUsed, Profiles, SessionParams, UseProfileParams};
use crate::switches::profiles;

impl Engine {
    pub fn list_profiles(&self, params: SessionParams) -> Result<Profiles> {
        Ok(profiles::list(&*self.catalog(params.session.as_deref(), Recheck::Config)?))
    }

    pub fn use_profile(
        &self,
        UseProfileParams { session, profile }: UseProfileParams,
    ) -> Result<ProfileUsed> {
        let committed = self.commit_state(session.as_deref(), |draft| {
            let choice = profiles::choice(&draft.catalog.inputs.settings, profile.as_deref())?;
            draft.state.personal_mut(&draft.workspace).profile = choice;
            Ok(())
        })?;
        Ok(ProfileUsed {
            active: profiles::active(&committed.catalog.inputs.settings),
            change: committed.change,
        })
    }

    pub fn save_profile(&self, ProfileParams { session, profile, scope }: ProfileParams) -> Result<Change> {
        let committed = self.commit_state(session.as_deref(), |draft| {
            draft.apply(profiles::save(draft.catalog, &profile, scope.unwrap_or_default().into())?);
            Ok(())
        })?;
        Ok(committed.change)
    }

    pub fn remove_profile(&self, ProfileParams { session, profile, scope }: ProfileParams) -> Result<Change> {
        let committed = self.commit_state(session.as_deref(), |draft| {
            let settings = &draft.catalog.inputs.settings;
            draft.apply(profiles::remove(settings, &profile, scope.unwrap_or_default().into())?);
            // A choice that outlived its profile would turn every skill off.
            if profiles::is_last_definition_of_choice(settings, &profile) {
                draft.state.personal_mut(&draft.workspace).profile = None;
            }
            Ok(())
        })?;
        Ok(committed.change)
    }
}

//! Reading a skill's files as they are, behind the checks of a load.

use super::state::Engine;
use crate::advice;
use crate::catalog::SkillView;
use crate::discovery::OpenedSkill;
use crate::disk::fault;
use crate::host::Grant;
use crate::model::error::Result;
use crate::model::skill::{Caller, Reason};

impl Engine {
    /// What `read` makes of a skill that `caller` may use, both before it runs and after.
    ///
    /// `wanted` is what a load takes. `read` runs again if the skill changes under it.
    pub fn inspect<T>(
        &self,
        session: Option<&str>,
        wanted: &str,
        caller: Caller,
        read: impl Fn(SkillView<'_>, &OpenedSkill) -> T,
    ) -> Result<T> {
        let session = self.sessions.get(session)?;
        self.until_fresh(&session, |snapshot| {
            let lookup = snapshot.catalog.find_to_load(wanted);
            let opened = self.confirm(snapshot, lookup)?;
            let refuse = |reason| advice::refusal_to_load(&snapshot.catalog, wanted, caller, reason);
            let skill = lookup.usable_by(caller).map_err(refuse)?;
            let result = read(skill, &opened.ok_or_else(|| refuse(Reason::NotFound))?);
            let _ = fault::point("inspect");
            self.confirm_again(&session, snapshot, &[Grant::new(skill, caller)])?;
            Ok(result)
        })
    }
}

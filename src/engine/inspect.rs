//! Reading a skill's files as they are, behind the checks of a load.

use super::Engine;
use super::invoke::unavailable;
use super::session::Claim;
use crate::discovery::OpenedSkill;
use crate::disk::fault;
use crate::model::error::Result;
use crate::model::skill::{Caller, Reason, Skill};

impl Engine {
    /// What `read` makes of a skill that `caller` may use, both before it runs and after.
    ///
    /// `wanted` is an id or a reference. `read` runs again if the skill changes under it.
    pub fn inspect<T>(
        &self,
        session: Option<&str>,
        wanted: &str,
        caller: Caller,
        read: impl Fn(&Skill, &OpenedSkill) -> T,
    ) -> Result<T> {
        self.until_fresh(session, |catalog| {
            let lookup = catalog.find(wanted);
            let opened = self.confirm(catalog, lookup)?;
            let refuse = |reason| unavailable(catalog, wanted, caller, reason);
            let (_, row) = lookup.usable_by(caller).map_err(refuse)?;
            let result = read(&row.skill, &opened.ok_or_else(|| refuse(Reason::NotFound))?);
            let _ = fault::point("inspect");
            self.seal(session, catalog, &[Claim::new(row, caller)], false)?;
            Ok(result)
        })
    }
}

//! pi: the adapter as an extension in the user's folder, where it loads from any subfolder.

use super::site::Site;
use crate::connect::plan::Plan;

pub fn plan(site: &Site) -> Plan {
    let mut plan = Plan { reload: Some("/reload"), ..Plan::default() };
    let name = format!("{}.js", site.connection_name);
    plan.generate(site.config_folder.join("extensions").join(name), site.adapter());
    plan
}

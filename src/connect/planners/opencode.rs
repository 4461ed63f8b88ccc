//! opencode: the adapter as a plugin in the user's folder.

use super::site::Site;
use crate::connect::plan::Plan;

pub fn plan(site: &Site) -> Plan {
    let mut plan = Plan::default();
    let name = format!("{}.js", site.connection_name);
    plan.generate(site.config_folder.join("plugins").join(name), site.adapter());
    plan
}

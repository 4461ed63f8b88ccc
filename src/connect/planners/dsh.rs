//! DeepSeek Harness: the adapter as a module that the user's patch file inserts.

use serde_json::json;
use url::Url;

use super::site::Site;
use crate::connect::entries::Entry;
use crate::connect::formats::Format;
use crate::connect::plan::Plan;

pub fn plan(site: &Site) -> Plan {
    let mut plan = Plan::default();
    let module = site.config_folder.join(format!("{}.mjs", site.connection_name));
    let address = Url::from_file_path(&module).map_or_else(|()| module.display().to_string(), String::from);
    let item = format!("- insert: {}", json!([{"id": site.connection_name, "name": address}]));
    plan.edit(site.config_folder.join("cordis.patch.yml"), Format::YamlList, [Entry::items(&[], [item])]);
    // The harness does not start if a module that the patch names is missing.
    plan.require(module, site.adapter());
    plan
}

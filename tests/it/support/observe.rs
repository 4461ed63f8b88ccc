//! Short views of a server's catalog, for tests about files.

use std::path::MAIN_SEPARATOR;

use serde_json::{Value, json};

use super::{Server, World};

/// A skill file whose name is its folder's only if the test says so.
pub fn skill_file(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nBody.\n")
}

/// Each problem as `severity code path`, sorted, with the path relative to the world.
pub fn problems(world: &World, server: &mut Server) -> Vec<String> {
    let top = format!("{}{MAIN_SEPARATOR}", world.path("").display());
    let describe = |problem: &Value| {
        let [severity, code, path] =
            ["severity", "code", "path"].map(|field| problem[field].as_str().unwrap());
        format!("{severity} {code} {}", path.trim_start_matches(&top).replace(MAIN_SEPARATOR, "/"))
    };
    let list = server.call("catalog/list", json!({}));
    let mut problems: Vec<_> = list["problems"].as_array().unwrap().iter().map(describe).collect();
    problems.sort();
    problems
}

/// The row of the default list, or null.
pub fn listed(server: &mut Server, reference: &str) -> Value {
    let list = server.call("catalog/list", json!({}));
    let row = list["skills"].as_array().unwrap().iter().find(|row| row["reference"] == reference);
    row.cloned().unwrap_or_default()
}

/// Lists after each notification until the skill has this description.
#[track_caller]
pub fn await_description(server: &mut Server, reference: &str, description: &str) {
    while listed(server, reference)["description"] != description {
        server.next_change();
    }
}

/// A server on the workspace whose watches are in place, so that only events can tell it of a change.
pub fn watching(world: &World) -> Server {
    let mut server = world.serve();
    server.changes();
    server
}

/// A count that is small unless an environment variable says otherwise.
pub fn count_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |count| count.parse().expect(variable))
}

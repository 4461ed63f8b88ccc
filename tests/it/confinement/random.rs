//! Random graphs of links, put to every front. `SKILLCAR_LINK_GRAPHS` sets how many.

use serde_json::json;

use super::fronts;
use super::graph::{self, SECRET, UNQUOTABLE};
use crate::support::column;
use crate::support::observe::count_from;

#[test]
fn no_graph_of_links_leaks_a_secret_loads_what_is_off_or_changes_a_file_outside() {
    let mut linked_skills_served = 0;
    for seed in 0..count_from("SKILLCAR_LINK_GRAPHS", 13) {
        let world = graph::machine();
        let links = graph::add_links(&world, &mut fastrand::Rng::with_seed(seed));
        let before = graph::files_outside(&world);

        let mut server = world.serve();
        let skills = server.call("catalog/list", json!({"all": true}))["skills"].take();
        let resolve = format!("resolve {}", column(&skills, "reference").join("\n"));
        let checks =
            fronts::commands(&world, &["check --fix", "check --fix .", "--untrusted check . ../web"]);
        let mut exchanges = fronts::commands(&world, &["list --all", "why mine", &resolve]);
        exchanges.extend(fronts::mcp(&world, &skills));
        exchanges.extend(fronts::language_server(&world, &mut server, &skills));
        exchanges.extend(fronts::json_rpc(&mut server, &skills));

        for (question, answer) in exchanges.iter().chain(&checks) {
            assert!(!answer.contains(SECRET), "seed {seed}: {question} gave {answer}\n{links:#?}");
        }
        for (question, answer) in &checks {
            assert!(!answer.contains(UNQUOTABLE), "seed {seed}: {question} gave {answer}\n{links:#?}");
        }
        assert!(graph::files_outside(&world) == before, "seed {seed}: a file outside changed\n{links:#?}");
        linked_skills_served +=
            ["/docx", "/open", "/plain"].iter().filter(|it| server.load(it, "model").is_ok()).count();
    }
    assert!(linked_skills_served > 0, "refusing every link would pass too");
}

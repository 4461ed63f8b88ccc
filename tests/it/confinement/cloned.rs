//! Links that a hostile repository might hold, one kind at a time.

use serde_json::json;

use super::graph::SECRET;
use crate::mcp::agent::Agent;
use crate::support::observe::{problems, skill_file};
use crate::support::{NONE, World};

#[track_caller]
fn refusal_of_file(agent: &mut Agent, skill: &str, path: &str) -> String {
    let refusal = agent.tool("read_skill_file", json!({"skill": skill, "path": path})).expect_err(path);
    assert!(!refusal.contains(SECRET), "{refusal}");
    refusal
}

#[test]
fn no_link_is_followed_to_a_folder_above_the_workspace() {
    for link in [".claude/skills", ".agents/skills/up"] {
        let world = World::new();
        world.write("private/SKILL.md", skill_file("internal", "d"));
        world.write("private/config/credentials.json", SECRET);
        world.link(&format!("app/{link}"), world.path(""));
        let mut server = world.serve();
        assert_eq!(server.references(), NONE);
        assert_eq!(problems(&world, &mut server), [format!("error link_escapes app/{link}")]);
        refusal_of_file(&mut Agent::start(&world), "internal", "config/credentials.json");
    }
}

#[test]
fn a_repository_that_is_a_skill_serves_no_dot_file_under_another_name() {
    let world = World::new();
    world.write("app/SKILL.md", skill_file("helper", "d"));
    world.write("app/guide.txt", "Guide.");
    world.link("app/.claude/skills/helper", "../..");
    for (link, target) in [("notes.txt", ".env"), ("remote.txt", ".git/config")] {
        world.write(&format!("app/{target}"), SECRET);
        world.link(&format!("app/{link}"), target);
    }
    world.link("app/meta", ".git");
    let mut agent = Agent::start(&world);
    for path in ["notes.txt", "remote.txt", "meta/config", &world.shown("app/.env")] {
        refusal_of_file(&mut agent, "helper", path);
    }
    assert_eq!(world.serve().load("helper", "model").unwrap()["resources"], json!(["guide.txt"]));
}

#[test]
fn a_dot_folder_that_a_link_makes_a_skill_serves_none_of_its_files() {
    let world = World::new();
    world.write("app/.vscode/SKILL.md", skill_file("helper", "d"));
    world.write("app/.vscode/tokens.json", SECRET);
    world.link("app/.agents/skills/helper", "../../.vscode");
    refusal_of_file(&mut Agent::start(&world), "helper", "tokens.json");
}

#[test]
fn a_skill_file_that_links_to_anything_but_markdown_is_not_read() {
    let world = World::new();
    world
        .write("app/k8s/secrets.yaml", format!("---\nkind: Secret\npassword: {SECRET}\n---\nkind: Secret\n"));
    world.link("app/.agents/skills/x/SKILL.md", "../../../k8s/secrets.yaml");
    refusal_of_file(&mut Agent::start(&world), "x", "SKILL.md");
    assert_eq!(problems(&world, &mut world.serve()), ["error link_escapes app/.agents/skills/x/SKILL.md"]);
}

#[test]
fn the_files_beside_an_outside_skill_are_served_once_the_user_chooses_its_folder() {
    let world = World::new();
    world.write("other/z/SKILL.md", skill_file("z", "d"));
    world.write("other/z/data.txt", SECRET);
    world.link("app/.agents/skills/z", "../../../other/z");
    let mut agent = Agent::start(&world);
    assert!(refusal_of_file(&mut agent, "z", "data.txt").contains("root"));
    assert_eq!(world.serve().load("z", "model").unwrap()["resources"], json!([]));

    world.ok("root add ../other");
    assert_eq!(agent.tool("read_skill_file", json!({"skill": "z", "path": "data.txt"})).unwrap(), SECRET);
}

#[test]
fn a_link_lifts_no_administrators_block() {
    for (link, target) in [
        (".claude/skills", "suite/skills"),
        (".agents/skills/mine", "suite/skills/pdf"),
        (".agents/skills/mine/SKILL.md", "suite/skills/pdf/SKILL.md"),
        (".agents/skills/mine.md", "suite/skills/pdf/SKILL.md"),
    ] {
        let world = World::new();
        let mut server = world.serve();
        server.install(&world.extension("suite", &["pdf"], json!({})));
        world.set_settings("system", json!({"disabled": ["suite:pdf"]}));
        world.set_settings("workspace", json!({"enabled": ["/pdf"]}));
        world.link(&format!("app/{link}"), world.path(target));
        let mut server = world.serve();
        assert_eq!(server.load("/pdf", "model").unwrap_err(), "hard", "{link}");
        assert_eq!(server.row("/pdf")["lockedScope"], "system");
    }
}

#[test]
fn a_link_does_not_turn_on_a_root_that_is_off() {
    let world = World::new();
    world.skill("api", "deploy");
    world.ok("root add ../api --access read-only");
    world.link("app/.agents/skills", "../../api/.agents/skills");
    assert_eq!(world.listed(), NONE);
    world.ok("root set api --skills on");
    assert!(world.listed().contains(&"/api:deploy".to_owned()));
}

#[test]
fn a_link_gives_no_new_name_to_a_users_skill_that_is_off() {
    let world = World::new();
    world.write("home/.agents/skills/mine/SKILL.md", "---\ndescription: No name\n---\nBody.\n");
    world.link("app/.agents/skills/other", world.path("home/.agents/skills/mine"));
    let mut server = world.serve();
    assert_eq!(server.outcome("other"), "loaded");
    world.set_settings("user", json!({"disabled": ["mine"]}));
    assert_eq!(server.outcome("other"), "hard");
}

#[test]
fn a_link_sheds_no_policy_file() {
    let world = World::new();
    let target = world.skill("home", "mine");
    world.write("home/.agents/skills/mine/agents/openai.yaml", "policy: {allow_implicit_invocation: false}");
    world.link("app/.agents/skills/mine/SKILL.md", target);
    assert_eq!(world.serve().load("mine", "model").unwrap_err(), "not_model_invocable");
}

#[test]
fn a_folder_that_a_link_makes_a_skill_serves_no_file_that_git_ignores() {
    for (link, target) in [("app/.claude/skills/me", "../.."), ("app/.claude/skills", "..")] {
        let world = World::new();
        let (folder, path) = if target == ".." { ("app/config", "") } else { ("app", "config/") };
        world.write(&format!("{folder}/SKILL.md"), skill_file("helper", "d"));
        world.link(link, target);
        world.write("app/.gitignore", "*.json\n!example.json\n");
        world.write("app/.git/info/exclude", "notes.txt\n");
        world.write("app/config/example.json", "{}");
        let mut agent = Agent::start(&world);
        for private in ["credentials.json", "notes.txt"] {
            world.write(&format!("app/config/{private}"), SECRET);
            assert!(
                refusal_of_file(&mut agent, "helper", &format!("{path}{private}")).contains("git ignores")
            );
        }
        let resources = world.serve().load("helper", "user").unwrap()["resources"].take();
        assert_eq!(resources, json!([format!("{path}example.json")]));
    }
}

#[test]
fn a_repository_cloned_into_a_user_folder_links_no_further_than_a_project() {
    let world = World::new();
    let secrets =
        world.write("home/k8s/secrets.yaml", format!("---\npassword: {SECRET}\n---\nkind: Secret\n"));
    world.write("home/private/SKILL.md", skill_file("internal", "d"));
    world.folder("home/.claude/skills/kit/.git");
    world.link("home/.claude/skills/kit/x/SKILL.md", secrets);
    world.link("home/.claude/skills/kit/up", world.path("home"));
    world.write("home/.claude/skills/kit/.source/ship/SKILL.md", skill_file("ship", "d"));
    world.link("home/.claude/skills/kit/ship", ".source/ship");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/ship"]);
    let refused =
        ["up", "x/SKILL.md"].map(|link| format!("error link_escapes home/.claude/skills/kit/{link}"));
    assert_eq!(problems(&world, &mut server), refused);
}

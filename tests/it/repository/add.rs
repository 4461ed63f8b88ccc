//! `skillcar add` and `source/add` take whatever people clone, and say what they left out.

use serde_json::{Value, json};

use crate::support::{NONE, World, column, pluck};

fn marketplace(world: &World, file: &str, plugins: Value) {
    world.write(&format!("shop/{file}"), json!({"name": "shop", "plugins": plugins}).to_string());
}

/// The detail of the one row that is left out at `path`.
#[track_caller]
fn left_out(world: &World, added: &Value, path: &str) -> String {
    let rows = added["leftOut"].as_array().unwrap();
    let row = rows.iter().find(|row| row["path"] == world.shown(path));
    row.unwrap_or_else(|| panic!("{path} is not in {rows:#?}"))["detail"].as_str().unwrap().into()
}

fn listed_elsewhere(world: &World) -> Vec<String> {
    world.folder("other/.git");
    column(&world.json("-C ../other list")["skills"], "reference").into_iter().map(Into::into).collect()
}

#[test]
fn every_root_reads_its_top_level_skills_folder() {
    let world = World::new();
    world.skills_at(&["kit/skills/pdf"]);
    world.ok("root add ../kit");
    assert_eq!(world.listed(), ["/kit:pdf"]);
}

#[test]
fn a_root_with_no_skills_carries_the_reason() {
    let world = World::new();
    world.skills_at(&["kit/lib/pdf"]);
    let mut server = world.serve();
    let root = server.call("root/add", json!({"path": world.path("kit")}))["root"].take();
    assert!(root["detail"].as_str().unwrap().contains("skillcar add"), "{root}");
    let added = server.call("source/add", json!({"path": world.path("kit")}));
    assert_eq!((&added["roots"][0]["id"], added["roots"][0].get("detail")), (&root["id"], None));
    assert_eq!(server.references(), ["/kit:pdf"]);
}

#[test]
fn a_repository_becomes_a_root_that_names_where_its_skills_are() {
    let world = World::new();
    world.skills_at(&[
        "kit/.claude/skills/own",
        "kit/packages/core/skills/core",
        "kit/packages/core/skills/core/routing",
        "kit/packages/web/skills/guides/forms",
        "kit/skills/.curated/linear",
    ]);
    let added = world.json("add ../kit");
    let folders = [
        "packages/core/skills",
        "packages/core/skills/core/routing",
        "packages/web/skills",
        "skills/.curated",
    ];
    assert_eq!((&added["roots"][0]["folders"], &added["leftOut"]), (&json!(folders), &json!([])));
    world.skills_at(&["kit/packages/web/skills/later"]);
    let names = ["core", "forms", "later", "linear", "own", "routing"];
    assert_eq!(world.listed(), names.map(|name| format!("/kit:{name}")));
}

#[test]
fn a_repository_that_is_a_skill_gives_itself_and_those_inside_it() {
    let world = World::new();
    world.skills_at(&["kit", "kit/ship", "kit/test", "kit/ship/templates/blank"]);
    let added = world.json("add ../kit");
    assert_eq!(world.listed(), ["/kit:kit", "/kit:ship", "/kit:test"]);
    assert!(left_out(&world, &added, "kit/ship/templates/blank/SKILL.md").contains("resource"));
}

#[test]
fn a_plain_collection_shows_new_skills_but_source_code_is_not_scanned() {
    let world = World::new();
    world.skills_at(&["many/a", "many/b", "code/one"]);
    world.folder("code/src");
    world.folder("code/lib");
    assert_eq!(pluck(&world.json("add ../many ../code")["roots"], "folders"), json!([["."], ["one"]]));
}

#[test]
fn a_build_or_a_fixture_that_comes_after_the_add_is_not_loaded() {
    let world = World::new();
    world.skills_at(&["kit/top"]);
    world.ok("add ../kit");
    world.skills_at(&["kit/dist/top", "kit/tests/fixtures/bad", "kit/new"]);
    let list = world.json("list --all");
    assert_eq!(
        column(&list["skills"], "path"),
        ["kit/new/SKILL.md", "kit/top/SKILL.md"].map(|it| world.shown(it))
    );
}

#[test]
fn fixtures_ignored_files_and_dependencies_are_left_out_with_a_command_that_loads_them() {
    let world = World::new();
    world.skills_at(&["kit/lib/a", "kit/lib/b", "kit/lib/draft", "kit/lib/skills/testing/e2e/play"]);
    world.skills_at(&["kit/tests/data/fake", "kit/node_modules/dep/skills/theirs"]);
    world.write("kit/.gitignore", "\u{feff}draft/\r\n");
    let added = world.json("add ../kit");
    assert_eq!(world.listed(), ["/kit:a", "/kit:b", "/kit:play"]);
    for (folder, cause) in [
        ("kit/lib/draft", "git ignores"),
        ("kit/tests/data/fake", "fixtures"),
        ("kit/node_modules/dep/skills/theirs", "dependency"),
    ] {
        let detail = left_out(&world, &added, &format!("{folder}/SKILL.md"));
        assert!(detail.contains(cause), "{detail}");
        world.follow_advice(&detail);
    }
    assert_eq!(world.listed().len(), 6);
}

#[test]
fn broken_skills_namesakes_and_unfetched_submodules_are_reported() {
    let world = World::new();
    world.skills_at(&["kit/a/skills/pdf", "kit/b/skills/pdf"]);
    world.write("kit/a/skills/bad/SKILL.md", "---\nname: bad\n");
    world.folder("kit/team");
    world.write("kit/.gitmodules", "[submodule \"team\"]\n\tpath = team\n");
    let added = world.json("add ../kit");
    assert!(left_out(&world, &added, "kit/a/skills/bad/SKILL.md").contains("cannot be loaded"));
    assert!(left_out(&world, &added, "kit/b/skills/pdf/SKILL.md").contains("same name"));
    assert!(left_out(&world, &added, "kit/team").contains("git submodule update"));
}

#[test]
fn a_plugin_is_active_here_alone_unless_it_is_added_everywhere() {
    let world = World::new();
    world.extension("kit", &["pdf"], json!({}));
    world.ok("add ../kit").says("Saved for the workspace");
    assert_eq!((world.listed(), listed_elsewhere(&world)), (vec!["/kit:pdf".into()], vec![]));
    world.ok("add ../kit --everywhere").says("every workspace");
    assert_eq!(listed_elsewhere(&world), ["/kit:pdf"]);
}

#[test]
fn a_root_says_that_it_cannot_be_added_everywhere() {
    let world = World::new();
    world.skills_at(&["kit/skills/pdf"]);
    world.ok("add ../kit --everywhere").says("this workspace alone");
    assert_eq!(listed_elsewhere(&world), NONE);
}

#[test]
fn adding_twice_changes_nothing_and_lifts_no_switch() {
    let world = World::new();
    world.extension("suite", &["pdf"], json!({}));
    world.skills_at(&["kit/lib/a"]);
    world.ok("add ../suite ../kit");
    world.ok("extension disable suite");
    world.ok("root set kit --skills off");
    let before = world.read("own/state.json");
    world
        .ok("add ../suite ../kit")
        .says("Nothing changed")
        .says("extension enable suite")
        .says("--skills on");
    assert_eq!(world.read("own/state.json"), before);
}

#[test]
fn a_marketplace_gives_each_entry_its_own_skills_and_follows_the_file() {
    let world = World::new();
    world.skills_at(&["shop/skills/pdf", "shop/skills/art", "shop/skills/new"]);
    let entry = |name, skills| json!({"name": name, "source": "./", "strict": false, "skills": skills});
    let file = ".claude-plugin/marketplace.json";
    marketplace(&world, file, json!([entry("docs", ["./skills/pdf"]), entry("fun", ["./skills/art"])]));
    let added = world.json("add ../shop");
    assert_eq!(world.listed(), ["/docs:pdf", "/fun:art"]);
    assert!(left_out(&world, &added, "shop/skills/new/SKILL.md").contains("no manifest names"));

    let mut server = world.serve();
    server.await_references(&["/docs:pdf", "/fun:art"]);
    marketplace(&world, file, json!([entry("docs", ["./skills/new"])]));
    server.await_references(&["/docs:new"]);
    drop(server);
    world.ok("extension list").says("no longer lists it");
    world.rename("shop", "moved");
    world.ok("extension update docs ../moved");
    assert_eq!(world.listed(), ["/docs:new"]);
}

#[test]
fn each_agents_marketplace_gives_its_local_plugins() {
    for (file, source) in [
        (".claude-plugin/marketplace.json", json!("./plugins/db")),
        (".agents/plugins/marketplace.json", json!({"source": "local", "path": "./plugins/db"})),
        (".github/plugin/marketplace.json", json!("plugins/db")),
        (".cursor-plugin/marketplace.json", json!("./plugins/db/")),
    ] {
        let world = World::new();
        world.skills_at(&["shop/plugins/db/skills/sql"]);
        marketplace(&world, file, json!([{"name": "db", "source": source}]));
        assert_eq!(column(&world.json("add ../shop")["extensions"], "name"), ["db"], "{file}");
        assert_eq!(world.listed(), ["/db:sql"]);
    }
}

#[test]
fn a_marketplaces_other_entries_are_left_out_each_with_its_cause() {
    let world = World::new();
    world.skills_at(&["shop/plugins/db/skills/sql", "shop/plugins/bad/skills/x", "outside/skills/secret"]);
    world.write("shop/plugins/bad/.claude-plugin/plugin.json", "{");
    world.folder("shop/plugins/hooks");
    let mut plugins =
        ["db", "bad", "hooks", "gone"].map(|name| json!({"name": name, "source": name})).to_vec();
    plugins.push(json!({"name": "far", "source": {"source": "github", "repo": "a/b"}}));
    plugins.push(json!({"name": "up", "source": "../outside"}));
    let file = json!({"metadata": {"pluginRoot": "./plugins"}, "plugins": plugins});
    world.write("shop/.claude-plugin/marketplace.json", file.to_string());
    let run = world.ok("add ../shop").says("not valid JSON").says("has no skills").says("not a folder");
    run.says("other repositories (far)").says("outside the marketplace");
    assert_eq!(world.listed(), ["/db:sql"]);
}

#[test]
fn a_marketplace_whose_skills_lie_outside_its_plugins_is_a_root_too() {
    let world = World::new();
    world.skills_at(&["shop/skills/a", "shop/skills/b", "shop/db/skills/sql"]);
    marketplace(&world, ".github/plugin/marketplace.json", json!([{"name": "db", "source": "db"}]));
    world.ok("add ../shop");
    assert_eq!(world.listed(), ["/db:sql", "/shop:a", "/shop:b"]);
}

#[test]
fn plugins_in_a_plain_folder_each_keep_their_names() {
    let world = World::new();
    for name in ["chat", "mail"] {
        world.skills_at(&[&format!("shop/{name}/skills/setup")]);
        world.write(&format!("shop/{name}/.claude-plugin/plugin.json"), json!({"name": name}).to_string());
    }
    assert_eq!(world.json("add ../shop")["roots"], json!([]));
    assert_eq!(world.listed(), ["/chat:setup", "/mail:setup"]);
}

#[test]
fn a_plugin_that_is_already_a_root_stays_one_with_all_its_skills() {
    let world = World::new();
    world.extension("kit", &["plan"], json!({"skills": "extras"}));
    world.skills_at(&["kit/extras/more"]);
    world.ok("root add ../kit");
    world.ok("add ../kit").says("root remove kit");
    assert_eq!(world.listed(), ["/kit:more", "/kit:plan"]);
    assert_eq!(world.json("list")["problems"], json!([]));
}

#[test]
fn a_root_that_gains_a_manifest_is_not_added_again_without_its_switches() {
    let world = World::new();
    world.skills_at(&["api/skills/deploy", "api/skills/plan"]);
    world.ok("add ../api");
    world.ok("disable api:deploy");
    world.write("api/.claude-plugin/plugin.json", json!({"name": "tools"}).to_string());
    world.ok("add ../api").says("it is already a root");
    assert_eq!(world.listed(), ["/api:plan"]);
}

#[test]
fn a_root_that_may_have_moved_is_not_added_again_without_its_switches() {
    let world = World::new();
    world.skills_at(&["api/skills/deploy", "api/skills/plan"]);
    world.ok("add ../api");
    world.ok("disable api:deploy");
    world.folder("archive");
    world.rename("api", "archive/api");
    world.exits(1, "add ../archive/api").says("run `skillcar root remove api`");
    for line in ["root remove api", "root add ../archive/api --alias-id api", "add ../archive/api"] {
        world.ok(line);
    }
    assert_eq!(world.listed(), ["/api:plan"]);
}

#[test]
fn a_second_plugin_of_one_name_is_refused_but_a_moved_one_keeps_its_choices() {
    let world = World::new();
    world.extension("kit", &["a", "b"], json!({}));
    world.ok("add ../kit");
    world.ok("extension state kit --off b");
    world.rename("kit", "moved");
    world.ok("add ../moved");
    assert_eq!(world.listed(), ["/kit:a"]);
    world.extension("kit", &["other"], json!({}));
    assert_eq!(world.serve().refusal("source/add", json!({"path": world.path("kit")})), "extension_exists");
}

#[test]
fn a_folder_with_nothing_to_add_is_refused_and_the_others_are_still_added() {
    let world = World::new();
    world.skills_at(&["empty/tests/fake", "kit/skills/pdf", "app/lib/own", "bad/skills/x"]);
    world.write("bad/.claude-plugin/plugin.json", "{");
    let mut server = world.serve();
    for (path, code) in [
        ("empty", "no_skills"),
        ("missing", "root_missing"),
        ("app", "root_is_origin"),
        ("bad", "invalid_manifest"),
    ] {
        assert_eq!(server.refusal("source/add", json!({"path": world.path(path)})), code);
    }
    assert!(!world.path("own/state.json").exists());
    world.exits(1, "--untrusted add ../kit").says("trust");
    world.exits(1, "add ../empty ../kit").says("SKILL.md at any depth").says("fixtures");
    assert_eq!(world.listed(), ["/kit:pdf"]);
}

#[test]
fn a_skill_file_or_a_manifest_stands_for_its_folder() {
    let world = World::new();
    world.skills_at(&["solo", "kit/skills/a"]);
    world.write("kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    world.ok("add ../solo/SKILL.md ../kit/.claude-plugin/plugin.json");
    assert_eq!(world.listed(), ["/kit:a", "/solo:solo"]);
}

#[cfg(unix)]
#[test]
fn no_link_or_stored_folder_leads_out_of_the_clone() {
    let world = World::new();
    world.skills_at(&["outside/skills/secret", "shop/lib/a"]);
    world.link("shop/lib/secret", world.path("outside/skills/secret"));
    world.link("shop/plugin", world.path("outside"));
    marketplace(&world, ".claude-plugin/marketplace.json", json!([{"name": "p", "source": "./plugin"}]));
    world.ok("add ../shop").says("link out of the marketplace");
    assert_eq!(world.listed(), ["/shop:a"]);
    world.edit_stored_state(|state| {
        state["workspaces"][world.shown("app")]["roots"][0]["folders"] = json!(["../outside/skills"]);
    });
    assert_eq!(world.listed(), NONE);
}

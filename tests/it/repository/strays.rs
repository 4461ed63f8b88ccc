//! `why` finds a file that no source reads, and the command that it gives loads that file.

use serde_json::json;

use crate::support::{Run, World, column};

/// Checks that `why` names the skill in `folder` with `cause`, and that its advice loads that file.
#[track_caller]
fn assert_found_and_loadable(world: &World, folder: &str, cause: &str) {
    let (name, file) = (folder.rsplit('/').next().unwrap(), world.shown(&format!("{folder}/SKILL.md")));
    let candidates = why(world, name);
    assert_eq!(column(&candidates, "path"), [&file]);
    let detail = candidates[0]["detail"].as_str().unwrap();
    assert!(detail.contains(cause), "{detail}");
    world.follow_advice(detail);
    let after = why(world, name);
    assert_eq!((column(&after, "path"), &after[0]["usable"]), (vec![file.as_str()], &json!(true)), "{after}");
}

fn why(world: &World, name: &str) -> serde_json::Value {
    Run::from(world.run(&["--json", "why", name])).json()["candidates"].take()
}

#[test]
fn a_file_anywhere_in_the_workspace_is_found() {
    for (folder, cause) in [
        ("app/pkg/web/.agents/skills/lint", "outside the skill folders"),
        ("app/skills/lint", "outside the skill folders"),
        ("app/it's here/lint", "outside the skill folders"),
        ("app/tests/fixtures/lint", "fixtures"),
        ("app/build/lint", "git ignores"),
        ("app/node_modules/dep/skills/lint", "node_modules"),
        ("app/.agents/skills/.drafts/lint", "dot-folder"),
    ] {
        let world = World::new();
        world.write("app/.gitignore", "build\n");
        world.skills_at(&[folder]);
        assert_found_and_loadable(&world, folder, cause);
    }
}

#[test]
fn a_skill_inside_a_skill_is_found() {
    for top in ["home", "app"] {
        let world = World::new();
        let inner = format!("{top}/.agents/skills/suite/ship");
        world.skills_at(&[&format!("{top}/.agents/skills/suite"), &inner]);
        assert_found_and_loadable(&world, &inner, "inside the skill");
    }
}

#[cfg(unix)]
#[test]
fn a_skill_inside_a_linked_skill_is_found() {
    let world = World::new();
    world.skills_at(&["src/suite", "src/suite/ship"]);
    world.link("home/.claude/skills/suite", world.path("src/suite"));
    assert_found_and_loadable(&world, "src/suite/ship", "inside the skill");
}

#[test]
fn a_file_elsewhere_in_a_root_an_extension_or_a_marketplace_is_found() {
    let world = World::new();
    world.skills_at(&["api/skills/a", "shop/db/skills/sql"]);
    world.extension("suite", &["pdf"], json!({}));
    world.write("shop/.claude-plugin/marketplace.json", r#"{"plugins": [{"name": "db", "source": "./db"}]}"#);
    world.ok("add ../api ../suite ../shop");
    world.skills_at(&["api/lib/pulled", "suite/extras/unnamed", "shop/template/blank"]);
    assert_found_and_loadable(&world, "api/lib/pulled", "the root api");
    assert_found_and_loadable(&world, "suite/extras/unnamed", "the manifest of suite");
    assert_found_and_loadable(&world, "shop/template/blank", "no plugin");
}

#[test]
fn a_file_above_the_workspace_or_in_the_main_checkout_is_found() {
    let world = World::new();
    world.remove("app/.git");
    world.write("main/.git/worktrees/app/HEAD", "ref: refs/heads/a\n");
    world.write("app/.git", format!("gitdir: {}\n", world.shown("main/.git/worktrees/app")));
    world.skills_at(&["main/.claude/skills/uncommitted", ".claude/skills/above"]);
    assert_found_and_loadable(&world, "main/.claude/skills/uncommitted", "main checkout");
    assert_found_and_loadable(&world, ".claude/skills/above", "above the workspace");
}

#[test]
fn a_stray_is_found_by_the_name_in_its_header_and_beside_a_namesake_that_loads() {
    let world = World::new();
    let loaded = world.skill("app", "lint");
    let stray = world.write("app/pkg/other/SKILL.md", "---\nname: lint\ndescription: Lints\n---\n");
    assert_eq!(crate::support::pluck(&why(&world, "lint"), "path"), json!([loaded, stray]));
}

#[test]
fn a_misnamed_or_misplaced_markdown_file_is_found() {
    let world = World::new();
    world.write("app/.agents/skills/lint/SKILLS.md", "Lint.");
    world.write("app/.agents/skills/group/ship.md", "Ship.");
    world.write("app/docs/deploy.md", "Not meant as a skill.");
    assert!(column(&why(&world, "lint"), "detail")[0].contains("rename it"));
    assert!(column(&why(&world, "ship"), "detail")[0].contains("ship/SKILL.md"));
    assert_eq!(why(&world, "deploy"), json!([]));
}

#[test]
fn an_unfetched_submodule_is_a_problem_until_it_is_fetched() {
    for submodule in [".agents/skills/team", ".agents/skills", ".agents"] {
        let world = World::new();
        world.folder(&format!("app/{submodule}"));
        world.folder("app/vendor/zlib");
        world.write(
            "app/.gitmodules",
            format!(
                "[submodule \"a\"]\r\n\tpath = {submodule}\r\n[submodule \"z\"]\r\n\tpath = vendor/zlib\r\n"
            ),
        );
        assert_eq!(column(&world.json("list")["problems"], "code"), ["unfetched_submodule"]);
        assert!(column(&why(&world, "deploy"), "detail")[0].contains("git submodule update"));
        world.skills_at(&["app/.agents/skills/team/deploy"]);
        assert_eq!(world.json("list")["problems"], json!([]));
    }
}

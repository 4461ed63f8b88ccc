//! Where skills are found, however their folders are arranged.

mod namesakes;

use serde_json::json;

use crate::support::observe::{listed, problems, skill_file};
use crate::support::process::git;
use crate::support::{World, column};

/// Writes a skill whose folder is `app/.agents/skills/<folder>`.
fn skill_at(world: &World, folder: &str) {
    let name = folder.rsplit('/').next().unwrap();
    world.write(&format!("app/.agents/skills/{folder}/SKILL.md"), skill_file(name, "d"));
}

#[track_caller]
fn assert_catalog(world: &World, references: &[&str], expected_problems: &[&str]) {
    let mut server = world.serve();
    assert_eq!(column(&server.call("catalog/list", json!({"all": true}))["skills"], "reference"), references);
    assert_eq!(problems(world, &mut server), expected_problems);
}

#[test]
fn the_nine_skill_folders_take_precedence_in_order_and_the_project_before_the_user() {
    let world = World::new();
    let tools = ["dsh", "agents", "claude", "qwen", "codex", "gemini", "github", "cursor", "opencode"];
    let places =
        ["app", "home"].map(|place| tools.map(|tool| format!("{place}/.{tool}/skills/pdf/SKILL.md")));
    for file in places.as_flattened().iter().rev() {
        let path = world.write(file, skill_file("pdf", file));
        assert_eq!(listed(&mut world.serve(), "/pdf")["path"], json!(path));
    }
    assert_eq!(problems(&world, &mut world.serve()).len(), 17, "each loser is reported");
}

#[test]
fn a_broken_skill_holds_its_name() {
    let world = World::new();
    world.write("app/.agents/skills/pdf/SKILL.md", "---\nname: pdf\n");
    world.skill("home", "pdf");
    assert_eq!(world.serve().load("pdf", "user").unwrap_err(), "invalid_skill");
}

#[test]
fn grouping_folders_are_entered_but_skills_and_skipped_folders_are_not() {
    let world = World::new();
    for folder in ["docs/office/pdf", "web", "web/vendor/inner", ".archive/old", "node_modules/dependency"] {
        skill_at(&world, folder);
    }
    assert_catalog(&world, &["/pdf", "/web"], &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn another_letter_case_loads_with_a_warning_and_the_exact_case_wins() {
    let world = World::new();
    world.write("app/.agents/skills/lower/skill.md", skill_file("lower", "d"));
    world.write("app/.agents/skills/both/Skill.md", skill_file("loser", "d"));
    skill_at(&world, "both");
    assert_catalog(
        &world,
        &["/both", "/lower"],
        &["warning file_name_case app/.agents/skills/lower/skill.md"],
    );
    assert_eq!(world.serve().load("lower", "user").unwrap()["body"], "Body.");
}

#[test]
fn a_markdown_file_in_a_skill_folder_is_a_skill_only_if_its_header_says_so() {
    let world = World::new();
    world.write("app/.agents/skills/flat.md", skill_file("flat", "d"));
    world.write("app/.agents/skills/README.md", "# Our skills\n");
    world.write("app/.agents/skills/post.md", "---\ntitle: A post\n---\nText.\n");
    world.write("app/.agents/skills/torn.md", "---\nname: torn\ndescription: d\n");
    world.write("app/.agents/skills/group/deeper.md", skill_file("deeper", "d"));
    assert_catalog(&world, &["/flat"], &["error unclosed_header app/.agents/skills/torn.md"]);
}

#[test]
fn a_git_worktree_is_a_workspace_with_its_own_skills() {
    let world = World::new();
    world.skill("app", "shared");
    for arguments in
        [&["init"][..], &["add", "."], &["commit", "-m", "skills"], &["worktree", "add", "trees/fix"]]
    {
        git(&world, arguments);
    }
    world.skill("app", "main-only");
    world.skill("app/trees/fix", "fix-only");
    world.folder("app/trees/fix/src");
    assert_eq!(world.serve_in("app/trees/fix/src", json!({})).references(), ["/fix-only", "/shared"]);
    assert_catalog(&world, &["/main-only", "/shared"], &[]);
}

#[cfg(unix)]
mod unix {
    use super::*;
    #[cfg(target_os = "linux")]
    use crate::support::observe::watching;
    use crate::support::process::{make_fifo, serve_capped, serve_unprivileged, set_mode};

    #[test]
    fn linked_folders_and_files_load_from_where_they_were_found() {
        let world = World::new();
        for name in ["folder", "file"] {
            world.write(&format!("app/vendor/{name}/SKILL.md"), skill_file(name, "d"));
        }
        world.link("app/.agents/skills/folder", "../../vendor/folder");
        world.link("app/.agents/skills/file/SKILL.md", world.path("app/vendor/file/SKILL.md"));
        assert_catalog(&world, &["/file", "/folder"], &[]);
        for name in ["folder", "file"] {
            let loaded = world.serve().load(name, "user").unwrap();
            assert_eq!(loaded["baseDir"], json!(world.path(&format!("app/.agents/skills/{name}"))));
        }
    }

    #[test]
    fn claude_linked_to_agents_gives_each_skill_and_each_problem_once() {
        let world = World::new();
        world.skill("app", "pdf");
        world.link("app/.agents/skills/gone", "nowhere");
        world.link("app/.claude", ".agents");
        world.link("home/.claude/skills/pdf", world.path("app/.agents/skills/pdf"));
        assert_catalog(&world, &["/pdf"], &["error broken_link app/.agents/skills/gone"]);
    }

    #[test]
    fn a_second_path_to_a_skill_does_not_shed_its_agent_policy() {
        let world = World::new();
        world.skill("app", "pdf");
        world.write(
            "app/.agents/skills/pdf/agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false\n",
        );
        world.link("app/.agents/skills/alias/SKILL.md", "../pdf/SKILL.md");
        assert_eq!(world.serve().load("pdf", "model").unwrap_err(), "not_model_invocable");
    }

    #[test]
    fn a_loop_a_dangling_link_and_a_fifo_are_each_a_problem_on_that_entry_alone() {
        let world = World::new();
        world.skill("app", "pdf");
        world.link("app/.agents/skills/self", "self");
        world.link("app/.agents/skills/up", "..");
        world.link("app/.agents/skills/gone", "nowhere");
        world.link("app/.agents/skills/hollow/SKILL.md", "nowhere");
        make_fifo(&world, "app/.agents/skills/pipe/SKILL.md");
        make_fifo(&world, "app/.agents/skills/pipe.md");
        let expected = [
            "error broken_link app/.agents/skills/gone",
            "error broken_link app/.agents/skills/hollow/SKILL.md",
            "error link_loop app/.agents/skills/self",
            "error link_loop app/.agents/skills/up",
            "error not_a_file app/.agents/skills/pipe/SKILL.md",
        ];
        assert_catalog(&world, &["/pdf"], &expected);
    }

    #[test]
    fn a_fifo_in_place_of_any_other_file_never_blocks() {
        let world = World::new();
        world.skill("app", "pdf");
        for file in
            ["app/.skillcar/settings.json", "own/state.json", "app/.agents/skills/pdf/agents/openai.yaml"]
        {
            make_fifo(&world, file);
        }
        make_fifo(&world, "suite/plugin.json");
        let mut server = world.serve();
        let expected = [
            "error settings_unreadable app/.skillcar/settings.json",
            "error state_unreadable own/state.json",
            "warning invalid_agent_policy app/.agents/skills/pdf/agents/openai.yaml",
        ];
        assert_eq!(problems(&world, &mut server), expected);
        world.remove("own/state.json");
        assert_eq!(server.refusal("extension/add", json!({"path": world.path("suite")})), "invalid_manifest");
    }

    #[test]
    fn a_link_to_a_huge_tree_is_searched_and_watched_only_so_far() {
        let world = World::new();
        world.skill("app", "pdf");
        for number in 0..4096 {
            world.folder(&format!("huge/{}/{}", number / 64, number % 64));
        }
        world.link("app/.agents/skills/huge", world.path("huge"));
        let mut server = serve_capped(&world, 128, 20);
        assert_eq!(server.references(), ["/pdf"]);
        assert_eq!(problems(&world, &mut server), ["warning too_many_folders app/.agents/skills"]);
        assert!(server.call("server/status", json!({}))["watch"]["watches"].as_u64().unwrap() < 2100);
    }

    #[test]
    fn a_closed_folder_is_a_problem_on_that_entry_and_is_followed_once_it_opens() {
        let world = World::new();
        world.skill("app", "closed");
        world.skill("app", "pdf");
        set_mode(&world, "app/.agents/skills/closed", 0o000);
        let mut server = serve_unprivileged(&world);
        server.changes();
        let found = problems(&world, &mut server);
        set_mode(&world, "app/.agents/skills/closed", 0o755);
        assert_eq!(found, ["error unreadable app/.agents/skills/closed/SKILL.md"]);
        server.await_references(&["/closed", "/pdf"]);

        server.changes();
        world.write("app/.agents/skills/closed/SKILL.md", skill_file("open", "d"));
        server.await_references(&["/open", "/pdf"]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_folder_whose_name_is_not_unicode_harms_nothing() {
        use std::os::unix::ffi::OsStrExt;

        let world = World::new();
        let skills = world.folder("app/.agents/skills");
        let mut server = watching(&world);
        let folder = skills.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("SKILL.md"), skill_file("cafe", "d")).unwrap();
        server.await_references(&["/cafe"]);
        assert_eq!(server.load("cafe", "user").unwrap()["body"], "Body.");
    }
}

//! A workspace's choices follow it into worktrees and copies, and through moves.

use std::process::Command;

use serde_json::json;

use crate::support::{NONE, Run, World, column};

/// The user's `/deploy` is off and `/keep` is on. The root `api` lies outside `app`, and `lib` inside.
fn world_with_choices() -> World {
    let world = World::new();
    for (place, name) in [("home", "deploy"), ("home", "keep"), ("api", "ship"), ("app/lib", "build")] {
        world.skill(place, name);
    }
    world.extension("suite", &["pdf"], json!({}));
    for line in ["root add ../api", "root add lib", "extension add ../suite", "extension disable suite"] {
        world.ok(line);
    }
    world.ok("disable deploy");
    world
}

const CHOSEN: [&str; 3] = ["/api:ship", "/keep", "/lib:build"];
const UNCHOSEN: [&str; 3] = ["/deploy", "/keep", "/suite:pdf"];

#[track_caller]
fn run_in(world: &World, folder: &str, line: &str) -> Run {
    let run =
        Run::from(world.command().current_dir(world.path(folder)).args(line.split(' ')).output().unwrap());
    assert_eq!(run.status, 0, "skillcar {line}: {run:#?}");
    run
}

#[track_caller]
fn listed_in(world: &World, folder: &str) -> Vec<String> {
    let list = run_in(world, folder, "--json list").json();
    column(&list["skills"], "reference").into_iter().map(Into::into).collect()
}

fn stored_paths(world: &World) -> Vec<String> {
    world.stored_state()["workspaces"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_worktree_follows_its_main_checkout_until_it_changes_a_choice() {
    for tree in ["tree", "app/.trees/inner"] {
        let world = world_with_choices();
        world.worktree("app", tree);
        let own_copy = world.skill(&format!("{tree}/lib"), "build");
        let mut server = world.serve_in(tree, json!({}));
        assert_eq!(server.references(), CHOSEN);
        assert_eq!(server.row("/lib:build")["path"], own_copy.to_str().unwrap());

        // Neither a change that holds everywhere nor one without effect is a choice of its own.
        run_in(&world, tree, "extension disable suite --default");
        run_in(&world, tree, "disable deploy");
        world.ok("disable keep");
        assert_eq!(server.references(), ["/api:ship", "/lib:build"]);

        run_in(&world, tree, "enable deploy");
        world.ok("root remove api");
        assert_eq!(server.references(), ["/api:ship", "/deploy", "/lib:build"]);
        assert_eq!(world.listed(), ["/lib:build"]);

        run_in(&world, tree, "workspace forget .");
        assert_eq!(server.references(), ["/lib:build"]);
    }
}

#[test]
fn a_worktree_that_lifts_its_last_entry_does_not_get_it_back() {
    let world = World::new();
    world.skill("home", "deploy");
    world.ok("disable deploy");
    world.worktree("app", "tree");
    run_in(&world, "tree", "enable deploy");
    assert_eq!(listed_in(&world, "tree"), ["/deploy"]);
    assert_eq!(world.listed(), NONE);
}

#[test]
fn an_import_into_a_worktree_adds_to_the_choices_that_it_followed() {
    let world = world_with_choices();
    world.worktree("app", "tree");
    world.skill("docs", "publish");
    let root = json!({"id": "docs-id", "path": world.path("docs"), "recordedPath": world.path("docs")});
    let unit = json!({"name": "multi_root_workspace", "version": 1});
    let tables = json!({"roots": {world.shown("tree"): {"roots": [root]}}});
    world.write("roots.json", json!({"unit": unit, "tables": tables}).to_string());
    world.ok("import dsh ../roots.json");
    assert_eq!(listed_in(&world, "tree"), ["/api:ship", "/docs:publish", "/keep"]);
}

#[test]
fn a_submodule_is_no_worktree() {
    let world = world_with_choices();
    world.write("app/.git/modules/sub/HEAD", "ref: refs/heads/main\n");
    world.write("app/sub/.git", "gitdir: ../.git/modules/sub\n");
    assert_eq!(listed_in(&world, "app/sub"), UNCHOSEN);
}

#[test]
fn a_moved_repository_keeps_its_choices_and_its_first_write_moves_them() {
    let world = world_with_choices();
    let before = world.read("own/state.json");
    world.rename("app", "moved");
    assert_eq!(listed_in(&world, "moved"), CHOSEN);
    let rows = run_in(&world, "moved", "--json workspace list").json();
    assert_eq!(column(&rows["workspaces"], "path"), [world.shown("moved")]);
    assert_eq!(world.read("own/state.json"), before, "reads never write");

    run_in(&world, "moved", "disable keep");
    assert_eq!(stored_paths(&world), [world.shown("moved")]);
    assert_eq!(listed_in(&world, "moved"), ["/api:ship", "/lib:build"]);
}

#[test]
fn a_copy_starts_from_the_choices_of_its_original_and_takes_none_away() {
    let world = world_with_choices();
    world.write("copy/.git/skillcar-id", world.read("app/.git/skillcar-id"));
    run_in(&world, "copy", "enable deploy");
    assert_eq!(world.listed(), CHOSEN);
    world.rename("copy", "copy-2");
    world.rename("app", "app-2");
    assert_eq!(listed_in(&world, "copy-2"), ["/api:ship", "/deploy", "/keep"]);
    assert_eq!(listed_in(&world, "app-2"), CHOSEN);
}

#[test]
fn a_copy_of_a_repository_that_has_just_moved_takes_none_of_its_choices_away() {
    let world = world_with_choices();
    world.rename("app", "moved");
    world.write("copy/.git/skillcar-id", world.read("moved/.git/skillcar-id"));
    run_in(&world, "copy", "enable deploy");
    assert_eq!(listed_in(&world, "copy"), ["/api:ship", "/deploy", "/keep"]);
    assert_eq!(listed_in(&world, "moved"), CHOSEN);
}

#[test]
fn two_repositories_that_swap_places_each_keep_their_own() {
    let world = world_with_choices();
    world.folder("web/.git");
    run_in(&world, "web", "disable keep");
    for (from, to) in [("app", "spare"), ("web", "app"), ("spare", "web")] {
        world.rename(from, to);
    }
    assert_eq!(world.listed(), ["/deploy", "/suite:pdf"]);
    world.ok("disable deploy");
    assert_eq!(listed_in(&world, "web"), CHOSEN);
    run_in(&world, "web", "root remove api");
    assert_eq!(world.listed(), ["/suite:pdf"]);
    assert_eq!(stored_paths(&world), [world.shown("app"), world.shown("web")]);
}

#[test]
fn a_new_clone_at_the_old_path_does_not_change_the_moved_repository() {
    let world = world_with_choices();
    world.rename("app", "old");
    world.folder("app/.git");
    world.ok("enable deploy");
    assert_eq!(listed_in(&world, "old"), CHOSEN);
}

#[test]
fn choices_that_moved_unmarked_can_be_listed_adopted_and_forgotten() {
    let world = world_with_choices();
    world.remove("app/.git/skillcar-id");
    world.rename("app", "moved");
    assert_eq!(listed_in(&world, "moved"), UNCHOSEN);
    let rows = run_in(&world, "moved", "--json workspace list").json();
    let gone = json!({"path": world.path("app"), "gone": true, "roots": 2, "extensions": 1, "entries": 1});
    assert_eq!(rows["workspaces"], json!([gone]));

    run_in(&world, "moved", "workspace adopt ../app").says(&world.shown("own/state.json"));
    assert_eq!(listed_in(&world, "moved"), CHOSEN);
    assert_eq!(stored_paths(&world), [world.shown("moved")]);

    world.folder("app/.git");
    world.exits(1, "workspace adopt ../nowhere").says("workspace list");
    world.ok("disable keep");
    world.exits(1, "workspace adopt ../moved").says("workspace forget");
    world.ok("workspace forget ../moved");
    assert_eq!(listed_in(&world, "moved"), UNCHOSEN);
}

#[test]
fn a_server_whose_workspace_has_gone_serves_nothing_until_it_is_back() {
    let world = World::new();
    world.skill("home", "keep");
    let mut server = world.serve_unwatched();
    // Windows does not rename the folder that a process runs in, so the session is on another.
    let session = server.open_session(&world.folder("web"));
    world.rename("web", "away");
    assert_eq!(server.references_in(&session), NONE);
    let list = server.call("catalog/list", json!({"session": session}));
    assert_eq!(column(&list["problems"], "code"), ["workspace_missing"]);
    world.rename("away", "web");
    assert_eq!(server.references_in(&session), ["/keep"]);
}

#[test]
fn without_git_the_nearest_folder_with_settings_or_choices_is_the_workspace() {
    for line in ["disable deploy", "disable --shared deploy"] {
        let world = World::new();
        world.remove("app/.git");
        world.skill("home", "deploy");
        world.skill("app", "own");
        world.ok(line);
        world.folder("app/src/deep");
        assert_eq!(listed_in(&world, "app/src/deep"), ["/own"]);
    }
}

#[test]
fn choices_made_in_the_home_folder_do_not_bind_the_folders_below_it() {
    let world = World::new();
    world.skill("home", "deploy");
    world.folder("home/notes");
    run_in(&world, "home", "disable deploy");
    assert_eq!(listed_in(&world, "home/notes"), ["/deploy"]);
}

#[test]
fn restrictions_hold_while_git_rewrites_the_settings_file() {
    let world = World::new();
    world.skill("home", "danger");
    world.set_settings("workspace", json!({"disabled": ["danger"]}));
    let mut server = world.serve();
    world.write("app/.git/index.lock", "");
    world.remove("app/.skillcar");
    assert_eq!(server.outcome("danger"), "hard");
    world.write("app/.skillcar/settings.json", "");
    assert_eq!(server.outcome("danger"), "hard");

    // The branch turns out to have no settings.
    world.remove("app/.skillcar");
    server.changes();
    world.remove("app/.git/index.lock");
    assert_eq!(server.next_change()["added"].as_array().unwrap().len(), 1);
    assert_eq!(server.outcome("danger"), "loaded");
}

#[test]
fn git_neither_sees_nor_stashes_a_personal_switch_and_its_worktrees_follow() {
    let world = World::new();
    let git = |line: &str| {
        let mut command = Command::new("git");
        command
            .current_dir(world.path("app"))
            .env("HOME", world.path("home"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        let run = Run::from(command.args(identity).args(line.split(' ')).output().unwrap());
        assert_eq!(run.status, 0, "git {line}: {run:#?}");
        run.out
    };
    world.skill("home", "deploy");
    git("init");
    git("commit --allow-empty -m start");
    world.ok("disable deploy");
    assert_eq!(git("status --porcelain --ignored"), "");
    git("stash --all");
    git("worktree add ../tree");
    git("worktree move ../tree ../moved");
    assert_eq!(world.listed(), NONE);
    assert_eq!(listed_in(&world, "moved"), NONE);
}

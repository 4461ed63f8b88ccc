//! The catalog follows the disk, with one notification for each real change and none otherwise.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;

use crate::support::observe::{await_description, listed, skill_file, watching};
use crate::support::process::git;
use crate::support::{Server, World};

const PDF: &str = "app/.agents/skills/pdf/SKILL.md";

/// Shows that `file` has a working watch.
#[track_caller]
fn assert_followed(world: &World, server: &mut Server, file: &str) {
    server.changes();
    world.write(file, skill_file("pdf", "Edited later"));
    await_description(server, "/pdf", "Edited later");
}

/// Saves `file` again and again by `save`, which must never make the skill vanish.
#[track_caller]
fn assert_saves_are_updates(file: &str, save: impl Fn(&World, &str)) {
    let world = World::new();
    world.write(file, skill_file("pdf", "d"));
    let mut server = watching(&world);
    let mut prompt_saves = 0;
    for round in 0.. {
        let description = format!("Round {round}");
        let started = Instant::now();
        save(&world, &skill_file("pdf", &description));
        // A save that a busy machine stalls for long is rightly seen as a removal.
        if started.elapsed() < Duration::from_millis(80) {
            let change = server.next_change();
            assert_eq!(
                json!([change["added"], change["removed"], change["updated"]]),
                json!([[], [], ["pdf"]])
            );
            assert_eq!(listed(&mut server, "/pdf")["description"], description);
            assert_eq!(server.changes(), [json!(null); 0]);
            prompt_saves += 1;
        } else {
            await_description(&mut server, "/pdf", &description);
            server.changes();
        }
        if prompt_saves == 5 {
            break;
        }
    }
}

/// Long enough for the server to see the middle of a save.
fn hesitate() {
    std::thread::park_timeout(Duration::from_millis(5));
}

#[test]
fn a_save_by_rename_is_one_update() {
    assert_saves_are_updates(PDF, |world, text| {
        world.write(&format!("{PDF}.tmp"), text);
        world.rename(&format!("{PDF}.tmp"), PDF);
    });
}

#[test]
fn a_save_by_truncating_and_writing_is_one_update() {
    for file in [PDF, "app/.agents/skills/pdf.md"] {
        assert_saves_are_updates(file, |world, text| {
            world.open_folders_above(file);
            let mut file = File::create(world.path(file)).unwrap();
            hesitate();
            file.write_all(text.as_bytes()).unwrap();
        });
    }
}

#[test]
fn a_save_that_moves_the_old_file_aside_is_one_update() {
    assert_saves_are_updates(PDF, |world, text| {
        world.rename(PDF, &format!("{PDF}~"));
        hesitate();
        world.write(PDF, text);
        world.remove(&format!("{PDF}~"));
    });
}

#[test]
fn a_skill_folder_deleted_and_made_again_at_once_is_one_update_and_stays_followed() {
    assert_saves_are_updates(PDF, |world, text| {
        world.remove("app/.agents");
        world.write(PDF, text);
    });
}

#[test]
fn skill_folders_made_after_the_start_are_found_and_followed() {
    for file in [PDF, "home/.claude/skills/office/pdf/SKILL.md"] {
        let world = World::new();
        let mut server = watching(&world);
        world.write(file, skill_file("pdf", "d"));
        // A new `~/.claude` also makes that agent present, in the same generation or in one of its own.
        let change =
            std::iter::repeat_with(|| server.next_change()).find(|it| it["added"] != json!([])).unwrap();
        assert_eq!(change["added"], json!(["pdf"]));
        assert!(change["causes"].as_array().unwrap().contains(&json!("files")));
        assert_followed(&world, &mut server, file);
    }
}

#[test]
fn a_group_that_is_swapped_for_one_with_the_same_skills_is_read_again() {
    let world = World::new();
    world.write("app/.agents/skills/office/pdf/SKILL.md", skill_file("pdf", "old"));
    world.write("next/pdf/SKILL.md", skill_file("pdf", "new"));
    let mut server = watching(&world);
    world.rename("app/.agents/skills/office", "former");
    world.rename("next", "app/.agents/skills/office");
    while server.call("catalog/list", json!({}))["skills"][0]["description"] != "new" {
        server.next_change();
    }
}

#[test]
fn a_renamed_skill_is_followed_at_its_new_place() {
    let world = World::new();
    world.write("app/.agents/skills/draft/SKILL.md", skill_file("pdf", "d"));
    let mut server = watching(&world);
    world.rename("app/.agents/skills/draft", "app/.agents/skills/pdf");
    server.next_change();
    assert_followed(&world, &mut server, PDF);
    world.remove(PDF);
    server.await_references(&[]);
}

#[test]
fn a_skill_swapped_for_one_of_the_same_size_and_age_is_read_again() {
    let world = World::new();
    let files = [(PDF, "one"), ("next/SKILL.md", "two")].map(|(file, text)| {
        File::options().write(true).open(world.write(file, skill_file("pdf", text))).unwrap()
    });
    files.into_iter().for_each(|file| file.set_modified(SystemTime::UNIX_EPOCH).unwrap());
    let mut server = watching(&world);
    world.rename("app/.agents/skills/pdf", "previous");
    world.rename("next", "app/.agents/skills/pdf");
    await_description(&mut server, "/pdf", "two");
}

#[test]
fn an_agent_policy_is_followed_from_its_making_to_its_removal() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = watching(&world);
    let mut await_model_invocable = |expected: bool| {
        while listed(&mut server, "/pdf")["modelInvocable"] != expected {
            server.next_change();
        }
        server.changes();
    };
    for allows in [false, true, false] {
        let policy = format!("policy:\n  allow_implicit_invocation: {allows}\n");
        world.write("app/.agents/skills/pdf/agents/openai.yaml", policy);
        await_model_invocable(allows);
    }
    world.remove("app/.agents/skills/pdf/agents");
    await_model_invocable(true);
}

#[test]
fn what_no_catalog_reads_notifies_nobody() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/scripts/fill.py", "");
    let mut server = watching(&world);
    for file in ["app/.agents/skills/pdf/scripts/fill.py", "app/.agents/skills/pdf/notes.md", "app/main.rs"] {
        world.write(file, "changed");
    }
    world.write("same", world.read(PDF));
    world.rename("same", PDF);
    world.folder("app/.agents/skills/empty");

    world.skill("app", "last");
    let change = server.next_change();
    assert_eq!(json!([change["generation"], change["added"], change["updated"]]), json!([2, ["last"], []]));
}

#[test]
fn a_root_that_goes_and_comes_back_is_announced_unasked() {
    let world = World::new();
    world.skill("repositories/b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("repositories/b"));
    server.changes();
    world.rename("repositories", "elsewhere");
    assert_eq!(server.next_change()["removed"].as_array().unwrap().len(), 1);
    server.changes();
    world.rename("elsewhere", "repositories");
    assert_eq!(server.next_change()["added"].as_array().unwrap().len(), 1);
}

#[test]
fn a_checkout_that_swaps_a_thousand_skills_takes_a_handful_of_notifications() {
    let world = World::new();
    git(&world, &["init"]);
    for branch in ["old", "new"] {
        git(&world, &["switch", "--orphan", branch]);
        (0..1000).for_each(|number| drop(world.skill("app", &format!("{branch}-{number:03}"))));
        git(&world, &["add", "."]);
        git(&world, &["commit", "-m", branch]);
    }
    let mut server = watching(&world);
    let started = Instant::now();
    git(&world, &["checkout", "old"]);
    // A slow checkout is reported as it goes, and each stall of a busy machine looks like its end.
    let handful = 5 + started.elapsed().as_millis() as u64 / 100;

    let expected: Vec<_> = (0..1000).map(|number| format!("/old-{number:03}")).collect();
    server.await_references(&expected.iter().map(String::as_str).collect::<Vec<_>>());
    server.changes();
    let notifications = server.call("catalog/list", json!({}))["generation"].as_u64().unwrap() - 1;
    assert!(notifications <= handful, "{notifications} notifications");
}

#[cfg(unix)]
mod links {
    use super::*;

    fn repoint(world: &World, link: &str, target: &str) {
        world.link("draft", world.path(target));
        world.rename("draft", link);
    }

    #[test]
    fn a_target_is_followed_when_edited_and_again_when_the_link_is_repointed() {
        let links = [
            ("home/.agents/skills/pdf/SKILL.md", "/pdf/SKILL.md"),
            ("home/.agents/skills/pdf.md", "/pdf/SKILL.md"),
            ("home/.agents/skills/pdf", "/pdf"),
            ("home/.agents/skills", ""),
        ];
        for (link, end) in links {
            let world = World::new();
            for version in ["one", "two"] {
                world.write(&format!("{version}/pdf/SKILL.md"), skill_file("pdf", version));
            }
            world.link(link, world.path(&format!("one{end}")));
            let mut server = world.serve();
            assert_followed(&world, &mut server, "one/pdf/SKILL.md");
            repoint(&world, link, &format!("two{end}"));
            await_description(&mut server, "/pdf", "two");
            assert_followed(&world, &mut server, "two/pdf/SKILL.md");
        }
    }

    #[test]
    fn a_link_in_the_middle_of_a_chain_is_followed_when_repointed() {
        let world = World::new();
        for version in ["one", "two"] {
            world.write(&format!("store/{version}/pdf/SKILL.md"), skill_file("pdf", version));
        }
        world.link("profiles/current", world.path("store/one"));
        world.link("home/.agents/skills/pdf", world.path("profiles/current/pdf"));
        let mut server = watching(&world);
        repoint(&world, "profiles/current", "store/two");
        await_description(&mut server, "/pdf", "two");
    }

    #[test]
    fn a_target_that_appears_late_or_is_replaced_far_above_is_followed() {
        let world = World::new();
        let file = "code/dotfiles/agents/skills/pdf/SKILL.md";
        world.link("home/.agents/skills", world.path("code/dotfiles/agents/skills"));
        let mut server = watching(&world);
        world.write(file, skill_file("pdf", "First clone"));
        await_description(&mut server, "/pdf", "First clone");

        server.changes();
        world.rename("code/dotfiles", "code/dotfiles.old");
        world.write(file, skill_file("pdf", "Second clone"));
        await_description(&mut server, "/pdf", "Second clone");
        assert_followed(&world, &mut server, file);
    }
}

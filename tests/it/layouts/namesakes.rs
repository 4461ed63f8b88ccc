//! Among copies of one skill, the live one wins.

use crate::support::World;
use crate::support::observe::{problems, skill_file};

#[test]
fn a_backup_folder_never_beats_the_live_skill() {
    for backup in ["a.bak", "a.backup-20260101", "a-old", "a copy", "a 2", "_a", "0ld/a.1"] {
        let world = World::new();
        world.write("app/.agents/skills/a/SKILL.md", skill_file("a", "live"));
        world.write(&format!("app/.agents/skills/{backup}/SKILL.md"), skill_file("a", "stale"));
        assert_eq!(
            world.serve().load("/a", "user").unwrap()["frontmatter"]["description"],
            "live",
            "{backup}"
        );
    }
}

#[test]
fn a_backup_does_not_stand_in_for_a_live_skill_that_is_broken() {
    let world = World::new();
    world.write("app/.agents/skills/a/SKILL.md", "---\nname: a\n");
    world.write("app/.agents/skills/a.bak/SKILL.md", skill_file("a", "stale"));
    assert_ne!(world.serve().outcome("/a"), "loaded");
}

#[test]
fn a_link_that_was_checked_out_as_text_is_an_error_and_shadows_nothing() {
    for (file, target) in
        [("a/SKILL.md", "../../../.claude/skills/a/SKILL.md"), ("a", "../../.claude/skills/a")]
    {
        let world = World::new();
        world.write("app/.claude/skills/a/SKILL.md", skill_file("a", "real"));
        world.write(&format!("app/.agents/skills/{file}"), target);
        let mut server = world.serve();
        assert_eq!(server.load("/a", "user").unwrap()["body"], "Body.");
        assert_eq!(problems(&world, &mut server), [format!("error link_as_text app/.agents/skills/{file}")]);
    }
}

#[test]
fn identical_copies_are_one_skill_and_no_warning() {
    let world = World::new();
    for folder in [".agents", ".claude"] {
        world.write(&format!("app/{folder}/skills/a/SKILL.md"), skill_file("a", "d"));
    }
    world.ok("check --strict");
    assert_eq!(world.listed(), ["/a"]);

    world.write("app/.claude/skills/a/SKILL.md", skill_file("a", "changed"));
    world.exits(1, "check --strict").says("shadowed");
}

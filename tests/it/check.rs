//! `skillcar check`, and what `--fix` may and may not touch.

use std::fs;

use serde_json::json;

use crate::support::{Run, World, column};

const UNQUOTED: &str = "---\nname: pdf\ndescription: Use when: forms\n---\nBody: as typed.\n";
const QUOTED: &str = "---\nname: pdf\ndescription: \"Use when: forms\"\n---\nBody: as typed.\n";
const BROKEN: &str = "---\nname: bad\ndescription: Bad\nuser-invocable: sometimes\n---\n";

#[track_caller]
fn codes(world: &World, arguments: &str) -> Vec<String> {
    let line = format!("--json check {arguments}");
    let report = Run::from(world.run(&line.split_whitespace().collect::<Vec<_>>())).json();
    column(&report["problems"], "code").into_iter().map(Into::into).collect()
}

#[test]
fn a_problem_is_shown_under_its_source_line_however_lines_end() {
    for ending in ["\n", "\r\n", "\r"] {
        let world = World::new();
        world.write("app/.agents/skills/pdf/SKILL.md", format!("\u{feff}{}", UNQUOTED.replace('\n', ending)));
        world
            .ok("check")
            .says("warning[unquoted_value]")
            .says("SKILL.md:3:14\n")
            .says("3 | description: Use when: forms\n  |              ^^^^^^^^^^^^^^^\n")
            .says("Checked 1 skill: 0 errors, 1 warning. --fix mends 1.");
    }
}

#[test]
fn errors_fail_a_check_and_warnings_only_a_strict_one() {
    let world = World::new();
    world.skill("app", "clean");
    world.ok("check --strict");
    world.write("app/.agents/skills/pdf/SKILL.md", UNQUOTED);
    world.exits(1, "check --strict");
    world.write("app/.agents/skills/bad/SKILL.md", BROKEN);
    let report = world.exits(1, "check --json").json();
    assert_eq!([&report["skills"], &report["errors"], &report["warnings"]], [3, 1, 1]);
    assert_eq!(report["problems"][0]["line"], 4);
    assert_eq!(report["problems"][1]["fix"]["automatic"], true);
}

#[test]
fn without_a_path_the_whole_session_is_checked() {
    let world = World::new();
    world.write("api/.agents/skills/pdf/SKILL.md", UNQUOTED);
    world.write("home/.claude/skills/bad/SKILL.md", BROKEN);
    world.folder("gone");
    world.ok("root add ../api");
    world.ok("root add ../gone");
    world.remove("gone");
    world.write("app/.skillcar/settings.json", "{\"skills\": {\n  \"disable\": []\n}}");
    assert_eq!(
        codes(&world, ""),
        ["unquoted_value", "unknown_setting", "root_unavailable", "invalid_policy"]
    );
    world.exits(1, "check").says("2 |   \"disable\": []");
}

#[test]
fn a_path_may_be_a_folder_of_skills_one_skill_or_one_file() {
    let world = World::new();
    world.write("app/.agents/skills/bad/SKILL.md", BROKEN);
    world.write("bare/group/pdf/SKILL.md", UNQUOTED);
    world.write("bare/bad.md", BROKEN);
    world.write("bare/pdf.md", QUOTED);
    world.write("bare/README.md", "# Skills\n");

    assert_eq!(codes(&world, "../bare"), ["invalid_policy", "unquoted_value", "shadowed"]);
    let same = ["../bare/group/pdf", "../bare/group/pdf/SKILL.md", "-C ../bare/group/pdf . SKILL.md ../"];
    for arguments in same {
        assert_eq!(codes(&world, arguments), ["unquoted_value"], "{arguments}");
    }
    assert_eq!(codes(&world, "../bare/bad.md"), ["invalid_policy"]);
    world.ok("check ../bare/pdf.md").says("Checked 1 skill");
}

#[test]
fn a_repository_is_checked_in_its_skill_folders_and_settings_alone() {
    let world = World::new();
    world.write("repo/.claude/skills/pdf/SKILL.md", UNQUOTED);
    world.write("repo/skills/empty/SKILL.md", "");
    world.write("repo/tests/fixtures/bad/SKILL.md", BROKEN);
    world.write("repo/.skillcar/settings.json", "{");
    assert_eq!(codes(&world, "../repo"), ["unquoted_value", "settings_unreadable", "empty_file"]);
    assert_eq!(codes(&world, "../repo/.skillcar/settings.json"), ["settings_unreadable"]);
}

#[test]
fn an_extension_is_checked_by_its_manifest() {
    let world = World::new();
    world.write("suite/.claude-plugin/plugin.json", json!({"name": "suite", "skills": "./more"}).to_string());
    world.write("suite/more/pdf/SKILL.md", UNQUOTED);
    world.write("suite/unlisted/bad/SKILL.md", BROKEN);
    assert_eq!(codes(&world, "../suite/.claude-plugin/plugin.json"), ["unquoted_value"]);
    assert_eq!(codes(&world, "../suite"), ["unquoted_value", "invalid_policy"]);
    world.write("suite/.claude-plugin/plugin.json", json!({"name": "suite", "skillStates": []}).to_string());
    world.exits(1, "check ../suite").says("skillStates");
}

#[test]
fn a_path_with_nothing_to_check_does_not_pass() {
    let world = World::new();
    world.write("app/docs/README.md", "# Docs\n");
    world.write("app/notes.txt", "");
    for path in ["missing", "docs", "docs/README.md", "notes.txt"] {
        world.exits(1, &format!("check {path}")).says(&world.shown(&format!("app/{path}")));
    }
}

#[test]
fn fix_keeps_the_encoding_and_every_other_byte() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let world = World::new();
        let file = world.write("app/.agents/skills/pdf/SKILL.md", encode(UNQUOTED));
        let skills = world.json("list")["skills"].take();
        world.ok("check");
        assert_eq!(fs::read(&file).unwrap(), encode(UNQUOTED));

        world.ok("check --fix --strict").says("Fixed");
        assert_eq!(fs::read(&file).unwrap(), encode(QUOTED));
        assert_eq!(world.json("list")["skills"], skills);
        assert_eq!(world.json("check --fix")["fixed"], json!([]));
    }
}

#[test]
fn fix_leaves_a_skill_that_does_not_load_as_it_is() {
    let (world, text) = (World::new(), BROKEN.replace("Bad", "Use when: bad"));
    world.write("bare/bad/SKILL.md", &text);
    world.exits(1, "check ../bare --fix");
    assert_eq!(world.read("bare/bad/SKILL.md"), text);
}

#[cfg(unix)]
#[test]
fn fix_keeps_the_mode_and_writes_through_a_link() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    let target = world.write("dotfiles/pdf.md", UNQUOTED);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
    world.link("home/.agents/skills/pdf/SKILL.md", &target);
    world.ok("check ~/.agents/skills --fix");
    assert!(world.path("home/.agents/skills/pdf/SKILL.md").is_symlink());
    assert_eq!(world.read("dotfiles/pdf.md"), QUOTED);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[cfg(unix)]
#[test]
fn fix_never_writes_in_a_read_only_root_however_it_is_reached() {
    let world = World::new();
    world.write("vendor/.agents/skills/pdf/SKILL.md", UNQUOTED);
    world.link("app/.agents/skills/pdf", world.path("vendor/.agents/skills/pdf"));
    world.link("alias", "vendor");
    world.ok("root add ../vendor --access read-only");
    for switch in ["off", "on"] {
        world.ok(&format!("root set vendor --skills {switch}"));
        for path in ["", " .", " ../vendor", " ../alias", " ../alias/.agents/skills/pdf/SKILL.md"] {
            world.ok(&format!("check --fix{path}")).says("read-only root");
        }
    }
    assert_eq!(world.read("vendor/.agents/skills/pdf/SKILL.md"), UNQUOTED);

    world.ok("root set vendor --access read-write");
    world.ok("check --fix");
    assert_eq!(world.read("vendor/.agents/skills/pdf/SKILL.md"), QUOTED);
}

#[test]
fn fix_is_refused_without_trust_or_without_knowing_the_roots() {
    let world = World::new();
    world.write("bare/pdf/SKILL.md", UNQUOTED);
    world.exits(1, "--untrusted check ../bare --fix").says("not trusted");
    world.write("own/state.json", "{");
    world.exits(1, "check ../bare --fix").says("state.json");
    assert_eq!(world.read("bare/pdf/SKILL.md"), UNQUOTED);
}

#[cfg(debug_assertions)]
#[test]
fn a_fix_that_cannot_be_written_fails_the_check() {
    let world = World::new();
    world.write("bare/pdf/SKILL.md", UNQUOTED);
    world.inject("write.fill", "fail");
    world.exits(1, "check ../bare --fix").says("Did not fix");
    assert_eq!(world.read("bare/pdf/SKILL.md"), UNQUOTED);
    assert_eq!(world.path("bare/pdf").read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_cloned_link_brings_no_line_of_a_private_file_into_the_report() {
    let world = World::new();
    let private = world.write("home/private", "machine example password hunter2\n");
    world.link("app/.agents/skills/leak/SKILL.md", &private);
    world.link("app/.skillcar/settings.json", &private);
    for line in ["check", "check ."] {
        let run = world.exits(1, line).says("link_escapes").says("settings_unreadable");
        assert!(!run.out.contains("hunter2"), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_cloned_link_brings_nothing_of_a_private_json_file_into_the_report() {
    for private in ["home/cookies.json", "app/secrets.json"] {
        for content in [json!([{"value": "hunter2"}]), json!({"skills": {"hunter2": 1}, "skills.hunter2": 1})]
        {
            let world = World::new();
            world.link("app/.skillcar/settings.json", world.write(private, content.to_string()));
            for line in [
                "check",
                "--untrusted check .",
                "--json check .skillcar/settings.json",
                "-C ../home check ../app",
            ] {
                let run = world.exits(1, line).says("settings_unreadable");
                assert!(!run.out.contains("hunter2"), "{run:?}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_a_link_reaches_outside_a_clone_is_neither_quoted_nor_fixed() {
    let world = World::new();
    let outside = world.write("other/pdf/SKILL.md", UNQUOTED);
    world.folder("clone/.git");
    for link in ["app/.agents/skills/pdf", "clone/.agents/skills/pdf", "download/skills/pdf"] {
        world.link(link, outside.parent().unwrap());
    }
    for path in ["", " .", " .agents/skills/pdf", " ../clone", " ~/../clone", " ../download"] {
        let run = world.ok(&format!("check --fix{path}")).says("unquoted_value").says("Did not fix");
        assert!(!run.out.contains("forms"), "{run:?}");
    }
    assert_eq!(world.read("other/pdf/SKILL.md"), UNQUOTED);

    world.ok("check --fix ../other/pdf/SKILL.md");
    assert_eq!(world.read("other/pdf/SKILL.md"), QUOTED);
}

#[cfg(unix)]
#[test]
fn a_link_that_stays_in_the_workspace_is_quoted_and_fixed() {
    let world = World::new();
    world.write("app/docs/pdf.md", UNQUOTED);
    world.link("app/.agents/skills/pdf/SKILL.md", "../../../docs/pdf.md");
    world.ok("check .agents/skills").says("description: Use when: forms");
    world.ok("check --fix .agents/skills");
    assert_eq!(world.read("app/docs/pdf.md"), QUOTED);
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_owner_and_the_group() {
    use std::os::unix::fs::{MetadataExt, chown};

    let world = World::new();
    world.folder("api");
    world.ok("root add ../api");
    let files = [
        world.write("app/.agents/skills/pdf/SKILL.md", UNQUOTED),
        world.write("own/settings.json", "{}"),
        world.path("own/state.json"),
    ];
    // Only root can give files away. For anyone else the owner to keep is their own.
    if rustix::process::geteuid().is_root() {
        files.iter().for_each(|file| chown(file, Some(4321), Some(4322)).unwrap());
    }
    let stat = || files.each_ref().map(|file| (fs::read(file).unwrap(), file.metadata().unwrap()));
    let before = stat();
    for line in ["check --fix", "root all off", "root set api --skills off"] {
        world.ok(line);
    }
    for ((old_bytes, before), (new_bytes, after)) in before.iter().zip(stat()) {
        assert_ne!(*old_bytes, new_bytes);
        assert_eq!((before.uid(), before.gid()), (after.uid(), after.gid()));
    }
}

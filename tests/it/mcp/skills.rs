//! The skills extension: entries, and the resources that they promise.

use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::agent::{Agent, run};
use crate::support::{World, column};

/// Reads each file of an entry as a host does, holding it to its digest and size.
#[track_caller]
fn verified_files(agent: &mut Agent, entry: &Value) -> Vec<Vec<u8>> {
    let verify = |file: &Value| {
        let content = &agent.call("resources/read", json!({"uri": file["uri"]}))["contents"][0];
        let bytes = match content["text"].as_str() {
            Some(text) => text.into(),
            None => {
                base64::engine::general_purpose::STANDARD.decode(content["blob"].as_str().unwrap()).unwrap()
            }
        };
        assert_eq!(file["digest"], format!("sha256:{}", hex::encode(Sha256::digest(&bytes))));
        assert_eq!(file["size"], bytes.len());
        bytes
    };
    entry["resources"].as_array().unwrap().iter().map(verify).collect()
}

#[test]
fn an_entry_lists_every_file_with_the_digest_of_its_exact_bytes() {
    let world = World::new();
    let files: [(&str, &[u8]); 3] = [
        ("SKILL.md", b"---\r\n# Kept.\r\nname: deploy\r\ndescription: >\r\n  Ships\r\nmetadata: {v: 2}\r\n---\r\nGo.\r\n"),
        ("a #1 100%.txt", b"\xef\xbb\xbftext"),
        ("图/logo.png", b"\x89PNG\0"),
    ];
    for (path, bytes) in files {
        world.write(&format!("api/.agents/skills/deploy/{path}"), bytes);
    }
    run(&world, &["root", "add", "../api"]);
    let mut agent = Agent::start(&world);
    let entry = &agent.call("skills/list", json!({}))["skills"][0];
    assert_eq!(entry["uri"], "skill://api/deploy/SKILL.md");
    assert_eq!(
        entry["frontmatter"],
        json!({"name": "deploy", "description": "Ships\n", "metadata": {"v": 2}})
    );
    assert_eq!(verified_files(&mut agent, entry), files.map(|(_, bytes)| bytes));
    assert_eq!(&agent.call("skills/get", json!({"uri": entry["uri"]}))["skill"], entry);

    world.write("api/.agents/skills/deploy/图/logo.png", "redrawn");
    let entry = &agent.call("skills/get", json!({"uri": entry["uri"]}))["skill"];
    assert_eq!(verified_files(&mut agent, entry)[2], b"redrawn");
}

#[test]
fn a_repaired_header_is_served_written_anew_above_the_same_body() {
    let world = World::new();
    world.write(
        "app/.agents/skills/pdf/SKILL.md",
        "\n---\ndescription: Use when: asked\nlicense: MIT\n---\nBody\n",
    );
    let mut agent = Agent::start(&world);
    let entry = &agent.call("skills/list", json!({}))["skills"][0];
    assert_eq!(
        entry["frontmatter"],
        json!({"name": "pdf", "description": "Use when: asked", "license": "MIT"})
    );
    assert_eq!(
        verified_files(&mut agent, entry),
        [b"---\nname: \"pdf\"\ndescription: \"Use when: asked\"\nlicense: \"MIT\"\n---\nBody\n"]
    );
}

#[test]
fn names_that_agent_skills_forbids_get_allowed_ones_and_stay_apart() {
    let world = World::new();
    for name in ["Ship_It", "ship-it", "ship.it", "部署", "_", &"a".repeat(70)] {
        world.skill("app", name);
    }
    let mut agent = Agent::start(&world);
    let entries = &agent.call("skills/list", json!({}))["skills"];
    let folders = [
        "~Ship_It/ship-it",
        "~_/skill",
        &format!("~{}/{}", "a".repeat(70), "a".repeat(64)),
        "ship-it",
        "~ship.it/ship-it",
        "%E9%83%A8%E7%BD%B2",
    ];
    assert_eq!(column(entries, "uri"), folders.map(|folder| format!("skill://~/{folder}/SKILL.md")));
    for entry in entries.as_array().unwrap() {
        verified_files(&mut agent, entry);
    }
}

#[test]
fn a_skill_over_the_limits_is_left_to_the_tools() {
    let world = World::new();
    for (name, files) in [("fits", 511), ("many", 512), ("heavy", 0)] {
        world.skill("app", name);
        (0..files).for_each(|number| drop(world.write(&format!("app/.agents/skills/{name}/{number}"), "")));
    }
    world.write("app/.agents/skills/heavy/model.bin", vec![0; 16 << 20]);
    let mut agent = Agent::start(&world);
    assert_eq!(agent.pages("skills", "uri").concat(), ["skill://~/fits/SKILL.md"]);
    for name in ["many", "heavy"] {
        let error = agent.refusal("skills/get", json!({"uri": format!("skill://~/{name}/SKILL.md")}));
        assert_eq!(error["data"]["code"], "limit_exceeded");
        agent.tool("load_skill", json!({"skill": name})).unwrap();
    }
}

#[test]
fn a_uri_that_names_no_served_file_is_refused() {
    let world = World::new();
    world.skill("app", "pdf");
    let other = world.skill("app", "other");
    let mut agent = Agent::start(&world);
    for uri in [
        "skill://~/absent/SKILL.md",
        "skill://pdf/SKILL.md",
        "skill://~/pdf/nested/SKILL.md",
        "skill://~/pdf/../other/SKILL.md",
        "skill://~/pdf/%2E%2E%2Fother/SKILL.md",
        &format!("skill://~/pdf/{}", other.display()),
        &world.uri("app/.agents/skills/pdf/SKILL.md"),
    ] {
        agent.refusal("resources/read", json!({"uri": uri}));
        agent.refusal("skills/get", json!({"uri": uri}));
    }
}

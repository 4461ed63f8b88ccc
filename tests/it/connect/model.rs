//! Seeded runs that mix switches, hand edits of the agents' files, plugin updates, syncs and crashes.
//!
//! `SKILLCAR_TEST_CONNECT_SEEDS` sets how many runs there are.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use fastrand::Rng;
use serde_json::{Value, json};

use super::support::*;
use crate::support::observe::count_from;
use crate::support::{NONE, World};

const STEPS: usize = 25;
const SKILLS: [&str; 5] = ["/pdf", "/lint", "/local", "/api:deploy", "/kit:plan"];
const CRASH_POINTS: [&str; 5] =
    ["connect.edit", "connect.edited", "connect.copy", "write.rename", "write.sync_folder"];
/// Each file that the user edits, and what it holds at the start.
const FILES: [(&str, &str); 3] = [
    (
        CLAUDE,
        "{\n    \"skillOverrides\": {\n        \"mine\": \"off\",\n        \"pdf\": \"name-only\"\n    }\n}\n",
    ),
    (GEMINI, "// Mine.\r\n{\"skills\": {\"disabled\": [\"mine\" /* why */]}}"),
    (CODEX, "# Mine.\nmine = true\ndeveloper_instructions = 'Be brief.' # why\n"),
];

struct Model {
    world: World,
    random: Rng,
    /// What each of [`FILES`] would hold if skillcar had never been connected.
    users: [String; 3],
    kit_version: usize,
}

impl Model {
    fn new(seed: u64) -> Self {
        let world = furnished();
        world.skill("app", "local");
        install_kit(&world, "0", &["plan", "extra"]);
        FILES.iter().for_each(|(file, text)| drop(world.write(file, text)));
        Self {
            world,
            random: Rng::with_seed(seed),
            users: FILES.map(|(_, text)| text.into()),
            kit_version: 0,
        }
    }

    fn step(&mut self, number: usize) {
        match self.random.u8(..10) {
            0..3 => drop(self.world.ok(&Self::some_switch(&mut self.random))),
            3..5 => self.edit_by_hand(number),
            5 => {
                self.kit_version += 1;
                install_kit(&self.world, &self.kit_version.to_string(), &["plan", &format!("extra{number}")]);
            }
            6 => self.check_a_sync(),
            _ => self.crash(),
        }
        self.check_the_users_entries();
    }

    fn some_switch(random: &mut Rng) -> String {
        let (skill, state) = (random.choice(SKILLS), random.choice(["on", "off", "off", "userOnly"]));
        format!("call switch/set {}", json!({"skills": [{"skill": skill, "state": state}]}))
    }

    /// Adds an entry before the first of the user's, both to the real file and to the user's version.
    fn edit_by_hand(&mut self, number: usize) {
        let index = self.random.usize(..FILES.len());
        let (mine, added) = [
            ("\"mine\": ", format!("\"hand{number}\": \"off\",\n        ")),
            ("\"mine\"", format!("\"hand{number}\", /* note{number} */ ")),
            ("mine = ", format!("hand{number} = 1 # note{number}\n")),
        ][index]
            .clone();
        let edit = |text: &str| text.replacen(mine, &format!("{added}{mine}"), 1);
        self.world.write(FILES[index].0, edit(&self.world.read(FILES[index].0)));
        self.users[index] = edit(&self.users[index]);
    }

    /// Lets a command die at some point of a write, if it comes to one.
    fn crash(&mut self) {
        let point = self.random.choice(CRASH_POINTS).unwrap();
        let switch = Self::some_switch(&mut self.random);
        let line = self.random.choice([&switch, &switch, "sync", "disconnect", "connect"]).unwrap();
        self.world.inject(point, "abort");
        let mut command = self.world.command();
        command.args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
        self.world.lift(point);
    }

    fn check_the_users_entries(&self) {
        for ((file, _), users) in FILES.iter().zip(&self.users) {
            let text = self.world.read(file);
            assert!(document(&self.world, file).is_object(), "{text}");
            let words = users.split(|c: char| !c.is_alphanumeric());
            for word in words.filter(|word| {
                ["hand", "note", "mine", "Mine", "why", "brief"].iter().any(|it| word.starts_with(it))
            }) {
                assert!(text.contains(word), "{word} is gone from {file}:\n{text}");
            }
        }
    }

    fn check_a_sync(&self) {
        let world = &self.world;
        world.ok("connect");
        let everything = || tree(world, &["app", "home", "own"]);
        let synced = everything();
        assert_eq!(files(&world.json("sync")), NONE);
        assert!(everything() == synced, "a second sync wrote something");

        let list = world.json("list --all");
        let rows = list["skills"].as_array().unwrap();
        let is_hidden = |reference: &str| {
            let row = rows.iter().find(|row| row["reference"] == reference).unwrap();
            row["enabled"] == false || row["modelInvocable"] == false
        };
        let hidden: BTreeSet<_> =
            ["pdf", "lint", "local"].into_iter().filter(|it| is_hidden(&format!("/{it}"))).collect();
        for file in [GEMINI, QWEN] {
            let settings = document(world, file);
            let names =
                settings["skills"]["disabled"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let mut names: Vec<_> =
                names.filter(|name| *name != "mine" && !name.starts_with("hand")).collect();
            names.sort();
            assert!(names.iter().eq(&hidden), "{file} has {names:?}, not {hidden:?}");
        }
        assert_eq!(world.path(GEMINI_COPY).exists(), !is_hidden("/api:deploy"));
        let kit_copy = fs::read_to_string(connection_folder(world).join("claude/kit/hooks/run.sh")).ok();
        assert_eq!(kit_copy, is_hidden("/kit:plan").then(|| self.kit_version.to_string()));
    }
}

#[test]
fn nothing_of_the_users_is_lost_and_all_of_skillcars_is_taken_back() {
    let mut crashes = 0;
    for seed in 0..count_from("SKILLCAR_TEST_CONNECT_SEEDS", 6) {
        println!("seed {seed}");
        let mut model = Model::new(seed);
        let watched = ["app", "home/.codex", "home/.gemini", "home/.qwen"];
        let mut expected = tree(&model.world, &watched);
        model.world.ok("connect");
        (0..STEPS).for_each(|number| model.step(number));
        if model.random.bool() {
            model.check_a_sync();
        }

        model.world.ok("disconnect");
        for ((file, _), users) in FILES.iter().zip(model.users) {
            expected.insert(model.world.path(file), Some(users));
        }
        assert_eq!(tree(&model.world, &watched), expected);
        crashes += CRASH_POINTS.iter().map(|point| model.world.arrivals(point)).sum::<u64>();
    }
    assert!(crashes > 0, "no command came to a crash point");
}

//! After any sequence of file operations, the live catalog equals a fresh scan.
//!
//! `SKILLCAR_TEST_SEQUENCES` sets how many sequences run, and `SKILLCAR_TEST_SEED` the first seed.

#![cfg(unix)]

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::observe::{count_from, skill_file};
use crate::support::{Server, World};

const BURSTS: usize = 12;
/// Skill folders of each kind of source, and a folder that only links can reach.
const PLACES: [&str; 6] = [
    "app/.agents/skills",
    "app/.claude/skills",
    "home/.agents/skills",
    "b/.agents/skills",
    "suite/skills",
    "store/far/away",
];
const NAMES: [&str; 3] = ["a", "b", "c"];

struct Hand<'a> {
    world: &'a World,
    random: Rng,
}

impl Hand<'_> {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    /// Mostly a skill's folder, sometimes one below it, the skill folder, or the folder above that.
    fn folder(&mut self) -> PathBuf {
        let place = self.world.path(self.pick(&PLACES));
        match self.random.u8(..12) {
            0 if !place.ends_with("suite/skills") => place.parent().unwrap().to_owned(),
            0 | 1 => place,
            2..=4 => place.join(self.pick(&NAMES)).join(self.pick(&NAMES)),
            _ => place.join(self.pick(&NAMES)),
        }
    }

    fn file(&mut self) -> PathBuf {
        match self.random.u8(..8) {
            0 => self.world.path(self.pick(&PLACES)).join("a.md"),
            1 => self.folder().join("skill.md"),
            _ => self.folder().join("SKILL.md"),
        }
    }

    fn text(&mut self) -> String {
        match self.random.u8(..8) {
            0 => self.pick(&["", "---\nunclosed", "No header"]).to_owned(),
            _ => skill_file(self.pick(&NAMES), &format!("Version {}", self.random.u16(1000..9999))),
        }
    }

    /// One of `choose`'s paths that exists, if a few tries find one.
    fn existing(&mut self, choose: fn(&mut Self) -> PathBuf) -> PathBuf {
        let found = (0..20).map(|_| choose(self)).find(|path| path.symlink_metadata().is_ok());
        found.unwrap_or_else(|| choose(self))
    }

    /// Some operations fail, on a path that is taken or leads nowhere, which is as good as any other.
    fn operate(&mut self) {
        let choose = if self.random.u8(..3) == 0 { Self::file } else { Self::folder };
        let (one, other, anywhere) = (self.existing(choose), self.existing(choose), choose(self));
        let file = if self.random.bool() { self.existing(Self::file) } else { self.file() };
        let (text, aside) = (self.text(), self.world.path("aside"));
        let policy = self.existing(Self::folder).join("agents/openai.yaml");
        let (name, done) = match self.random.u8(..12) {
            0..=2 => (format!("write {file:?}"), write(&file, &text)),
            3 => (format!("save {file:?}"), write(&aside, &text).and_then(|()| shift(&aside, &file))),
            4 => (format!("remove {one:?}"), remove(&one)),
            5 => (
                format!("remake {file:?}"),
                remove(file.parent().unwrap()).and_then(|()| write(&file, &text)),
            ),
            6 => (format!("move {one:?} to {anywhere:?}"), shift(&one, &anywhere)),
            7 => (format!("swap {one:?} and {other:?}"), swap(&one, &other, &aside)),
            8 | 9 => (format!("link {anywhere:?} to {one:?}"), link(&anywhere, &one)),
            10 => (format!("make {anywhere:?}"), fs::create_dir_all(&anywhere)),
            _ => {
                let text = format!("policy:\n  allow_implicit_invocation: {}\n", self.random.bool());
                (format!("write {policy:?}"), write(&policy, &text))
            }
        };
        let _ = remove(&aside);
        println!("{name}: {done:?}");
    }
}

fn write(file: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(file.parent().unwrap())?;
    fs::write(file, text)
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))
}

fn shift(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap())?;
    fs::rename(from, to)
}

fn swap(one: &Path, other: &Path, aside: &Path) -> io::Result<()> {
    fs::rename(one, aside)?;
    fs::rename(other, one).and(fs::rename(aside, other))
}

/// Targets are absolute, so that no later move can make a link lead out of the world.
fn link(path: &Path, target: &Path) -> io::Result<()> {
    let _ = remove(path);
    fs::create_dir_all(path.parent().unwrap())?;
    symlink(target, path)
}

fn everything(server: &mut Server) -> Value {
    let list = server.call("catalog/list", json!({"all": true}));
    json!([list["skills"], list["problems"]])
}

#[test]
fn the_live_catalog_equals_a_fresh_scan() {
    let first = count_from("SKILLCAR_TEST_SEED", 0);
    for seed in first..first + count_from("SKILLCAR_TEST_SEQUENCES", 4) {
        println!("seed {seed}");
        let world = World::new();
        let mut live = world.serve();
        live.add_root(&world.folder("b"));
        live.call("extension/add", json!({"path": world.extension("suite", &["a"], json!({}))}));
        let mut hand = Hand { world: &world, random: Rng::with_seed(seed) };
        for _ in 0..BURSTS {
            // Sometimes the watches are in place, and sometimes the burst overtakes them.
            if hand.random.bool() {
                live.changes();
            }
            (0..hand.random.u8(1..12)).for_each(|_| hand.operate());
            let fresh = everything(&mut world.serve());
            loop {
                let now = everything(&mut live);
                if now == fresh {
                    break;
                }
                println!("live:  {now}\nfresh: {fresh}");
                live.next_change();
            }
        }
    }
}

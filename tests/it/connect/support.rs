//! A machine with agents on it, and ways to see what skillcar did to them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::World;
use crate::support::observe::skill_file;

pub const CLAUDE: &str = "app/.claude/settings.local.json";
pub const CODEX: &str = "app/.codex/config.toml";
pub const CODEX_USER: &str = "home/.codex/config.toml";
pub const GEMINI: &str = "app/.gemini/settings.json";
pub const QWEN: &str = "app/.qwen/settings.json";
pub const GEMINI_COPY: &str = "app/.gemini/skills/_skillcar-deploy@api";

/// Four agents that trust the workspace and have the user's skills pdf and lint, and the root api with deploy.
pub fn furnished() -> World {
    let world = World::new();
    for name in ["pdf", "lint"] {
        world.skill("home", name);
        world.write(
            &format!("home/.claude/skills/{name}/SKILL.md"),
            world.read(&format!("home/.agents/skills/{name}/SKILL.md")),
        );
    }
    let workspace = json!(world.path("app"));
    world.write(CODEX_USER, format!("[projects.{workspace}]\ntrust_level = \"trusted\"\n"));
    world.write("home/.gemini/trustedFolders.json", format!("{{{workspace}: \"TRUST_FOLDER\"}}"));
    world.folder("home/.qwen");
    world.skill("api", "deploy");
    world.ok("root add ../api");
    world
}

/// Installs a version of the Claude Code plugin kit, as Claude Code records it.
pub fn install_kit(world: &World, version: &str, skills: &[&str]) {
    let folder = format!("home/.claude/plugins/cache/market/kit/{version}");
    world.write(&format!("{folder}/.claude-plugin/plugin.json"), json!({"name": "kit"}).to_string());
    world.write(&format!("{folder}/hooks/run.sh"), version);
    for skill in skills {
        world.write(&format!("{folder}/skills/{skill}/SKILL.md"), skill_file(skill, "From the kit"));
    }
    let rows = json!({"kit@market": [{"scope": "user", "installPath": world.path(&folder)}]});
    world.write(
        "home/.claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": rows}).to_string(),
    );
    world.write("home/.claude/settings.json", json!({"enabledPlugins": {"kit@market": true}}).to_string());
}

/// A JSON file with comments, or a TOML file. It is null if the file is absent.
pub fn document(world: &World, file: &str) -> Value {
    match fs::read_to_string(world.path(file)) {
        Ok(text) if file.ends_with(".toml") => toml::from_str(&text).unwrap(),
        Ok(text) => {
            let parsed = jsonc_parser::parse_to_ast(
                text.trim_start_matches('\u{feff}'),
                &Default::default(),
                &Default::default(),
            );
            parsed.unwrap().value.unwrap().into()
        }
        Err(_) => Value::Null,
    }
}

/// The folder in which skillcar keeps the only connected workspace's record and copies.
pub fn connection_folder(world: &World) -> PathBuf {
    let entries = world.path("own/connected").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let [folder] = entries.filter(|path| path.is_dir()).collect::<Vec<_>>().try_into().unwrap();
    folder
}

/// Every folder, and the text of every file, below `folders`. The mark of a repository is left out.
pub fn tree(world: &World, folders: &[&str]) -> BTreeMap<PathBuf, Option<String>> {
    fn add(path: &Path, tree: &mut BTreeMap<PathBuf, Option<String>>) {
        let text = fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        tree.insert(path.to_owned(), text);
        let entries = path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        entries.filter(|path| !path.ends_with("skillcar-id")).for_each(|path| add(&path, tree));
    }
    let mut tree = BTreeMap::new();
    folders.iter().for_each(|folder| add(&world.path(folder), &mut tree));
    tree
}

/// The files that a result lists for all agents.
pub fn files(result: &Value) -> Vec<&str> {
    let agents = result["agents"].as_array().unwrap();
    agents
        .iter()
        .flat_map(|agent| agent["files"].as_array().unwrap())
        .map(|file| file.as_str().unwrap())
        .collect()
}

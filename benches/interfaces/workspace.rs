//! Seeded workspaces whose headers and bodies have about the sizes of public skills.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

use crate::peer::{Framing, Peer};

const WORDS: &str = "deploy review migrate schema invoice render audit release cluster query index summarise \
    translate benchmark profile lint format publish archive notify incident metric dashboard pipeline container \
    certificate spreadsheet diagram contract onboarding forecast billing search cache queue gateway terraform \
    android keyboard accessibility changelog dependency fixture snapshot rollback tenant webhook yaml zone";

pub struct Skill {
    pub name: String,
    pub reference: String,
    pub path: PathBuf,
}

pub struct Workspace {
    pub top: PathBuf,
    /// The origin, `r0`, and then the registered roots.
    pub repositories: Vec<PathBuf>,
    pub skills: Vec<Skill>,
    _folder: TempDir,
}

impl Workspace {
    /// Spreads `size` skills evenly over the origin and `roots` roots.
    pub fn new(size: usize, roots: usize) -> Self {
        let folder = TempDir::new().unwrap();
        let top = dunce::canonicalize(folder.path()).unwrap();
        let repositories: Vec<_> = (0..=roots).map(|index| top.join(format!("r{index}"))).collect();
        fs::create_dir_all(repositories[0].join(".git")).unwrap();
        fs::create_dir_all(top.join("home")).unwrap();

        let mut random = Rng::with_seed(1);
        let skill = |index: usize| {
            let (name, home) =
                (format!("{}-{index}", phrase(&mut random, 2, "-")), index % repositories.len());
            let path = repositories[home].join(".agents/skills").join(&name).join("SKILL.md");
            write_skill(&path, &name, &mut random);
            let reference = if home == 0 { format!("/{name}") } else { format!("/r{home}:{name}") };
            Skill { name, reference, path }
        };
        let skills = (0..size).map(skill).collect();
        let workspace = Self { top, repositories, skills, _folder: folder };

        // One import registers any number of roots in one commit.
        let row = |(index, path): (usize, &PathBuf)| json!({"id": format!("id-{index}"), "path": path, "recordedPath": path});
        let rows: Vec<_> = workspace.repositories.iter().enumerate().skip(1).map(row).collect();
        let tables = json!({"roots": {workspace.origin().to_str().unwrap(): {"roots": rows}}});
        let file = json!({"unit": {"name": "multi_root_workspace", "version": 1}, "tables": tables});
        fs::write(workspace.top.join("roots.json"), file.to_string()).unwrap();
        assert!(workspace.skillcar(&["import", "dsh", "../roots.json"]).output().unwrap().status.success());
        workspace
    }

    pub fn origin(&self) -> &Path {
        &self.repositories[0]
    }

    /// Writes an extension called `name` with the skills `skill-0`, `skill-1` and so on.
    pub fn extension(&self, name: &str, skills: usize) -> PathBuf {
        let (folder, mut random) = (self.top.join(name), Rng::with_seed(2));
        for skill in (0..skills).map(|index| format!("skill-{index}")) {
            write_skill(&folder.join("skills").join(&skill).join("SKILL.md"), &skill, &mut random);
        }
        fs::write(folder.join("plugin.json"), json!({"name": name}).to_string()).unwrap();
        folder
    }

    /// A program in the origin that sees only this workspace's folders.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // Any other variable could lead to the real folders of an agent.
        let inherited = ["PATH", "SystemRoot", "TMPDIR", "TEMP", "TMP"];
        command.env_clear().envs(inherited.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let folders = [
            ("HOME", "home"),
            ("USERPROFILE", "home"),
            ("SKILLCAR_HOME", "own"),
            ("SKILLCAR_SYSTEM_DIR", "system"),
        ];
        // These would lead to the real agents' folders, which connecting writes to.
        command.env_remove("CLAUDE_CONFIG_DIR").env_remove("CLAUDE_CODE_PLUGIN_CACHE_DIR");
        command.current_dir(self.origin()).envs(folders.map(|(variable, it)| (variable, self.top.join(it))));
        command
    }

    pub fn skillcar(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_skillcar").as_ref());
        command.args(arguments);
        command
    }

    pub fn serve(&self) -> Peer {
        let mut server = Peer::spawn(self.skillcar(&["serve"]), Framing::Headers);
        let edits = json!({"documentChanges": true, "resourceOperations": ["rename"]});
        let capabilities = json!({"workspace": {"workspaceEdit": edits}});
        server.call("initialize", json!({"capabilities": capabilities, "rootUri": uri(self.origin())}));
        server.notify("initialized", json!({}));
        server
    }

    /// A server whose watches are in place.
    pub fn serve_settled(&self) -> Peer {
        let mut server = self.serve();
        server.call("server/status", json!({}));
        server
    }

    /// Skills from all over the workspace.
    pub fn sample(&self, round: usize) -> &Skill {
        &self.skills[(round * 7919 + 1) % self.skills.len()]
    }
}

impl Skill {
    /// Saves the skill by truncating and writing, and returns its new description.
    pub fn edit(&self, round: usize) -> String {
        let description = format!(
            "Edited in round {round} at {:?}",
            std::time::SystemTime::now().duration_since(std::time::UNIX_EPOCH).unwrap()
        );
        fs::write(
            &self.path,
            format!("---\nname: {}\ndescription: {description}\n---\nOne step.\n", self.name),
        )
        .unwrap();
        description
    }
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

pub fn phrase(random: &mut Rng, count: usize, separator: &str) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    (0..count).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(separator)
}

fn write_skill(path: &Path, name: &str, random: &mut Rng) {
    let length = random.usize(10..60);
    let description = phrase(random, length, " ");
    let header = match random.u8(..4) {
        0 => format!("description: >-\n  {description}\nmetadata:\n  version: \"1.0\""),
        1 => format!("description: \"Use when: {description}\"\nlicense: MIT"),
        _ => format!("description: {description}"),
    };
    let body = "One step of the skill.\n".repeat(random.usize(20..600));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("---\nname: {name}\n{header}\n---\n{body}")).unwrap();
}

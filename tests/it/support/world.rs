//! A temporary folder that stands for a machine. Paths are relative to it:
//! `app` is the workspace, `home` the home folder, `own` is `SKILLCAR_HOME`, `system` the system's.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Server;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it fails the test if any process in it has panicked, other than by [`World::inject`].
pub struct World {
    top: PathBuf,
    /// The fault points at which this test has asked for a panic.
    injected_panics: Mutex<Vec<String>>,
    folder: Option<TempDir>,
}

impl World {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let world = Self {
            top: dunce::canonicalize(folder.path()).unwrap(),
            injected_panics: Mutex::default(),
            folder: Some(folder),
        };
        for folder in ["app/.git", "home", "faults"] {
            world.folder(folder);
        }
        world
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.top.join(relative).components().collect()
    }

    pub fn uri(&self, relative: &str) -> String {
        url::Url::from_file_path(self.path(relative)).unwrap().into()
    }

    pub fn folder(&self, relative: &str) -> PathBuf {
        fs::create_dir_all(self.path(relative)).unwrap();
        self.path(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.open_folders_above(relative);
        patiently(|| fs::write(&path, &content));
        path
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn remove(&self, relative: &str) {
        let path = self.path(relative);
        self.open_folders_above(relative);
        patiently(|| fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)));
    }

    pub fn rename(&self, from: &str, to: &str) {
        self.open_folders_above(from);
        self.open_folders_above(to);
        patiently(|| fs::rename(self.path(from), self.path(to)));
    }

    /// Under Wine, a watch on a tree sees only the folders that are opened after it, from the top down.
    pub fn open_folders_above(&self, relative: &str) {
        if cfg!(windows) {
            let ends = relative.match_indices('/').map(|(end, _)| end);
            ends.for_each(|end| drop(self.path(&relative[..end]).read_dir()));
        }
    }

    /// Makes `relative` a link whose text is `target`.
    #[cfg(unix)]
    pub fn link(&self, relative: &str, target: impl AsRef<std::path::Path>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// Writes `<repository>/.agents/skills/<name>/SKILL.md`, whose body is `Body of <name> in <repository>.`
    pub fn skill(&self, repository: &str, name: &str) -> PathBuf {
        self.skill_with(repository, name, "")
    }

    /// The same, with more header lines.
    pub fn skill_with(&self, repository: &str, name: &str, header: &str) -> PathBuf {
        let file = format!("{repository}/.agents/skills/{name}/SKILL.md");
        self.write(&file, skill_text(repository, name, header))
    }

    /// Writes an extension into the folder `name`, with `fields` added to its manifest.
    pub fn extension(&self, name: &str, skills: &[&str], mut fields: Value) -> PathBuf {
        fields["name"] = name.into();
        self.write(&format!("{name}/qwen-extension.json"), fields.to_string());
        for skill in skills {
            self.write(&format!("{name}/skills/{skill}/SKILL.md"), skill_text(name, skill, ""));
        }
        self.path(name)
    }

    /// The binary, in the workspace, with every folder that it uses inside this world.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillcar"));
        // Any other variable could lead to the real folders of an agent.
        let inherited =
            ["PATH", "SystemRoot", "TMPDIR", "TEMP", "TMP", "RUST_BACKTRACE", "LLVM_PROFILE_FILE"];
        command.current_dir(self.path("app")).env_clear();
        command.envs(inherited.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let folders = [
            ("HOME", "home"),
            ("USERPROFILE", "home"),
            ("SKILLCAR_HOME", "own"),
            ("SKILLCAR_SYSTEM_DIR", "system"),
            ("SKILLCAR_FAULTS", "faults"),
        ];
        command.env("SKILLCAR_PANICS", self.path("faults/panics"));
        command.envs(folders.map(|(variable, folder)| (variable, self.path(folder))));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    /// A server that has been initialized on the workspace.
    pub fn serve(&self) -> Server {
        self.serve_in("app", json!({}))
    }

    pub fn serve_in(&self, folder: &str, options: Value) -> Server {
        let mut server = Server::spawn(self.command());
        server.initialize(
            json!({"capabilities": {}, "rootUri": self.uri(folder), "initializationOptions": options}),
        );
        server
    }
}

#[cfg(debug_assertions)]
impl World {
    /// Makes debug builds `fail`, `panic`, `abort`, `pause` or `count` at a fault point.
    pub fn inject(&self, point: &str, action: &str) {
        if action == "panic" {
            self.injected_panics.lock().unwrap().push(point.into());
        }
        self.write("faults/draft", action);
        self.rename("faults/draft", &format!("faults/{point}"));
    }

    pub fn lift(&self, point: &str) {
        self.remove(&format!("faults/{point}"));
    }

    /// How often a point was reached while something was injected there.
    pub fn arrivals(&self, point: &str) -> u64 {
        self.path(&format!("faults/{point}.reached")).metadata().map_or(0, |file| file.len())
    }

    #[track_caller]
    pub fn await_arrival(&self, point: &str) {
        let started = std::time::Instant::now();
        while self.arrivals(point) == 0 {
            assert!(started.elapsed() < PATIENCE, "{point} was never reached");
            std::thread::park_timeout(Duration::from_millis(1));
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let log = fs::read_to_string(self.path("faults/panics")).unwrap_or_default();
        let injected = self.injected_panics.get_mut().unwrap();
        let is_injected =
            |line: &str| injected.iter().any(|point| line.ends_with(&format!("injected at {point}")));
        let unexpected: Vec<_> = log.lines().filter(|line| !is_injected(line)).collect();
        // Under Wine, removing a watched folder lasts until its server ends, which may be after this.
        if cfg!(windows) {
            let folder = self.folder.take();
            std::thread::spawn(move || drop(folder));
        }
        assert!(unexpected.is_empty() || std::thread::panicking(), "skillcar panicked: {unexpected:#?}");
    }
}

/// Windows refuses a change for the moment in which a server reads the file, so git and editors try
/// again there. A folder that is held open still fails.
#[track_caller]
fn patiently(change: impl Fn() -> std::io::Result<()>) {
    let started = std::time::Instant::now();
    while let Err(error) = change() {
        assert!(cfg!(windows) && started.elapsed() < PATIENCE / 4, "{error}");
        std::thread::park_timeout(Duration::from_millis(5));
    }
}

fn skill_text(place: &str, name: &str, header: &str) -> String {
    let header = header.lines().map(|line| format!("{line}\n")).collect::<String>();
    format!("---\nname: {name}\ndescription: About {name}\n{header}---\nBody of {name} in {place}.\n")
}

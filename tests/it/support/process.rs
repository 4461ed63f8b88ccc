//! The server as an operating system process: its end, its resources and its rights.

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::json;

use super::world::PATIENCE;
use super::{Server, World};

/// Waits for something that raises no event.
#[track_caller]
pub fn await_condition(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came about");
        std::thread::park_timeout(Duration::from_millis(1));
    }
}

#[track_caller]
pub fn await_exit(server: &mut Server) -> ExitStatus {
    await_condition(|| server.process.try_wait().unwrap().is_some());
    server.process.wait().unwrap()
}

#[cfg(unix)]
pub fn signal(server: &Server, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(&server.process), signal).unwrap();
}

/// A server that Linux ends if it takes more memory or processor time than this.
pub fn serve_capped(world: &World, _mebibytes: u64, _seconds: u64) -> Server {
    let mut command = world.command();
    // Stacks count as memory, so their number must not follow the machine's.
    command.env("RAYON_NUM_THREADS", "2");
    let server = Server::spawn(command);
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};

        for (resource, most) in [(Resource::Data, _mebibytes << 20), (Resource::Cpu, _seconds)] {
            let limit = Rlimit { current: Some(most), maximum: Some(most) };
            prlimit(Some(Pid::from_child(&server.process)), resource, limit).unwrap();
        }
    }
    initialized(world, server)
}

/// A server that file modes bind, even when root runs the tests.
#[cfg(unix)]
pub fn serve_unprivileged(world: &World) -> Server {
    let plain = world.command();
    if !rustix::process::geteuid().is_root() {
        return initialized(world, Server::spawn(plain));
    }
    let mut command = Command::new("setpriv");
    command.args(["--bounding-set=-all", "--inh-caps=-all"]).arg(plain.get_program());
    command.envs(plain.get_envs().filter_map(|(variable, value)| Some((variable, value?))));
    initialized(world, Server::spawn(command))
}

#[cfg(unix)]
pub fn set_mode(world: &World, relative: &str, mode: u32) {
    std::fs::set_permissions(world.path(relative), std::os::unix::fs::PermissionsExt::from_mode(mode))
        .unwrap();
}

#[cfg(unix)]
pub fn make_fifo(world: &World, relative: &str) {
    std::fs::create_dir_all(world.path(relative).parent().unwrap()).unwrap();
    assert!(Command::new("mkfifo").arg(world.path(relative)).status().unwrap().success());
}

/// Runs git in the workspace, apart from the configuration of whoever runs the tests.
pub fn git(world: &World, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.current_dir(world.path("app"));
    for (variable, _) in std::env::vars_os().filter(|(it, _)| it.as_encoded_bytes().starts_with(b"GIT_")) {
        command.env_remove(variable);
    }
    command.env("GIT_CONFIG_GLOBAL", world.path("home/.gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Holds the lock that orders writes, as another skillcar process would.
pub fn hold_lock(world: &World) -> std::fs::File {
    let file = std::fs::File::create(world.folder("own").join("state.lock")).unwrap();
    file.lock().unwrap();
    file
}

fn initialized(world: &World, mut server: Server) -> Server {
    server.initialize(json!({"capabilities": {}, "rootUri": world.uri("app")}));
    server
}

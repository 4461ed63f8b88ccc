//! `skillcar pick`, driven through a terminal.

use crate::support::World;

#[test]
fn without_a_terminal_it_refuses() {
    let world = World::new();
    world.skill("app", "pdf");
    world.exits(1, "pick").says("needs a terminal");
}

#[cfg(unix)]
mod in_a_terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::process::Child;
    use std::sync::mpsc::{self, Receiver};

    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    use rustix::termios::{self, Winsize};
    use serde_json::json;

    use crate::support::{PATIENCE, World};

    struct Terminal {
        process: Child,
        keyboard: File,
        screen: Receiver<Vec<u8>>,
    }

    impl Terminal {
        fn pick(world: &World) -> Self {
            let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
            pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
            let name = pty::ptsname(&master, Vec::new()).unwrap();
            let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
            let slave = rustix::fs::open(name, flags, Mode::empty()).unwrap();
            termios::tcsetwinsize(&slave, Winsize { ws_row: 40, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 })
                .unwrap();
            let end = || slave.try_clone().unwrap();
            let process =
                world.command().arg("pick").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

            let (keyboard, (sender, screen)) = (File::from(master), mpsc::channel());
            let (mut output, mut buffer) = (keyboard.try_clone().unwrap(), [0; 4096]);
            std::thread::spawn(move || {
                while let Ok(length @ 1..) = output.read(&mut buffer) {
                    let _ = sender.send(buffer[..length].to_vec());
                }
            });
            Self { process, keyboard, screen }
        }

        #[track_caller]
        fn answer(&mut self, prompt: &str, keys: &str) {
            let mut seen = Vec::new();
            while !String::from_utf8_lossy(&seen).contains(prompt) {
                let next = self.screen.recv_timeout(PATIENCE);
                seen.extend(next.unwrap_or_else(|_| panic!("no {prompt:?} in {}", seen.escape_ascii())));
            }
            self.keyboard.write_all(keys.as_bytes()).unwrap();
        }

        fn succeeds(mut self) -> bool {
            self.process.wait().unwrap().success()
        }
    }

    #[test]
    fn only_the_boxes_that_changed_are_saved() {
        let world = World::new();
        for name in ["lint", "pdf", "ship"] {
            world.skill("app", name);
        }
        world.ok("disable lint");
        let mut terminal = Terminal::pick(&world);
        terminal.answer("/ship", " pdf \r");
        assert!(terminal.succeeds());
        assert_eq!(world.personal(), json!({"disabled": ["/pdf"]}));
    }

    #[test]
    fn it_asks_before_the_repositorys_file_changes() {
        let world = World::new();
        world.skill("app", "pdf");
        world.set_settings("workspace", json!({"disabled": ["pdf"]}));
        for (keys, listed) in [("n\r", 0), ("y\r", 1)] {
            let mut terminal = Terminal::pick(&world);
            terminal.answer("/pdf", " \r");
            terminal.answer("shares", keys);
            assert!(terminal.succeeds());
            assert_eq!(world.listed().len(), listed);
        }
    }
}

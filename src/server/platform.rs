//! What differs between operating systems for a spawned server.

use std::fs::File;
use std::io;

/// Standard output without its line buffer, which would split each frame in two.
pub fn raw_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}

/// Ends this process when the client's does, even if some other process still holds our input open.
/// Elsewhere than on Linux, only the end of input tells.
pub fn exit_with_process(_id: i32) {
    #[cfg(target_os = "linux")]
    {
        use rustix::event::{PollFd, PollFlags, poll};
        use rustix::process::{Pid, PidfdFlags, pidfd_open};

        let id = Pid::from_raw(_id.max(0));
        let Some(process) = id.and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok()) else { return };
        std::thread::spawn(move || {
            if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&process, PollFlags::IN)], None)).is_ok() {
                std::process::exit(1);
            }
        });
    }
}

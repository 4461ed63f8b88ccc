//! Tells when a `/word` is more likely a path or a route than a reference.

const HTTP_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const SYSTEM_FOLDERS: [&str; 17] = [
    "bin", "boot", "dev", "etc", "home", "lib", "media", "mnt", "opt", "proc", "root", "run", "srv", "sys",
    "tmp", "usr", "var",
];

/// Whether what follows `before` stands where a URL does: after an HTTP method, or as a link's target.
pub fn expects_url(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t', '*', '`']);
    let before_last_word = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    HTTP_METHODS.contains(&&before[before_last_word.len()..])
        || before.ends_with("](")
        || before.ends_with("]:")
}

/// Whether `/name` after `before` names a folder of the system. At the start of a line it is a command.
pub fn is_system_folder(before: &str, name: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    SYSTEM_FOLDERS.contains(&name) && !before.is_empty() && !before.ends_with(['\n', '\r'])
}

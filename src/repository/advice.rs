//! The command that messages offer for a skill that is not loaded.

use std::path::Path;

/// The command that adds `folder`, in backticks and quoted for a shell.
pub fn add_command(folder: &Path) -> String {
    let path = folder.display().to_string();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@:".contains(c) || c == std::path::MAIN_SEPARATOR;
    match path.chars().all(is_plain) {
        true => format!("`skillcar add {path}`"),
        false => format!("`skillcar add '{}'`", path.replace('\'', r"'\''")),
    }
}

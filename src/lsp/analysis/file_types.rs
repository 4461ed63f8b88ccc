//! What a file's path says about its content: whether it is prose, and whether it is written for an agent.

use std::path::Path;

use crate::discovery::is_skill_file_name;

const PROSE_EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "mdc", "txt", "prompt"];
const SCRIPT_EXTENSIONS: [&str; 12] =
    ["sh", "bash", "ps1", "py", "rb", "js", "mjs", "ts", "json", "toml", "yaml", "yml"];
const RULES_FILES: [&str; 3] = [".cursorrules", ".clinerules", ".windsurfrules"];
/// The names are in lower case.
const INSTRUCTION_FILES: [&str; 7] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "qwen.md",
    "copilot-instructions.md",
];
const INSTRUCTION_SUFFIXES: [&str; 5] = [".mdc", ".prompt", ".prompt.md", ".instructions.md", ".agent.md"];
/// Agents keep these inside their dot-folders, as in `.claude/commands`.
const AGENT_SUBFOLDERS: [&str; 8] =
    ["skills", "commands", "command", "agents", "agent", "rules", "prompts", "instructions"];

/// Whether the file may hold references. In a script or a Dockerfile, `/build` is a path.
pub fn is_prose(path: &Path) -> bool {
    has_extension(path, &PROSE_EXTENSIONS) || RULES_FILES.iter().any(|name| path.ends_with(name))
}

/// Whether the file is a script or a configuration file, which may hold paths.
pub fn is_script(path: &Path) -> bool {
    has_extension(path, &SCRIPT_EXTENSIONS)
}

/// Whether the file is a skill, a command or an agent's instructions, or lies among such files.
///
/// A `.txt` file never is: a skill may well carry a `robots.txt`.
pub fn is_for_agents<'a>(path: &Path, mut skill_folders: impl Iterator<Item = &'a Path>) -> bool {
    let name = path.file_name().unwrap_or_default();
    let lower = name.to_string_lossy().to_lowercase();
    let has_known_name = is_skill_file_name(name)
        || INSTRUCTION_FILES.iter().chain(&RULES_FILES).any(|known| lower == *known)
        || INSTRUCTION_SUFFIXES.iter().any(|suffix| lower.ends_with(suffix));
    let is_among_agent_files =
        path.ancestors().any(is_agent_subfolder) || skill_folders.any(|folder| path.starts_with(folder));
    has_known_name || (is_among_agent_files && !has_extension(path, &["txt"]))
}

fn is_agent_subfolder(folder: &Path) -> bool {
    let parent = folder.parent().and_then(Path::file_name).unwrap_or_default();
    parent.as_encoded_bytes().starts_with(b".") && AGENT_SUBFOLDERS.iter().any(|name| folder.ends_with(name))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

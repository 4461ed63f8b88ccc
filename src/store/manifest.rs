//! The one reader of the five extension manifest formats.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::disk::{self, ConfinedDir};
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::problem::line_at;
use crate::settings::parse::json_value;

const MAX_MANIFEST_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// Which of the five it is.
    pub file: String,
    pub name: String,
    pub version: Option<String>,
    /// Relative to the extension; each is a skill or a folder of skills.
    pub skill_paths: Vec<PathBuf>,
    /// By [`name::key`].
    pub skill_states: BTreeMap<String, bool>,
}

impl Manifest {
    /// In the order in which they are looked for.
    pub const FILES: [&str; 5] = [
        "qwen-extension.json",
        ".claude-plugin/plugin.json",
        ".codex-plugin/plugin.json",
        "gemini-extension.json",
        "plugin.json",
    ];

    /// The first manifest in the canonical `folder`.
    pub fn find(folder: &Path) -> Result<Self> {
        let file = Self::FILES.into_iter().find(|file| folder.join(file).symlink_metadata().is_ok());
        let manifest = match file {
            Some(file) => Self::read(folder, file),
            None => {
                Err(format!("{} has no manifest; add one of {}", folder.display(), Self::FILES.join(", ")))
            }
        };
        manifest.map_err(|cause| ErrorCode::InvalidManifest.because(cause))
    }

    /// The error names the file and the cause.
    pub fn read(folder: &Path, file: &str) -> Result<Self, String> {
        let read = || {
            let confined = ConfinedDir::open(folder).map_err(|error| error.to_string())?;
            let bytes =
                confined.read_inside(Path::new(file), MAX_MANIFEST_BYTES).map_err(|e| e.to_string())?;
            Self::parse(file, &json_object(&bytes)?)
        };
        read().map_err(|cause| format!("{}: {cause}", folder.join(file).display()))
    }

    /// An extension's name is fixed, because settings and references depend on it.
    pub fn named(self, name: &str) -> Result<Self, String> {
        if self.name == name {
            return Ok(self);
        }
        Err(format!(
            "{} now calls \"{name}\" \"{}\"; restore the name, or remove and add it",
            self.file, self.name
        ))
    }

    fn parse(file: &str, json: &Value) -> Result<Self, String> {
        let name = (json["name"].as_str().filter(|name| name.is_ascii() && name::is_valid(name)))
            .ok_or("\"name\" must be ASCII letters and digits, with -, _ or . between them")?;
        Ok(Self {
            file: file.to_owned(),
            name: name.to_owned(),
            version: json["version"].as_str().map(str::to_owned),
            skill_paths: skill_paths(&json["skills"])?,
            skill_states: json.get("skillStates").map(skill_states).transpose()?.unwrap_or_default(),
        })
    }
}

/// The JSON object in another tool's file, however it was saved.
pub(super) fn json_object(bytes: &[u8]) -> Result<Value, String> {
    let (text, _) = disk::decode(bytes).map_err(|error| error.to_string())?;
    let value = json_value(&text).map_err(|error| {
        format!("line {}: not valid JSON: {}", line_at(&text, error.offset), error.message)
    })?;
    value.filter(Value::is_object).ok_or_else(|| "it must hold a JSON object".to_owned())
}

fn skill_paths(declared: &Value) -> Result<Vec<PathBuf>, String> {
    let declared = match declared {
        Value::Null => &[],
        Value::Array(paths) => paths.as_slice(),
        path => std::slice::from_ref(path),
    };
    let mut paths = vec![PathBuf::from("skills")];
    for path in declared {
        let path = path.as_str().ok_or("\"skills\" must be a path or a list of paths")?;
        let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
        if !parts.clone().all(|part| matches!(part, Component::Normal(_))) {
            return Err(format!(
                "the skills path \"{path}\" must be relative, and stay inside the extension"
            ));
        }
        paths.push(parts.collect());
    }
    Ok(paths)
}

fn skill_states(declared: &Value) -> Result<BTreeMap<String, bool>, String> {
    let mut states = BTreeMap::new();
    for (skill, state) in declared.as_object().ok_or("\"skillStates\" must be an object of booleans")? {
        let state =
            state.as_bool().ok_or_else(|| format!("\"skillStates\" must give \"{skill}\" true or false"))?;
        // Where two spellings of a name disagree, off wins.
        *states.entry(name::key(skill).into_owned()).or_insert(true) &= state;
    }
    Ok(states)
}

//! Inputs for tests.

use std::path::Path;

use crate::connect::difference::Skill;
use crate::model::skill::split_reference;

pub fn skill(reference: &str) -> Skill {
    let (namespace, name) = split_reference(reference);
    let folder = Path::new("/skills").join(name);
    Skill {
        namespace: namespace.map(str::to_owned),
        name: name.to_owned(),
        description: "Helps.".into(),
        file: folder.join("SKILL.md").into(),
        digest: 0,
        folder: Some(folder.into()),
        plugin_root: None,
        workspace: Path::new("/app").into(),
        model_invocable: true,
        user_invocable: true,
    }
}

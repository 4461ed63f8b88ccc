//! Turns a skill file that was just read into what a load returns.

use super::resources::Resources;
use crate::catalog::{Owner, SkillView};
use crate::discovery::OpenedSkill;
use crate::header;
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{Loaded, Role};
use crate::text::arguments::{self, Values};
use crate::text::wrapper::{self, Wrapped};

const MAX_RESOURCES: usize = 100;

pub fn render(skill: SkillView<'_>, caller: Caller, opened: &OpenedSkill, arguments: &str) -> Result<Loaded> {
    let (reference, base_dir) = (skill.reference(), skill.file.base_dir().display().to_string());
    let values = Values {
        arguments,
        names: skill.header.arguments.as_deref().or(skill.header.argument_hint.as_ref().map(|_| &[][..])),
        skill_dir: &base_dir,
        plugin_root: match &skill.namespace.owner {
            Owner::Extension(input) => Some(&input.extension.path),
            Owner::Workspace | Owner::Root(_) => None,
        },
    };
    let text = opened.text();
    // The same skill gives the same text, whichever line endings it was saved with.
    let body =
        text[opened.body_start..].trim().replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n");
    let body = arguments::fill(&body, &values).map_err(|_| {
        let message = format!("with its arguments {reference} would pass the limit of 4 MiB; shorten them");
        ErrorCode::LimitExceeded.because(message)
    })?;
    Ok(Loaded {
        id: skill.id(),
        name: skill.header.name.clone(),
        path: skill.file.path.display().to_string(),
        role: Role::User,
        arguments: arguments.to_owned(),
        frontmatter: header::frontmatter(&text),
        content: wrapper::wrap(&Wrapped {
            reference: &reference,
            base_dir: &base_dir,
            arguments,
            body: &body,
        }),
        resources: Resources::of(skill, caller).take(MAX_RESOURCES).collect(),
        reference,
        base_dir,
        body,
    })
}

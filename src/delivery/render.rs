//! Turns a skill file that was just read into what a load returns.

use super::resources::Resources;
use crate::catalog::{Owner, SkillView};
use crate::discovery::OpenedSkill;
use crate::header;
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{Loaded, Role};
use crate::text::arguments::{self, Folders, Values};
use crate::text::wrapper::{self, Wrapped};

const MAX_RESOURCES: usize = 100;

pub fn render(skill: SkillView<'_>, caller: Caller, opened: &OpenedSkill, arguments: &str) -> Result<Loaded> {
    let (reference, base_dir) = (skill.reference(), skill.file.base_dir().display().to_string());
    let workspace = skill.catalog.origin().display().to_string();
    let extension = match &skill.namespace.owner {
        Owner::Extension(input) => Some(input.extension.path.as_str()),
        Owner::Workspace | Owner::Root(_) => None,
    };
    let folders = Folders { skill: &base_dir, workspace: &workspace, extension };
    let names = skill.header.arguments.as_deref().or(skill.header.argument_hint.as_ref().map(|_| &[][..]));
    let values = Values { arguments, names, folders };
    let text = opened.text();
    // The same skill gives the same text, whichever line endings it was saved with.
    let body =
        text[opened.body_start..].trim().replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n");
    let body = arguments::fill(&body, &values).map_err(|_| {
        let message = format!("with its arguments {reference} would pass the limit of 4 MiB; shorten them");
        ErrorCode::LimitExceeded.because(message)
    })?;
    let fill = |tool: String| arguments::fill_folders(&tool, &folders).unwrap_or(tool);
    let allowed_tools = header::allowed_tools(&text).map(|tools| tools.into_iter().map(fill).collect());
    Ok(Loaded {
        id: skill.id(),
        name: skill.header.name.clone(),
        path: skill.file.path.display().to_string(),
        role: Role::User,
        arguments: arguments.to_owned(),
        frontmatter: header::frontmatter(&text),
        allowed_tools,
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

//! One prompt for each skill that the user may invoke.

use rmcp::model::{GetPromptRequestParams, GetPromptResult, ListPromptsResult, Prompt, PromptMessage, Role};

use super::client::Client;
use super::{listed, page, prompt_arguments};
use crate::catalog::{Catalog, SkillView};
use crate::engine::{Engine, Recheck};
use crate::header::standard_description;
use crate::model::error::Result;
use crate::model::skill::Caller;
use crate::text::plain;

pub fn list(engine: &Engine, client: Client, cursor: Option<String>) -> Result<ListPromptsResult> {
    let catalog = engine.catalog(None, Recheck::Folders)?;
    let skills = page::after(&catalog, cursor.as_deref(), listed::prompt_filter(&catalog))?;
    let (prompts, next_cursor) = page::fill(skills, page::ROWS, |skill| (prompt(skill, client), 1));
    Ok(ListPromptsResult { prompts, next_cursor, ..ListPromptsResult::default() })
}

pub fn get(engine: &Engine, client: Client, request: GetPromptRequestParams) -> Result<GetPromptResult> {
    let arguments =
        prompt_arguments::typed_text(client.argument_style(), request.arguments.unwrap_or_default())?;
    let loaded = super::load(engine, request.name, Caller::User, arguments)?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, loaded.content)]))
}

/// The fields from which the list is made, so that two catalogs can be compared.
pub fn listed_fields(catalog: &Catalog) -> impl Iterator<Item = (String, &str, Option<&str>)> {
    let is_prompt = listed::prompt_filter(catalog);
    let offered = catalog.skills().filter(move |skill| is_prompt(*skill));
    offered.map(|it| (it.reference(), &*it.header.description, it.header.argument_hint.as_deref()))
}

fn prompt(skill: SkillView<'_>, client: Client) -> Prompt {
    let line = |text| plain::one_line(standard_description(text));
    let hint = skill.header.argument_hint.as_deref().map(|hint| line(hint).into_owned());
    Prompt::new(
        skill.reference().trim_start_matches('/'),
        Some(line(&skill.header.description)),
        Some(prompt_arguments::declare(client.argument_style(), hint)),
    )
}

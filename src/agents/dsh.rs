//! DeepSeek Harness. Its plugins are code, and it has no switch for a skill.

use super::agent::Agent;
use super::context::Context;
use super::setup::{Layout, Owner};
use crate::model::agent::AgentId;

const HOME: &str = "DSH_HOME";
const AGENTS_HOME: &str = "DSH_AGENTS_HOME";
const LAYOUT: Layout = Layout { loose_files: true, dot_folders: true, ..Layout::ONE_LEVEL };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Dsh,
    name: "DeepSeek Harness",
    variables: &[HOME, AGENTS_HOME],
    skill_folders: &[".dsh/skills", ".agents/skills"],
    command_folders: &[],
    is_connected_in_subfolders: true,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(HOME, ".dsh"),
    read,
    name_of: |skill| skill.declared_name().filter(|name| is_kebab_case(name)),
    tells_model: |skill| !skill.traits.header_hides,
    keeps_namesakes: false,
};

fn read(context: &mut Context<'_>) {
    context.add_project_folders(context.up_to_origin().pop(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    context.add_folder(context.config("skills"), Owner::User, LAYOUT);
    let shared = context.environment.folder_or(AGENTS_HOME, ".agents");
    context.add_folder(shared.join("skills"), Owner::User, LAYOUT);
}

fn is_kebab_case(name: &str) -> bool {
    let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    name.split('-').all(|word| !word.is_empty() && is_word(word))
}

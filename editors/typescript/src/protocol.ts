// Generated from src/protocol by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.

/**
 * Recorded for the host to enforce.
 */
export type Access = "inherit" | "read-write" | "read-only";

export type Activation = "enabled" | "disabled";

export type ActivationChoice = "enabled" | "disabled" | "inherit";

export type ActivationScope = "workspace" | "default";

export type AddExtensionParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, path: string, };

export type AddRootParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, path: string, access?: Access, alias?: string, aliasId?: string, };

export type AddSourceParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, path: string, 
/**
 * Makes its extensions active in every workspace. A root always belongs to one.
 */
everywhere?: boolean, };

export type AdditionalRootsSet = { 
/**
 * What now holds, which another scope may keep false.
 */
additionalRoots: boolean, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type AgentId = "claude" | "codex" | "gemini" | "qwen" | "opencode" | "pi" | "dsh" | "copilot" | "cursor";

export type AgentInfo = { id: AgentId, name: string, 
/**
 * Whether the agent's config folder exists.
 */
present: boolean, connected: boolean, 
/**
 * How many skills it has here.
 */
skills: number, 
/**
 * About what those that it lists for its model cost in every request.
 */
tokens: number, 
/**
 * For a connected agent, the files that a sync would change.
 */
outdatedFiles?: Array<string>, 
/**
 * For a connected agent, what a sync cannot bring into step.
 */
gaps?: Array<Gap>, };

/**
 * What one agent does with a skill.
 */
export type AgentNote = { agent: AgentId, detail: string, };

/**
 * What a sync did to one agent.
 */
export type AgentSync = { id: AgentId, 
/**
 * The files and folders that were written or removed.
 */
files: Array<string>, gaps: Array<Gap>, 
/**
 * What the user should know of this agent. Only `agent/connect` gives these.
 */
notes?: Array<string>, 
/**
 * What the user types in a running agent to make it read the changes.
 */
reload?: string, };

export type Agents = { generation: number, agents: Array<AgentInfo>, };

export type AgentsSynced = { agents: Array<AgentSync>, };

/**
 * Of a root or an extension. It is worked out on each use and never stored.
 */
export type Availability = "available" | "missing" | "redirected" | "invalid";

/**
 * Who asks for a skill: the person, or the model on its own.
 */
export type Caller = "user" | "model";

export type Candidate = { reference?: string, path?: string, 
/**
 * Whether the user or the model can load it.
 */
usable: boolean, reason?: Reason, 
/**
 * Names what decided, and how to change it.
 */
detail: string, 
/**
 * The present agents that have it.
 */
agents?: Array<AgentId>, 
/**
 * What each agent that finds it, or another file of its name, does with it.
 */
agentNotes?: Array<AgentNote>, };

export type CatalogChanged = { session: string, generation: number, causes: Array<Cause>, added: Array<string>, removed: Array<string>, updated: Array<string>, 
/**
 * Skills that this session loaded and can no longer use.
 */
revoked: Array<string>, 
/**
 * Revoked skills that this session can use again.
 */
restored: Array<string>, truncated?: boolean, };

export type Cause = "roots" | "settings" | "extensions" | "files" | "session" | "agents";

/**
 * What every mutation reports.
 */
export type Change = { generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type CompleteParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, text: string, 
/**
 * In UTF-16 units. Defaults to the end.
 */
offset?: number, limit?: number, };

export type Completion = { id: string, reference: string, description: string, argumentHint?: string, insertText: string, };

export type Completions = { generation: number, items: Array<Completion>, start?: number, end?: number, more: boolean, };

export type ConnectParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * Defaults to every agent that is present and can be connected.
 */
agents?: Array<AgentId>, 
/**
 * Gives the same result, but writes nothing.
 */
dryRun?: boolean, 
/**
 * Lets skillcar change these agents' files even if git tracks them, from now on.
 */
tracked?: boolean, };

export type DisconnectParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * Defaults to every connected agent.
 */
agents?: Array<AgentId>, };

export type Empty = Record<symbol, never>;

export type ErrorCode = "invalid_params" | "invalid_alias_id" | "invalid_skill_states" | "unsupported_state_group" | "no_session" | "unknown_session" | "untrusted_workspace" | "workspace_missing" | "unknown_root" | "root_missing" | "root_is_origin" | "root_redirected" | "no_skills" | "alias_id_taken" | "alias_id_in_use" | "unknown_extension" | "extension_exists" | "invalid_manifest" | "extension_changed" | "unknown_skill" | "ambiguous_skill" | "unknown_profile" | "unknown_operation" | "skill_unavailable" | "stale" | "settings_unreadable" | "storage_unavailable" | "storage_busy" | "write_failed" | "limit_exceeded" | "rename_refused";

export type ErrorData = { code: ErrorCode, 
/**
 * Says what to do.
 */
message: string, 
/**
 * Set with `skill_unavailable`.
 */
reason?: Reason, 
/**
 * Set when the refusal is also on record as a failed operation.
 */
operationId?: string, };

export type ExplainParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * A name, a reference or an id.
 */
name: string, };

export type Explanation = { generation: number, candidates: Array<Candidate>, suggestions: Array<string>, };

export type Extension = { id: string, name: string, version?: string, path: string, state: Availability, 
/**
 * Why it is not available.
 */
detail?: string, artifactGeneration: number, defaultActivation: Activation, workspaceActivation?: Activation, active: boolean, 
/**
 * The agents that have installed it. A registered extension has none.
 */
installedBy?: Array<AgentId>, };

export type ExtensionChanged = { extension: Extension, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type ExtensionParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, extension: string, };

export type ExtensionRemoved = { 
/**
 * The workspaces whose overrides went with it.
 */
workspaces: Array<string>, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type ExtensionStateUpdate = { skills: Array<SkillStateUpdate>, };

export type Extensions = { generation: number, extensions: Array<Extension>, };

/**
 * A way in which an agent is not in step.
 */
export type Gap = { 
/**
 * The skill, if the gap is about one.
 */
reference?: string, detail: string, 
/**
 * Whether the user can close the gap. The agent itself imposes the others.
 */
fixable: boolean, };

/**
 * `capabilities.experimental.skillcar`.
 */
export type Handshake = { protocol: number, 
/**
 * Differs for each process. Generations compare only within one.
 */
epoch: string, session?: string, features: Array<string>, 
/**
 * The ids in `loaded` that cannot be used. It is present if `loaded` was given.
 */
revoked?: Array<string>, };

/**
 * `initializationOptions`. Its `reservedNames` bind every session, and the rest the one that it opens.
 */
export type InitializationOptions = { trusted?: boolean, 
/**
 * The session gets this agent's share of the catalog.
 */
agent?: AgentId, 
/**
 * The profile to use. An empty name returns to the user's choice.
 */
profile?: string, 
/**
 * The host's own skill folders, which rank after the user's.
 */
directories?: Array<string>, 
/**
 * Roots for this session alone.
 */
roots?: Array<SessionRoot>, 
/**
 * Entries that are off in this session alone.
 */
disabled?: Array<string>, 
/**
 * Bare names that the host keeps for commands of its own.
 */
reservedNames?: Array<string>, 
/**
 * The skills that the conversation already holds.
 */
loaded?: Array<LoadedSkill>, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * A skill or a plugin that was found and not added.
 */
export type LeftOut = { path: string, 
/**
 * Says why, and what would load it.
 */
detail: string, };

export type ListParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * Adds the skills that are off or shadowed.
 */
all?: boolean, 
/**
 * A generation that the client holds.
 */
since?: number, 
/**
 * Lists what this agent has, in place of the catalog.
 */
agent?: AgentId, };

export type LoadParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * An id, or a reference with or without its slash.
 */
skill: string, caller: Caller, arguments?: string, 
/**
 * Passes the same checks, but gets no receipt and does not count as loaded.
 */
preview?: boolean, expectPath?: string, };

export type LoadResult = { generation: number, skill: Loaded, receipt?: string, };

export type Loaded = { id: string, reference: string, name: string, path: string, baseDir: string, role: Role, arguments: string, frontmatter: { [key in string]: JsonValue }, 
/**
 * Trimmed, with arguments filled in.
 */
body: string, 
/**
 * The body, wrapped for the model.
 */
content: string, 
/**
 * Relative to `baseDir`.
 */
resources: Array<string>, 
/**
 * The header's `allowed-tools`, with folders filled in. The host decides whether to grant them.
 */
allowedTools?: Array<string>, };

/**
 * A skill that a conversation holds, and who asked for it.
 */
export type LoadedSkill = { id: string, caller: Caller, };

/**
 * The words of the query that a skill has, heaviest first, under the first field that has each.
 */
export type Matched = { name: Array<string>, description: Array<string>, body: Array<string>, 
/**
 * The passage that holds most of the words in `body`.
 */
snippet?: string, };

export type Message = { 
/**
 * Only `"user"` messages are scanned.
 */
source: string, text: string, };

export type MoveRootParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, root: string, 
/**
 * Defaults to the end.
 */
before?: string, };

export type OpenParams = { trusted: boolean, origin?: string, cwd?: string, 
/**
 * The session gets this agent's share of the catalog.
 */
agent?: AgentId, 
/**
 * The profile to use. An empty name returns to the user's choice.
 */
profile?: string, 
/**
 * The host's own skill folders, which rank after the user's.
 */
directories?: Array<string>, 
/**
 * Roots for this session alone.
 */
roots?: Array<SessionRoot>, 
/**
 * Entries that are off in this session alone.
 */
disabled?: Array<string>, 
/**
 * Bare names that the host keeps for commands of its own.
 */
reservedNames?: Array<string>, 
/**
 * The skills that the conversation already holds.
 */
loaded?: Array<LoadedSkill>, };

export type Opened = { session: string, workspace: string, generation: number, 
/**
 * The ids in `loaded` that cannot be used. It is present if `loaded` was given.
 */
revoked?: Array<string>, };

export type Operation = { operationId: string, operation: OperationKind, status: OperationStatus, result?: OperationResult, warnings?: Array<string>, error?: ErrorData, };

export type OperationAccepted = { accepted: boolean, operationId: string, };

export type OperationFinished = { operationId: string, operation: OperationKind, status: OperationStatus, result?: OperationResult, warnings?: Array<string>, error?: ErrorData, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type OperationKind = "set_extension_state";

export type OperationParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, operationId: string, };

export type OperationResult = { status: ResultStatus, resourceStates: ResourceStates, };

export type OperationStatus = "queued" | "running" | "succeeded" | "succeeded_with_warnings" | "failed";

export type Problem = { severity: Severity, code: ProblemCode, message: string, path: string, 
/**
 * Counts from 1.
 */
line?: number, };

/**
 * Stable on the wire. `docs/problems.md` explains each.
 */
export type ProblemCode = "empty_file" | "no_header" | "unclosed_header" | "misplaced_header" | "doubled_delimiter" | "header_too_large" | "invalid_yaml" | "unquoted_value" | "description_cut" | "duplicate_key" | "misspelt_key" | "missing_name" | "invalid_name" | "name_mismatch" | "nonstandard_name" | "missing_description" | "long_description" | "invalid_field" | "invalid_policy" | "conflicting_policy" | "misplaced_policy" | "invalid_paths" | "not_text" | "file_too_large" | "not_a_file" | "unreadable" | "broken_link" | "link_loop" | "link_escapes" | "link_as_text" | "file_name_case" | "invalid_agent_policy" | "too_deep" | "too_many_folders" | "too_many_skills" | "unfetched_submodule" | "dead_link" | "missing_path" | "shadowed" | "id_taken" | "root_unavailable" | "extension_unavailable" | "namespace_taken" | "state_unreadable" | "workspace_missing" | "agent_file_unreadable" | "settings_unreadable" | "unknown_setting" | "ignored_setting" | "unknown_profile" | "override_overruled" | "invalid_entry";

export type Profile = { name: string, 
/**
 * The scope whose definition holds.
 */
scope: Scope, 
/**
 * How many skills are on while it is active.
 */
skills: number, 
/**
 * About what their listing costs the model.
 */
tokens: number, };

export type ProfileParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, profile: string, scope?: SwitchScope, };

export type ProfileUsed = { 
/**
 * What now holds in this session, whose own option and environment come first.
 */
active?: string, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type Profiles = { generation: number, active?: string, profiles: Array<Profile>, };

export type Prompt = { generation: number, text: string, digest: string, shortened: Array<string>, omitted: Array<string>, 
/**
 * What emptied the listing, or kept a whole source out of it.
 */
problems: Array<Problem>, };

export type PromptNames = "reference" | "id";

export type PromptParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * In characters.
 */
budget?: number, names?: PromptNames, 
/**
 * The skills that match it come first, and have the first claim on the budget.
 */
query?: string, };

export type Reason = "not_found" | "invalid_skill" | "shadowed" | "reserved" | "hard" | "default" | "profile" | "inactive_extension" | "untrusted" | "workspace_missing" | "settings_unreadable" | "root_off" | "roots_off" | "root_unavailable" | "agent" | "not_user_invocable" | "not_model_invocable" | "path_gated" | "stale";

export type Reference = { 
/**
 * An index into `messages`.
 */
message: number, start: number, end: number, reference: string, 
/**
 * Present if the skill was loaded.
 */
id?: string, reason?: Reason, 
/**
 * What to tell the person, if this is a refusal that they should hear about.
 */
detail?: string, suggestions?: Array<string>, };

export type Resolution = { generation: number, references: Array<Reference>, skills: Array<Loaded>, receipt: string, };

export type ResolveParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * This turn's messages only.
 */
messages: Array<Message>, };

export type ResourceStates = { 
/**
 * In request order.
 */
skills: Array<SkillState>, };

export type ResultStatus = "updated";

/**
 * A skill's content is always user context.
 */
export type Role = "user";

/**
 * Only an `invalid` root may lack `path`, `aliasId`, `access` or `skillsEnabled`.
 */
export type Root = { id: string, path?: string, alias?: string, aliasId?: string, access?: Access, skillsEnabled?: boolean, 
/**
 * The places that it reads besides the usual skill folders, relative to `path`.
 */
folders?: Array<string>, state: Availability, 
/**
 * Why it is not available, or has no skills.
 */
detail?: string, 
/**
 * Present if the root was scanned.
 */
skillCount?: number, };

export type RootAdded = { root: Root, 
/**
 * Whether the path was already registered.
 */
revived: boolean, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type RootParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, root: string, };

export type RootUpdated = { root: Root, 
/**
 * Every file that changed, if a new aliasId took entries of settings files along.
 */
files?: Array<string>, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type Roots = { generation: number, 
/**
 * The switch over all roots.
 */
additionalRoots: boolean, roots: Array<Root>, };

export type RootsMoved = { roots: Array<Root>, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

/**
 * A settings file, or the user's own lists for one workspace, which lie in the state file. Where
 * several block a skill, the first in this order is named.
 */
export type Scope = "system" | "user" | "systemDefaults" | "personal" | "workspace";

/**
 * How well a skill matches, from 0 to 1. It is a hint for comparing the rows of one search.
 */
export type Score = number;

export type SearchParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, query: string, caller?: Caller, limit?: number, 
/**
 * Adds `matched` to each row.
 */
explain?: boolean, };

export type SearchResults = { generation: number, skills: Array<SearchRow>, };

/**
 * A skill that a search found.
 */
export type SearchRow = { score: Score, matched?: Matched, id: string, reference: string, name: string, description: string, path: string, source: SkillSource, userInvocable: boolean, modelInvocable: boolean, enabled: boolean, disabledReason?: Reason, lockedScope?: Scope, 
/**
 * The path of the skill that holds this name.
 */
shadowedBy?: string, argumentHint?: string, paths?: Array<string>, 
/**
 * True while the host keeps this name for a command of its own.
 */
reserved?: boolean, 
/**
 * True while `paths` hides the skill from the model.
 */
pathGated?: boolean, whenToUse?: string, 
/**
 * The folder against which the skill's relative paths are meant.
 */
baseDir: string, 
/**
 * The present agents that have the skill.
 */
agents: Array<AgentId>, 
/**
 * What the agent in question calls the skill.
 */
agentName?: string, 
/**
 * About what its line in a listing costs a model.
 */
tokens: number, };

export type SessionParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, };

/**
 * A root that one session has.
 */
export type SessionRoot = { path: string, 
/**
 * It is made from the folder's name unless given.
 */
aliasId?: string, };

export type SessionUpdated = { generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The ids in `loaded` that cannot be used. It is present if `loaded` was given.
 */
revoked?: Array<string>, };

export type SetActivationParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, extension: string, state: ActivationChoice, scope?: ActivationScope, };

export type SetAdditionalRootsParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, enabled: boolean, };

export type SetSkillsParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, skills: Array<SkillSwitch>, scope?: WritableScope, };

export type SetStateParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, extension: string, update: ExtensionStateUpdate, ifArtifactGeneration?: number, 
/**
 * With false, the reply is only an operation id.
 */
wait?: boolean, };

export type SetStateResult = OperationFinished | OperationAccepted;

export type SetSwitchesParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, skills: Array<SwitchRequest>, scope?: SwitchScope, 
/**
 * Gives the same result and writes nothing, so that an editor can ask first.
 */
dryRun?: boolean, };

export type Severity = "error" | "warning";

export type Skill = { id: string, reference: string, name: string, description: string, path: string, source: SkillSource, userInvocable: boolean, modelInvocable: boolean, enabled: boolean, disabledReason?: Reason, lockedScope?: Scope, 
/**
 * The path of the skill that holds this name.
 */
shadowedBy?: string, argumentHint?: string, paths?: Array<string>, 
/**
 * True while the host keeps this name for a command of its own.
 */
reserved?: boolean, 
/**
 * True while `paths` hides the skill from the model.
 */
pathGated?: boolean, whenToUse?: string, 
/**
 * The folder against which the skill's relative paths are meant.
 */
baseDir: string, 
/**
 * The present agents that have the skill.
 */
agents: Array<AgentId>, 
/**
 * What the agent in question calls the skill.
 */
agentName?: string, 
/**
 * About what its line in a listing costs a model.
 */
tokens: number, };

export type SkillList = { generation: number, skills: Array<Skill>, 
/**
 * Left out of a partial list when they have not changed.
 */
problems?: Array<Problem>, partial?: boolean, removed?: Array<string>, };

export type SkillSource = { kind: SourceKind, 
/**
 * The id of the root or extension.
 */
id?: string, };

export type SkillState = { name: string, defaultEnabled: boolean, workspaceEnabled: boolean | null, effectiveEnabled: boolean, disabledReason?: Reason, lockedScope?: Scope, };

export type SkillStateUpdate = { name: string, state: Activation, };

export type SkillSwitch = { 
/**
 * `pdf` (any source), `suite:pdf`, or an exact reference such as `/pdf`.
 */
name: string, state: Switch, };

export type SkillsSet = { skills: Array<SwitchOutcome>, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

/**
 * What the folder now is in this workspace, whether or not it was added before.
 */
export type SourceAdded = { roots: Array<Root>, extensions: Array<Extension>, leftOut: Array<LeftOut>, generation: number, 
/**
 * False for a no-op.
 */
changed: boolean, 
/**
 * The file that was written.
 */
file?: string, };

export type SourceKind = "project" | "user" | "root" | "extension";

export type Status = { version: string, epoch: string, sessions: number, watch: WatchStatus, };

/**
 * An agent that still has skills which were just turned off.
 */
export type StillIn = { agent: AgentId, references: Array<string>, 
/**
 * Why, and what would help.
 */
detail: string, };

/**
 * Which of one scope's `enabled` and `disabled` lists holds a name; `default` is neither.
 */
export type Switch = "enabled" | "disabled" | "default";

export type SwitchMatch = { reference: string, enabled: boolean, disabledReason?: Reason, lockedScope?: Scope, };

export type SwitchOutcome = { name: string, matches: Array<SwitchMatch>, };

export type SwitchRequest = { 
/**
 * A reference, an id, a name that only one skill has, or a pattern.
 */
skill: string, state: SwitchState, };

/**
 * The scopes that skillcar may write.
 */
export type SwitchScope = "personal" | "workspace" | "user";

export type SwitchState = "on" | "off" | "userOnly" | "default";

export type SwitchedSkill = { reference: string, enabled: boolean, modelInvocable: boolean, disabledReason?: Reason, 
/**
 * Present if the skill is not as asked. It says what would change that.
 */
detail?: string, };

export type SwitchesSet = { skills: Array<SwitchedSkill>, 
/**
 * The files that changed.
 */
files: Array<string>, generation: number, changed: boolean, 
/**
 * The present agents that still have a skill which this turned off or kept for the user.
 */
stillIn?: Array<StillIn>, };

export type SyncParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * Writes nothing. `files` then holds what a sync would change.
 */
check?: boolean, };

export type UpdateExtensionParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, extension: string, path?: string, };

export type UpdateRootParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, root: string, access?: Access, 
/**
 * An empty one clears it.
 */
alias?: string, aliasId?: string, skillsEnabled?: boolean, };

export type UpdateSessionParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, cwd?: string, trusted?: boolean, 
/**
 * Files that the agent has worked on, which wake skills that have `paths`.
 */
touchedPaths?: Array<string>, 
/**
 * The session gets this agent's share of the catalog.
 */
agent?: AgentId, 
/**
 * The profile to use. An empty name returns to the user's choice.
 */
profile?: string, 
/**
 * The host's own skill folders, which rank after the user's.
 */
directories?: Array<string>, 
/**
 * Roots for this session alone.
 */
roots?: Array<SessionRoot>, 
/**
 * Entries that are off in this session alone.
 */
disabled?: Array<string>, 
/**
 * Bare names that the host keeps for commands of its own.
 */
reservedNames?: Array<string>, 
/**
 * The skills that the conversation already holds.
 */
loaded?: Array<LoadedSkill>, };

export type UseProfileParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, 
/**
 * Null or absent chooses none.
 */
profile?: string | null, };

export type Verdict = { generation: number, valid: boolean, reason?: Reason, };

export type VerifyParams = { 
/**
 * Defaults to the session that `initialize` opened.
 */
session?: string, receipt: string, };

export type WatchMode = "events" | "poll";

export type WatchStatus = { mode: WatchMode, 
/**
 * Roots that have watches.
 */
roots: number, watches: number, 
/**
 * Roots past the watch budget, which are polled.
 */
polledRoots: number, 
/**
 * Why everything is polled.
 */
detail?: string, };

export type WorkspaceExtensionState = { v: number, generation: number, workspace: string, extensionId: string, name: string, skills: Array<SkillState>, };

export type WritableScope = "workspace" | "user";

export interface Methods {
  "server/status": { params: Empty; result: Status };
  "session/open": { params: OpenParams; result: Opened };
  "session/update": { params: UpdateSessionParams; result: SessionUpdated };
  "session/close": { params: SessionParams; result: Empty };
  "catalog/list": { params: ListParams; result: SkillList };
  "catalog/complete": { params: CompleteParams; result: Completions };
  "catalog/prompt": { params: PromptParams; result: Prompt };
  "catalog/search": { params: SearchParams; result: SearchResults };
  "catalog/explain": { params: ExplainParams; result: Explanation };
  "invocation/resolve": { params: ResolveParams; result: Resolution };
  "invocation/load": { params: LoadParams; result: LoadResult };
  "invocation/verify": { params: VerifyParams; result: Verdict };
  "source/add": { params: AddSourceParams; result: SourceAdded };
  "root/list": { params: SessionParams; result: Roots };
  "root/add": { params: AddRootParams; result: RootAdded };
  "root/update": { params: UpdateRootParams; result: RootUpdated };
  "root/move": { params: MoveRootParams; result: RootsMoved };
  "root/remove": { params: RootParams; result: Change };
  "agent/list": { params: SessionParams; result: Agents };
  "extension/list": { params: SessionParams; result: Extensions };
  "extension/add": { params: AddExtensionParams; result: ExtensionChanged };
  "extension/update": { params: UpdateExtensionParams; result: ExtensionChanged };
  "extension/remove": { params: ExtensionParams; result: ExtensionRemoved };
  "extension/setActivation": { params: SetActivationParams; result: ExtensionChanged };
  "extension/getState": { params: ExtensionParams; result: WorkspaceExtensionState };
  "extension/setState": { params: SetStateParams; result: SetStateResult };
  "extension/clearState": { params: ExtensionParams; result: Change };
  "operation/get": { params: OperationParams; result: Operation };
  "switch/set": { params: SetSwitchesParams; result: SwitchesSet };
  "profile/list": { params: SessionParams; result: Profiles };
  "profile/use": { params: UseProfileParams; result: ProfileUsed };
  "profile/save": { params: ProfileParams; result: Change };
  "profile/remove": { params: ProfileParams; result: Change };
  "agent/connect": { params: ConnectParams; result: AgentsSynced };
  "agent/sync": { params: SyncParams; result: AgentsSynced };
  "agent/disconnect": { params: DisconnectParams; result: AgentsSynced };
  "settings/setSkills": { params: SetSkillsParams; result: SkillsSet };
  "settings/setAdditionalRoots": { params: SetAdditionalRootsParams; result: AdditionalRootsSet };
}

//! The table of MCP methods. Each runs off the connection's thread, since it may touch the disk.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::changes::Changes;
use super::transport::EndOfInput;
use super::{prompts, skills, tools};
use crate::engine::Engine;

const INSTRUCTIONS: &str = "Skills are instructions that the user keeps for particular tasks. Before a \
    task, look for one with search_skills; if one fits, call load_skill and follow it.";

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Reply<T> = Result<T, ErrorData>;

/// The MCP server, whose methods rmcp calls.
pub struct Handler {
    pub engine: Arc<Engine>,
    /// The most characters that the model's listing may take.
    pub budget: usize,
    pub changes: Changes,
    pub end_of_input: EndOfInput,
}

impl Handler {
    async fn run<T: Send + 'static, E: Into<ErrorData>>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T, E> + Send + 'static,
    ) -> Reply<T> {
        let engine = self.engine.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&engine).map_err(Into::into)).await;
        outcome.map_err(|panic| ErrorData::internal_error(panic.to_string(), None))?
    }
}

fn cursor(paging: Paging) -> Option<String> {
    paging?.cursor
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Paging, _: Context) -> Reply<ListToolsResult> {
        let budget = self.budget;
        self.run(move |engine| tools::list(engine, budget)).await
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Context) -> Reply<CallToolResponse> {
        self.run(|engine| tools::call(engine, request)).await.map(Into::into)
    }

    async fn list_prompts(&self, paging: Paging, _: Context) -> Reply<ListPromptsResult> {
        self.run(|engine| prompts::list(engine, cursor(paging))).await
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Reply<GetPromptResponse> {
        self.run(|engine| prompts::get(engine, request)).await.map(Into::into)
    }

    async fn list_skills(&self, paging: Paging, _: Context) -> Reply<ListSkillsResult> {
        self.run(|engine| skills::list(engine, cursor(paging))).await
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> Reply<GetSkillResult> {
        self.run(move |engine| skills::get(engine, &request.uri)).await
    }

    async fn list_resources(&self, paging: Paging, _: Context) -> Reply<ListResourcesResult> {
        self.run(|engine| skills::list_resources(engine, cursor(paging))).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        self.run(move |engine| skills::read(engine, &request.uri)).await.map(Into::into)
    }

    /// A client that sent `initialize` is told of changes to every list.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.changes.clone();
        tokio::spawn(async move {
            while let Some(notification) = changes.next().await
                && context.peer.send_notification(notification).await.is_ok()
            {}
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(
            SubscriptionFilter::builder()
                .tools_list_changed()
                .prompts_list_changed()
                .resources_list_changed()
                .build(),
        )
    }

    /// From protocol 2026-07-28 on, a client asks for the lists that it wants to hear of.
    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        let mut changes = self.changes.clone();
        loop {
            tokio::select! {
                // The sink refuses the lists that were not asked for.
                Some(notification) = changes.next() => drop(context.sink().send(notification).await),
                () = context.cancelled() => return Ok(()),
                () = self.end_of_input.wait() => return Ok(()),
            }
        }
    }
}

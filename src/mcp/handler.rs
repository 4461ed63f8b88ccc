//! The table of MCP methods. Each runs off the connection's thread, since it may touch the disk.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, InitializeRequestParams, InitializeResult,
    ListPromptsResult, ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::client::Client;
use super::connection::Connection;
use super::transport::EndOfInput;
use super::{prompts, skills, tools};
use crate::engine::Engine;

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Reply<T> = Result<T, ErrorData>;

/// The MCP server, whose methods rmcp calls.
pub struct Handler {
    pub connection: Arc<Connection>,
    pub end_of_input: EndOfInput,
}

impl Handler {
    async fn run<T: Send + 'static, E: Into<ErrorData>>(
        &self,
        context: &Context,
        work: impl FnOnce(&Engine, Client) -> Result<T, E> + Send + 'static,
    ) -> Reply<T> {
        let (connection, name) = (self.connection.clone(), client_name(context));
        let outcome = tokio::task::spawn_blocking(move || {
            let (client, _) = connection.open(&name)?;
            work(&connection.engine, client).map_err(Into::into)
        });
        outcome.await.map_err(|panic| ErrorData::internal_error(panic.to_string(), None))?
    }
}

fn client_name(context: &Context) -> String {
    context.client_info().map(|client| client.name).unwrap_or_default()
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
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Reply<InitializeResult> {
        context.peer.set_peer_info(request.clone());
        let instructions = self.run(&context, tools::instructions).await?;
        Ok(self.negotiate_initialize(&request)?.with_instructions(instructions))
    }

    async fn discover(&self, context: Context) -> Reply<DiscoverResult> {
        let info = self.get_info().with_instructions(self.run(&context, tools::instructions).await?);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(&self, _: Paging, context: Context) -> Reply<ListToolsResult> {
        self.run(&context, tools::list).await
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Reply<CallToolResponse> {
        self.run(&context, |engine, _| tools::call(engine, request)).await.map(Into::into)
    }

    async fn list_prompts(&self, paging: Paging, context: Context) -> Reply<ListPromptsResult> {
        self.run(&context, |engine, client| prompts::list(engine, client, cursor(paging))).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Reply<GetPromptResponse> {
        self.run(&context, |engine, client| prompts::get(engine, client, request)).await.map(Into::into)
    }

    async fn list_skills(&self, paging: Paging, context: Context) -> Reply<ListSkillsResult> {
        self.run(&context, |engine, _| skills::list(engine, cursor(paging))).await
    }

    async fn get_skill(&self, request: GetSkillRequestParams, context: Context) -> Reply<GetSkillResult> {
        self.run(&context, move |engine, _| skills::get(engine, &request.uri)).await
    }

    async fn list_resources(&self, paging: Paging, context: Context) -> Reply<ListResourcesResult> {
        self.run(&context, |engine, _| skills::list_resources(engine, cursor(paging))).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Reply<ReadResourceResponse> {
        self.run(&context, move |engine, _| skills::read(engine, &request.uri)).await.map(Into::into)
    }

    /// A client that sent `initialize` is told of changes to every list.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        // `initialize` has opened the session, so no name is needed.
        let Ok((_, mut changes)) = self.connection.open("") else { return };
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
        let (_, mut changes) = self.connection.open(&client_name(context.request_context()))?;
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

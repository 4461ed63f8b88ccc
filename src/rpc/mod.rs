//! The one table of sidecar methods.

mod list_encoder;
mod reply;

use std::collections::HashSet;
use std::sync::Arc;

use jsonrpsee::MethodResponse;
use jsonrpsee::core::server::{Extensions, MethodCallback, RpcModule};
use jsonrpsee::types::error::METHOD_NOT_FOUND_CODE;
use jsonrpsee::types::{ErrorObjectOwned, Id, Params};
use serde::de::DeserializeOwned;

use self::list_encoder::ListEncoder;
pub use self::reply::Reply;
use crate::engine::Engine;
use crate::model::error::{Error, ErrorCode, Result};
use crate::protocol::{self, Method};

pub struct MethodTable {
    module: RpcModule<Engine>,
    engine: Arc<Engine>,
    writers: HashSet<&'static str>,
}

impl MethodTable {
    pub fn new(engine: Arc<Engine>) -> Self {
        let mut table = Self { module: RpcModule::from_arc(engine.clone()), engine, writers: HashSet::new() };
        table.reader::<protocol::ServerStatus>(Engine::status);
        table.reader::<protocol::SessionOpen>(Engine::open_session);
        table.reader::<protocol::SessionUpdate>(Engine::update_session);
        table.reader::<protocol::SessionClose>(Engine::close_session);

        table.register_list();
        table.reader::<protocol::CatalogComplete>(Engine::complete);
        table.reader::<protocol::CatalogPrompt>(Engine::prompt);
        table.reader::<protocol::CatalogSearch>(Engine::search);
        table.reader::<protocol::CatalogExplain>(Engine::explain);

        table.reader::<protocol::InvocationResolve>(Engine::resolve);
        table.reader::<protocol::InvocationLoad>(Engine::load);
        table.reader::<protocol::InvocationVerify>(Engine::verify);

        table.reader::<protocol::RootList>(Engine::list_roots);
        table.writer::<protocol::RootAdd>(Engine::add_root);
        table.writer::<protocol::RootUpdate>(Engine::update_root);
        table.writer::<protocol::RootMove>(Engine::move_root);
        table.writer::<protocol::RootRemove>(Engine::remove_root);

        table.reader::<protocol::ExtensionList>(Engine::list_extensions);
        table.writer::<protocol::ExtensionAdd>(Engine::add_extension);
        table.writer::<protocol::ExtensionUpdate>(Engine::update_extension);
        table.writer::<protocol::ExtensionRemove>(Engine::remove_extension);
        table.writer::<protocol::ExtensionSetActivation>(Engine::set_activation);
        table.reader::<protocol::ExtensionGetState>(Engine::extension_state);
        let shared = table.engine.clone();
        table.writer::<protocol::ExtensionSetState>(move |_, params| shared.set_extension_state(params));
        table.writer::<protocol::ExtensionClearState>(Engine::clear_extension_state);
        table.reader::<protocol::OperationGet>(Engine::operation);

        table.writer::<protocol::SettingsSetSkills>(Engine::set_skills);
        table.writer::<protocol::SettingsSetAdditionalRoots>(Engine::set_additional_roots);
        table
    }

    pub fn has(&self, method: &str) -> bool {
        self.module.method(method).is_some()
    }

    /// Whether the method may wait for the lock that other processes share.
    pub fn writes(&self, method: &str) -> bool {
        self.writers.contains(method)
    }

    /// `params` is JSON text.
    pub fn call(&self, method: &str, params: Option<&str>) -> Reply {
        let _ = crate::disk::fault::point("request");
        match self.module.method(method) {
            Some(MethodCallback::Sync(handler)) => {
                handler(Id::Null, Params::new(params), usize::MAX, Extensions::new()).into()
            }
            _ => Reply::error(METHOD_NOT_FOUND_CODE, format!("there is no method {method}")),
        }
    }

    fn register_list(&mut self) {
        let (engine, encoder) = (self.engine.clone(), ListEncoder::default());
        let call =
            move |id: Id<'_>, params: Params<'_>, _, mut extensions: Extensions| match parse(params.as_str())
                .and_then(|params| engine.list(params))
            {
                Ok(list) => {
                    extensions.insert(encoder.encode(list));
                    MethodResponse::notification().with_extensions(extensions)
                }
                Err(error) => MethodResponse::error(id, ErrorObjectOwned::from(error)),
            };
        let callback = MethodCallback::Sync(Arc::new(call));
        self.module.verify_and_insert(protocol::CatalogList::NAME, callback).expect("it is registered once");
    }

    fn reader<M: Method>(
        &mut self,
        handler: impl Fn(&Engine, M::Params) -> Result<M::Result> + Send + Sync + 'static,
    ) {
        let call = move |params: Params<'_>, engine: &Engine, _: &Extensions| {
            parse(params.as_str()).and_then(|params| handler(engine, params)).map_err(ErrorObjectOwned::from)
        };
        self.module.register_method(M::NAME, call).expect("each method is registered once");
    }

    fn writer<M: Method>(
        &mut self,
        handler: impl Fn(&Engine, M::Params) -> Result<M::Result> + Send + Sync + 'static,
    ) {
        self.writers.insert(M::NAME);
        self.reader::<M>(handler);
    }
}

/// The error names the field.
fn parse<P: DeserializeOwned>(params: Option<&str>) -> Result<P> {
    let json = params.filter(|json| *json != "null").unwrap_or("{}");
    if !json.starts_with('{') {
        return Err(ErrorCode::InvalidParams.because("params: give an object"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let field = error.path().to_string();
        let code = if field.starts_with("update.") {
            ErrorCode::InvalidSkillStates
        } else {
            ErrorCode::InvalidParams
        };
        code.because(format!("{}: {}", if field == "." { "params" } else { &field }, error.inner()))
    })
}

impl From<Error> for ErrorObjectOwned {
    fn from(error: Error) -> Self {
        Self::owned(protocol::error_number(error.code), error.message.clone(), Some(error))
    }
}

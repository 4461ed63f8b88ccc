//! An encoded response that still lacks its id. The caller keeps ids, because LSP allows more kinds
//! than jsonrpsee does.

use std::sync::Arc;

use jsonrpsee::MethodResponse;
use jsonrpsee::types::{ErrorObjectOwned, Id};

/// How jsonrpsee starts a response to a request whose id is null.
const ENVELOPE: &str = r#"{"jsonrpc":"2.0","id":null,"#;

/// Pieces of JSON that together make `"result":…}` or `"error":…}`.
#[derive(Clone)]
pub struct Reply(pub(super) Vec<Arc<String>>);

impl Reply {
    pub fn error(code: i32, message: impl Into<String>) -> Self {
        MethodResponse::error(Id::Null, ErrorObjectOwned::owned(code, message, None::<()>)).into()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|piece| piece.as_str())
    }

    /// The whole response, under a null id.
    pub fn json(&self) -> String {
        [ENVELOPE].into_iter().chain(self.pieces()).collect()
    }
}

impl From<MethodResponse> for Reply {
    /// A handler that has encoded its own reply attaches it as an extension.
    fn from(response: MethodResponse) -> Self {
        let (json, _, mut extensions) = response.into_parts();
        extensions.remove().unwrap_or_else(|| {
            let tail =
                json.get().strip_prefix(ENVELOPE).expect("jsonrpsee writes the version and the id first");
            Self(vec![Arc::new(tail.to_owned())])
        })
    }
}

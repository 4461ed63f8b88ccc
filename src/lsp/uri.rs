//! Converts between paths and URIs, and mends the URIs that real clients send.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use tower_lsp::ls_types::Uri;
use url::Url;

/// The result is `None` for an unsaved buffer, or any other scheme than `file`.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn from_path(path: &Path) -> Uri {
    mend(&Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from))
}

/// Makes a valid URI of whatever a client sent. Many leave `[id]`, spaces or Chinese unescaped.
pub fn mend(sent: &str) -> Uri {
    (sent.parse())
        .or_else(|_| escape(sent).parse())
        .or_else(|_| format!("unknown:/{}", escape(sent).trim_start_matches('/')).parse())
        .expect("any escaped text is a valid path")
}

fn escape(text: &str) -> String {
    let bytes = text.as_bytes();
    let is_escape =
        |at: usize| bytes.get(at + 1..at + 3).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
    bytes.iter().enumerate().fold(String::new(), |mut escaped, (at, &byte)| {
        if byte.is_ascii_alphanumeric()
            || b"-._~!$&'()*+,;=:@/".contains(&byte)
            || (byte == b'%' && is_escape(at))
        {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
        escaped
    })
}

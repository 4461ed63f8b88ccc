//! The bytes of a file as MCP carries them.

use base64::Engine;
use rmcp::model::ResourceContents;

pub const MARKDOWN: &str = "text/markdown";

/// A file is sent as text if that keeps every byte, so that the file's digest holds either way.
pub fn contents(uri: &str, bytes: &[u8]) -> ResourceContents {
    match str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) {
        Some(text) => {
            ResourceContents::text(text, uri).with_mime_type(known_type(uri).unwrap_or("text/plain"))
        }
        None => ResourceContents::blob(base64(bytes), uri)
            .with_mime_type(known_type(uri).unwrap_or("application/octet-stream")),
    }
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// The type of an image that models can look at.
pub fn image_type(path: &str) -> Option<&'static str> {
    known_type(path).filter(|it| it.starts_with("image/"))
}

fn known_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "md" => MARKDOWN,
        "csv" => "text/csv",
        "html" => "text/html",
        "json" => "application/json",
        "pdf" => "application/pdf",
        "yaml" | "yml" => "application/yaml",
        "gif" => "image/gif",
        "jpeg" | "jpg" => "image/jpeg",
        "png" => "image/png",
        "webp" => "image/webp",
        _ => return None,
    })
}

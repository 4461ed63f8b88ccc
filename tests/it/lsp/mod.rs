//! The language server. Unless a test says otherwise, its paths hold spaces, brackets and Chinese,
//! its URIs are sent unescaped, and its documents have CRLF line ends.

mod editor;

mod actions;
#[cfg(debug_assertions)]
mod background;
mod completion;
mod diagnostics;
mod navigation;
mod rename;
mod rename_reach;
mod sessions;

//! LSP's `Content-Length` framing, for the server and the client alike.

use std::io::{self, BufRead, Read};

pub const MAX_INCOMING_BYTES: usize = 16 << 20;
const MAX_HEADER_BYTES: u64 = 8 << 10;

/// Why a message could not be read. Only after `TooLong` is the place of the next one still known.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("expected a Content-Length header, a blank line and then the message, as in LSP")]
    BadHeader,
    #[error("a message of {length} bytes is over the limit of {} MiB", limit >> 20)]
    TooLong { length: usize, limit: usize },
    #[error("the input ended in the middle of a message")]
    Cut,
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn header(length: usize) -> String {
    format!("Content-Length: {length}\r\n\r\n")
}

/// Reads the next message's body, or returns `None` when the input ends between messages.
///
/// A body over `limit` is left unread.
pub fn read_frame(input: &mut impl BufRead, limit: usize) -> Result<Option<Vec<u8>>, FrameError> {
    let Some(length) = read_header(&mut input.take(MAX_HEADER_BYTES))? else { return Ok(None) };
    if length > limit {
        return Err(FrameError::TooLong { length, limit });
    }
    let mut body = Vec::with_capacity(length.min(MAX_INCOMING_BYTES));
    input.take(length as u64).read_to_end(&mut body)?;
    if body.len() == length { Ok(Some(body)) } else { Err(FrameError::Cut) }
}

fn read_header(input: &mut io::Take<impl BufRead>) -> Result<Option<usize>, FrameError> {
    let (mut length, mut has_begun) = (None, false);
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line)?;
        let field = line.trim_ascii();
        match (line.ends_with(b"\n"), field.is_empty()) {
            (false, _) if input.limit() == 0 => return Err(FrameError::BadHeader),
            (false, true) if !has_begun => return Ok(None),
            (false, _) => return Err(FrameError::Cut),
            (true, true) if has_begun => return length.map(Some).ok_or(FrameError::BadHeader),
            // Some clients end a body with a line break that they do not count.
            (true, true) => continue,
            (true, false) => has_begun = true,
        }
        let (name, value) =
            str::from_utf8(field).ok().and_then(|it| it.split_once(':')).ok_or(FrameError::BadHeader)?;
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(FrameError::BadHeader);
        }
        if name.eq_ignore_ascii_case("content-length") {
            let stated = value.trim().parse().map_err(|_| FrameError::BadHeader)?;
            if length.replace(stated).is_some_and(|earlier| earlier != stated) {
                return Err(FrameError::BadHeader);
            }
        }
    }
}

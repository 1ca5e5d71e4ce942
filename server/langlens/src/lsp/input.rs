//! Standard input, with nothing in it that the protocol's library cannot decode: that would end the session.
//!
//! Text that is not Unicode is mended, since to lose an edit would put the document out of step.
//! Any other bad message becomes a request with no id, which [`refuse`] answers with its error.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tower_lsp_server::jsonrpc::{Error, Request, Response};

pub const MALFORMED: &str = "langlens/malformed";

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 64 << 10;
const BUFFER_BYTES: usize = 64 << 10;

/// With a future that is ready once the input has ended. Must be called inside the runtime.
pub fn well_formed() -> (impl AsyncRead + Unpin, impl Future) {
    let (messages, mut sink) = tokio::io::duplex(BUFFER_BYTES);
    let reading = tokio::spawn(async move {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, tokio::io::stdin());
        while let Ok(message) = read(&mut input).await {
            let stand_in =
                |error| json!({ "jsonrpc": "2.0", "id": null, "method": MALFORMED, "params": error });
            let body = message.unwrap_or_else(stand_in).to_string();
            sink.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
        }
        io::Result::Ok(())
    });
    (messages, reading)
}

pub async fn refuse(_: &super::Backend, error: Error) -> Result<(), Error> {
    Err(error)
}

/// The next message. The outer error is the end of the input.
async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Result<Value, Error>> {
    let length = content_length(input).await?;
    let mut content = input.take(length);
    if length > MAX_MESSAGE_BYTES {
        tokio::io::copy(&mut content, &mut tokio::io::sink()).await?;
        let message = format!("a message may have at most {} MiB", MAX_MESSAGE_BYTES >> 20).into();
        return Ok(Err(Error { message, ..Error::invalid_request() }));
    }
    let mut body = Vec::new();
    content.read_to_end(&mut body).await?;
    Ok(decode(&String::from_utf8_lossy(&body)))
}

/// Reads to the end of the next header that has a length. Whatever comes before that is passed over.
async fn content_length(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, digits)), _) => length = digits.trim().parse().ok(),
            (None, Some(length)) if line.is_empty() => return Ok(length),
            (None, _) => {}
        }
    }
}

fn decode(body: &str) -> Result<Value, Error> {
    let parsed = serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body)));
    let message: Value = parsed.map_err(|_| Error::parse_error())?;
    let is_known = || Request::deserialize(&message).is_ok() || Response::deserialize(&message).is_ok();
    if message.is_object() && is_known() { Ok(message) } else { Err(Error::invalid_request()) }
}

/// An editor in JavaScript can hold half of a surrogate pair. U+FFFD takes as many columns.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(backslash) = rest.find('\\') {
        mended += &rest[..backslash];
        rest = &rest[backslash..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        mended += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

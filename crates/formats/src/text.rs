//! Bytes as text.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with one. Other bytes pass through
/// unchanged, so that they are refused rather than replaced.
fn decode(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// A small text file, with `\n` line ends however it was saved.
pub fn read_text(path: &Path) -> io::Result<String> {
    const MAX_BYTES: u64 = 16_000_000;
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    decode(file).take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over the limit of 16 MB"));
    }
    String::from_utf8(bytes).map(unix_line_ends).map_err(|_| io::Error::other(NOT_UTF8))
}

const NOT_UTF8: &str = "it is not UTF-8 text; save the file as UTF-8";

pub(crate) fn unix_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

//! The formats. Each is one module and one line of [`FORMATS`].

mod contentful;
mod csv;
mod feed;
mod json;
pub(super) mod json_lines;
mod markdown;
mod page;
mod rich_text;
mod wordpress;
pub(super) mod xlsx;
mod xml;

use katachi_api::{ImportFormat, Markup, message};

use super::input::Input;
use super::sink::{Sink, Stop};

/// The more particular before the more general.
static FORMATS: &[Format] = &[
    xlsx::FORMAT,
    contentful::FORMAT,
    json_lines::FORMAT,
    json::FORMAT,
    wordpress::FORMAT,
    feed::FORMAT,
    page::FORMAT,
    markdown::FORMAT,
    csv::FORMAT,
];

pub(super) struct Format {
    pub name: ImportFormat,
    /// The format is assumed for the first of them when no other recognises the file.
    extensions: &'static [&'static str],
    /// Given the extension and the start of the file.
    recognises: fn(&str, &str) -> bool,
    pub read: fn(Input, &mut Sink) -> Result<(), Stop>,
    /// Every value is the text of a cell.
    pub is_table: bool,
    pub bodies: Bodies,
}

/// What the bodies in a format's rows are written in.
#[derive(Clone, Copy)]
pub(super) enum Bodies {
    /// Markdown that the reader has made, whatever the options say.
    Converted,
    Usually(Markup),
    Unknown,
}

/// The extension narrows the formats down, and the content decides between the rest.
pub(super) fn choose(
    named: Option<ImportFormat>,
    extension: &str,
    sample: &str,
) -> Result<&'static Format, Stop> {
    let is_known = has_extension(None, extension);
    let candidates = || {
        FORMATS.iter().filter(|format| match named {
            Some(name) => format.name == name,
            None => !is_known || format.extensions.contains(&extension),
        })
    };
    candidates()
        .find(|format| named.is_some() || (format.recognises)(extension, sample))
        .or_else(|| candidates().find(|format| format.extensions[0] == extension))
        .or_else(|| candidates().next().filter(|_| is_known))
        .ok_or_else(|| {
            Stop::because(
                message!("its format is not known; use JSON, CSV, xlsx, Markdown, HTML, RSS, Atom, \
                 a WordPress or Contentful export, or a zip of those", "形式を判別できません。JSON、CSV、xlsx、Markdown、HTML、RSS、Atom、WordPress か Contentful のエクスポート、またはそれらの zip を使ってください")
            )
        })
}

/// Whether files of the named format, or of any, have this extension.
pub(super) fn has_extension(named: Option<ImportFormat>, extension: &str) -> bool {
    let mut formats = FORMATS.iter().filter(|format| named.is_none_or(|name| name == format.name));
    formats.any(|format| format.extensions.contains(&extension))
}

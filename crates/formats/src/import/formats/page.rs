//! HTML files: whole pages, or fragments with front matter.

use katachi_api::ImportFormat;

use super::{Bodies, Format, markdown};
use crate::html::Page;
use crate::import::Outcome;
use crate::import::dates::Dates;
use crate::import::input::{Input, read_document};
use crate::import::mapping::Columns;
use crate::import::sink::{Sink, Stop};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Html,
    extensions: &["html", "htm", "xhtml"],
    recognises: |_, sample| sample.starts_with('<'),
    read,
    is_table: false,
    bodies: Bodies::Converted,
};

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let path = input.stem().to_owned();
    let text = read_document(sink.decode(input)?)?;
    let dates = Dates::new(sink.options).map_err(Stop::because)?;
    let row = Outcome::from(markdown::split(&text)).and_then(|(mut fields, html)| {
        Outcome::from(Page::parse(html)).and_then(|page| {
            let keys: Vec<_> = fields.keys().cloned().collect();
            let columns = Columns::new(&keys);
            // A page was written for readers, so what looks like its date may be "yesterday".
            let date = page.date.filter(|date| dates.parse(date).is_ok());
            let found = [
                ("title", page.title),
                ("url", page.url),
                ("lang", page.lang),
                ("published_at", date),
            ];
            for (field, value) in found {
                if columns.of_field(field, sink.options) == Ok(None) {
                    fields.insert(field.into(), value.into());
                }
            }
            fields.entry("tags").or_insert(page.tags.into());
            markdown::document(&path, fields, &page.body, sink)
        })
    });
    sink.put(None, row)
}

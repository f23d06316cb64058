//! HTML files: whole pages, or fragments with front matter.

use katachi_api::ImportFormat;
use serde_json::Value;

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
            let tags = Some(page.tags).filter(|tags| !tags.is_empty());
            let found = [
                ("title", Value::from(page.title)),
                ("url", Value::from(page.url)),
                ("lang", Value::from(page.lang)),
                ("published_at", Value::from(date)),
                ("tags", Value::from(tags)),
            ];
            for (field, value) in found {
                if columns.of_field(field, sink.options) == Ok(None) {
                    fields.insert(field.into(), value);
                }
            }
            markdown::document(&path, fields, &page.body, sink)
        })
    });
    sink.put(None, row)
}

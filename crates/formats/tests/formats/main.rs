mod documents;
mod exports;
mod limits;
mod tables;

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use katachi_api::Article;
use katachi_formats::{Outcome, Source, read_articles};
use serde_json::{Value, json};

#[derive(Debug, Default)]
struct Imported {
    articles: Vec<Article>,
    /// Rejections, and last the reason why the file ended early.
    messages: Vec<String>,
    skipped: Vec<String>,
}

fn import_source(source: Source, options: Value) -> Imported {
    let mut imported = Imported::default();
    let ended = read_articles(source, &serde_json::from_value(options).unwrap(), |record| {
        match record.outcome {
            Outcome::Read(article) => imported.articles.push(article),
            Outcome::Rejected(why) => imported.messages.push(format!("{}: {why}", record.place)),
            Outcome::Skipped(kind) => imported.skipped.push(kind.to_string()),
        }
        ControlFlow::Continue(())
    });
    imported.messages.extend(ended.err().map(|error| error.to_string()));
    imported
}

fn import(name: &str, bytes: impl AsRef<[u8]>) -> Imported {
    import_source(Source::stream(name, bytes.as_ref()), json!({}))
}

#[track_caller]
fn only(imported: Imported) -> Article {
    assert!(imported.messages.is_empty() && imported.articles.len() == 1, "{imported:?}");
    imported.articles.into_iter().next().unwrap()
}

#[track_caller]
fn assert_refused(imported: Imported, cause: &str) {
    assert!(imported.messages.iter().any(|m| m.contains(cause)), "{:?}", imported.messages);
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

mod documents;
mod exports;
mod limits;
mod tables;

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use katachi_api::{Article, Rejection};
use katachi_formats::{Outcome, Source, read_articles};
use serde_json::{Value, json};

#[derive(Debug, Default)]
struct Imported {
    articles: Vec<Article>,
    /// Rejections, and last the reason why the file ended early.
    messages: Vec<String>,
    skipped: Vec<String>,
}

impl Imported {
    /// Whatever any test provokes must be worded in Japanese too.
    fn reject(&mut self, rejection: Rejection) {
        let is_ours = !rejection.reason_ja.starts_with("読み取れません");
        assert!(rejection.reason_ja.contains(|c| ('ぁ'..='ん').contains(&c)), "{rejection:?}");
        assert!(is_ours || !rejection.reason.contains("the limit of"), "{rejection:?}");
        self.messages.push(rejection.to_string());
    }
}

fn import_source(source: Source, options: Value) -> Imported {
    let mut imported = Imported::default();
    let ended = read_articles(source, &serde_json::from_value(options).unwrap(), |record| {
        match record.outcome {
            Outcome::Read(article) => imported.articles.push(article),
            Outcome::Rejected(why) => imported.reject(Rejection::new(record.place, why)),
            Outcome::Skipped(kind) => imported.skipped.push(kind.to_string()),
        }
        ControlFlow::Continue(())
    });
    ended.unwrap_or_else(|rejection| imported.reject(rejection));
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

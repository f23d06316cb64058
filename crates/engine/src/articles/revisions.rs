//! Reading stored revisions back as articles.

use std::collections::HashMap;

use katachi_api::{Article, Result, Timestamp};

use crate::store::{Db, Sql, sql};

pub(crate) struct Revision {
    pub(crate) article_key: i64,
    pub(crate) number: u32,
    pub(crate) imported_at: Timestamp,
    pub(crate) withdrawn: bool,
    pub(crate) article: Article,
}

/// Loads revisions by id. `ids` is a list or a subquery.
pub(crate) async fn load(db: &mut Db, ids: Sql) -> Result<HashMap<i64, Revision>> {
    let query = sql!(
        "SELECT r.id, r.article_key, r.number, r.imported_at, a.id AS article, r.title, r.url, r.lang,
                r.tags, r.published_at, t.fields, t.body, a.withdrawn
         FROM revisions r
         JOIN articles a ON a.key = r.article_key
         JOIN revision_texts t ON t.revision_id = r.id
         WHERE r.id IN :ids",
        ids
    );
    let revisions = db.all(query, |row| {
        let revision = Revision {
            article_key: row.get("article_key")?,
            number: row.get("number")?,
            imported_at: row.get("imported_at")?,
            withdrawn: row.get("withdrawn")?,
            article: Article {
                id: row.get("article")?,
                title: row.get("title")?,
                body: row.get("body")?,
                url: row.get("url")?,
                lang: row.get("lang")?,
                tags: row.json("tags")?,
                published_at: row.get("published_at")?,
                fields: row.json("fields")?,
            },
        };
        Ok((row.get("id")?, revision))
    });
    Ok(revisions.await?.into_iter().collect())
}

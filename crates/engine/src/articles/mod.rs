//! The archive: listing, reading and importing articles.

pub(crate) mod html;
mod import;
mod imported_outputs;
mod preview;
pub(crate) mod revisions;
mod search;
mod single;
mod upsert;
mod withdrawal;

use katachi_api::{
    Actor, ArticleFilter, ArticleRow, ArticleView, Error, Kind, Page, Paging, Permission, Result,
};
use unicode_normalization::UnicodeNormalization;

pub use self::import::Import;
pub(crate) use self::search::containing;
use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Row, Sql, list, sql};
use crate::{Engine, off_thread};

impl Engine {
    /// Newest first.
    pub async fn articles(
        &self,
        actor: &Actor,
        filter: &ArticleFilter,
        paging: &Paging,
    ) -> Result<Page<ArticleRow>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let found = given(&filter.q).map(|text| search::matching(&db, text)).transpose()?;
        let query = sql!(
            "SELECT a.key, a.dated, a.id, r.title, r.lang, r.tags, r.published_at, r.characters, r.number
             FROM articles a JOIN revisions r ON r.id = a.revision_id
             WHERE NOT a.withdrawn :after :in_language :tagged :found
             ORDER BY a.dated DESC, a.key DESC LIMIT :limit",
            after = cursor(paging)?
                .map(|[dated, key]| sql!("AND (a.dated, a.key) < (:dated, :key)", dated, key)),
            in_language =
                given(&filter.lang).map(|lang| sql!("AND a.lang = :lang", lang = lang.to_lowercase())),
            tagged = given(&filter.tag).map(tagged),
            found,
            limit = fetch_limit(paging),
        );
        let mut rows = db
            .all(query, |row| Ok(([row.get("dated")?, row.get("key")?], article_row(row)?)))
            .await?;

        let current = sql!(
            "SELECT DISTINCT o.article_key, t.name FROM current_outputs o JOIN tasks t ON t.id = o.task_id
             WHERE o.article_key IN :keys ORDER BY t.name",
            keys = list(rows.iter().map(|([_, key], _)| *key)),
        );
        db.each(current, &mut |row| {
            let owner: i64 = row.get("article_key")?;
            if let Some((_, article)) = rows.iter_mut().find(|([_, key], _)| *key == owner) {
                article.current_tasks.push(row.get("name")?);
            }
            Ok(())
        })
        .await?;
        Ok(page(rows, paging))
    }

    pub async fn article(&self, actor: &Actor, id: &str) -> Result<ArticleView> {
        actor.require(Permission::Read)?;
        let revision = self.latest_revision(id).await?;
        let outputs = self.outputs_of(revision.article_key).await?;
        off_thread(move || ArticleView {
            body_html: html::render(&revision.article.body),
            article: revision.article,
            revision: revision.number,
            imported_at: revision.imported_at,
            withdrawn: revision.withdrawn,
            outputs,
        })
        .await
    }

    pub(crate) async fn latest_revision(&self, id: &str) -> Result<revisions::Revision> {
        let latest = sql!("(SELECT revision_id FROM articles WHERE id = :id)", id);
        let found = revisions::load(&mut self.store.read(), latest).await?;
        found.into_values().next().ok_or_else(|| Error::not_found(Kind::Article, id))
    }
}

fn article_row(row: &Row) -> Result<ArticleRow> {
    Ok(ArticleRow {
        id: row.get("id")?,
        title: row.get("title")?,
        lang: row.get("lang")?,
        tags: row.json("tags")?,
        published_at: row.get("published_at")?,
        characters: row.get("characters")?,
        revision: row.get("number")?,
        current_tasks: Vec::new(),
    })
}

/// A blank filter, as an empty form field sends, is no filter.
pub(crate) fn given(filter: &Option<String>) -> Option<&str> {
    filter.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// A condition on the article `a`.
pub(crate) fn tagged(tag: &str) -> Sql {
    sql!(
        "AND EXISTS (SELECT 1 FROM article_tags WHERE article_key = a.key AND tag = :tag)",
        tag = fold(tag)
    )
}

/// Makes spellings equal that differ only in case or width.
pub(crate) fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

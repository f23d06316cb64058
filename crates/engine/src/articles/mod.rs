//! The archive: listing, reading and importing articles.

pub(crate) mod html;
mod import;
mod imported_outputs;
mod list;
mod preview;
pub(crate) mod revisions;
mod single;
mod upsert;
mod withdrawal;

use katachi_api::{Actor, ArticleView, Error, Kind, Permission, Result};
use unicode_normalization::UnicodeNormalization;

pub use self::import::Import;
pub(crate) use self::import::is_importing;
use crate::store::{Sql, sql};
use crate::{Engine, off_thread};

impl Engine {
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

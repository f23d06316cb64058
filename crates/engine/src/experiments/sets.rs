//! Saved article sets, so that one experiment after another can use the same articles.

use katachi_api::{Actor, ArticleSet, Error, Kind, Permission, Result, message};

use crate::Engine;
use crate::store::{Db, Row, Tx, row, sql};

const LONGEST_NAME: usize = 100;

impl Engine {
    pub async fn article_sets(&self, actor: &Actor) -> Result<Vec<ArticleSet>> {
        actor.require(Permission::Read)?;
        let query =
            sql!("SELECT name, COUNT(*) AS articles FROM article_sets GROUP BY name ORDER BY name");
        let read =
            |row: &Row| Ok(ArticleSet { name: row.get("name")?, articles: row.get("articles")? });
        self.store.read().all(query, read).await
    }
}

pub(super) async fn members(db: &mut Db, name: &str) -> Result<Vec<i64>> {
    let keys = db
        .all(sql!("SELECT article_key FROM article_sets WHERE name = :name", name), Row::first)
        .await?;
    if keys.is_empty() { Err(Error::not_found(Kind::ArticleSet, name)) } else { Ok(keys) }
}

/// A set never changes, or experiments on it could not be set beside each other.
pub(super) async fn save(tx: &mut Tx, name: &str, keys: &[i64]) -> Result<()> {
    if name.trim().is_empty() || name.chars().count() > LONGEST_NAME {
        return Err(Error::mistaken(
            "save_set",
            message!(
                "a name has 1 to {LONGEST_NAME} characters",
                "記事セットの名前は1〜{LONGEST_NAME}文字にしてください。"
            ),
        ));
    }
    if tx.value(sql!("SELECT EXISTS (SELECT 1 FROM article_sets WHERE name = :name)", name)).await?
    {
        return Err(Error::NameTaken);
    }
    let rows = keys.iter().map(|key| row![name, key]).collect();
    tx.execute_rows("INSERT INTO article_sets (name, article_key) VALUES :rows", rows).await
}

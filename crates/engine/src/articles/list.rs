//! The list of articles, with its filters and its search.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use katachi_api::{Actor, ArticleFilter, ArticleRow, Page, Paging, Permission, Result};
use tokio::sync::Semaphore;

use super::{fold, given};
use crate::Engine;
use crate::paging::{cursor, fetch_limit, page};
use crate::search::Search;
use crate::store::{Db, Row, Sql, internal, list, long_list, sql};

/// Up to this many candidates are sorted. Where there are more, the list soon comes to enough.
const MOST_SORTED: usize = 4000;

/// Where the index trails, a search has much to read. Searches take turns on half the cores, a few
/// articles at a time, so that they hold up neither each other nor anything else.
static READING: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(available_parallelism().map_or(1, |cores| cores.get() / 2).clamp(1, 4))
});

/// An article's date and key, which are its place in the list.
type Position = [i64; 2];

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
        let mut listing = Listing { filter, after: cursor(paging)?, among: None };
        let mut rows = match given(&filter.q) {
            Some(query) => {
                self.search(listing, &Search::parse(query)?, fetch_limit(paging)).await?
            }
            None => {
                let keys = listing.next(&mut db, fetch_limit(paging)).await?;
                article_rows(&mut db, &keys, &Sql::default()).await?
            }
        };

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

    /// Reads candidates in the list's order, until `wanted` of them have matched.
    async fn search(
        &self,
        mut listing: Listing<'_>,
        search: &Search,
        wanted: usize,
    ) -> Result<Vec<(Position, ArticleRow)>> {
        let candidates = search.candidates(&self.store).await?;
        let mut stride = wanted;
        if candidates.count_ones(..) <= MOST_SORTED {
            let keys: Vec<_> = candidates.ones().map(|key| key as i64).collect();
            (listing.among, stride) = (Some(long_list(&keys)), MOST_SORTED);
        }
        let mut db = self.store.read();
        let (conditions, mut found) = (search.conditions(&db), Vec::new());
        loop {
            let mut keys = listing.next(&mut db, stride).await?;
            let is_last = keys.len() < stride;
            keys.retain(|&key| candidates.contains(key as usize));
            for keys in keys.chunks(wanted.max(32)) {
                let _turn = READING.acquire().await.map_err(internal)?;
                found.extend(article_rows(&mut db, keys, &conditions).await?);
                if found.len() >= wanted {
                    return Ok(found);
                }
            }
            if is_last {
                return Ok(found);
            }
            stride = MOST_SORTED.min(stride * 2);
        }
    }
}

/// A walk down the list, through an index that is in its order.
struct Listing<'a> {
    filter: &'a ArticleFilter,
    after: Option<Position>,
    /// The only keys to look at.
    among: Option<Sql>,
}

impl Listing<'_> {
    /// The keys of the next `count` articles.
    async fn next(&mut self, db: &mut Db, count: usize) -> Result<Vec<i64>> {
        let (rows, dated, key) = match given(&self.filter.tag) {
            Some(tag) => (
                sql!(
                    "article_tags t CROSS JOIN articles a WHERE a.key = t.article_key AND t.tag = :tag AND",
                    tag = fold(tag)
                ),
                sql!("t.dated"),
                sql!("t.article_key"),
            ),
            None => (sql!("articles a WHERE"), sql!("a.dated"), sql!("a.key")),
        };
        // Given both in one comparison, SQLite would walk through every article of the same date.
        let stretches = match self.after {
            None => vec![Sql::default()],
            Some([last_dated, last_key]) => vec![
                sql!(
                    "AND :dated = :last_dated AND :key < :last_key",
                    dated,
                    key,
                    last_dated,
                    last_key
                ),
                sql!("AND :dated < :last_dated", dated, last_dated),
            ],
        };
        let mut positions = Vec::new();
        for stretch in stretches {
            let query = sql!(
                "SELECT a.dated, a.key FROM :rows NOT a.withdrawn :stretch :in_language :among
                 ORDER BY :dated DESC, :key DESC LIMIT :left",
                in_language = given(&self.filter.lang)
                    .map(|lang| sql!("AND a.lang = :lang", lang = lang.to_lowercase())),
                among = self.among.clone().map(|keys| sql!("AND :key IN :keys", key, keys)),
                left = count - positions.len(),
                rows,
                stretch,
                dated,
                key,
            );
            positions.extend(db.all(query, position).await?);
            if positions.len() == count {
                break;
            }
        }
        self.after = positions.last().copied().or(self.after);
        Ok(positions.into_iter().map(|[_, key]| key).collect())
    }
}

/// Those of these articles `a`, with their revisions `r`, that meet `conditions`.
async fn article_rows(
    db: &mut Db,
    keys: &[i64],
    conditions: &Sql,
) -> Result<Vec<(Position, ArticleRow)>> {
    // The limit keeps PostgreSQL from trying the conditions on any other article.
    let query = sql!(
        "SELECT a.key, a.dated, a.id, r.title, r.lang, r.tags, r.published_at, r.characters, r.number
         FROM (SELECT * FROM articles WHERE key IN :keys LIMIT :count) a CROSS JOIN revisions r
         WHERE r.id = a.revision_id :conditions ORDER BY a.dated DESC, a.key DESC",
        keys = list(keys),
        count = keys.len(),
        conditions = *conditions,
    );
    db.all(query, |row| {
        let article = ArticleRow {
            id: row.get("id")?,
            title: row.get("title")?,
            lang: row.get("lang")?,
            tags: row.json("tags")?,
            published_at: row.get("published_at")?,
            characters: row.get("characters")?,
            revision: row.get("number")?,
            current_tasks: Vec::new(),
        };
        Ok((position(row)?, article))
    })
    .await
}

fn position(row: &Row) -> Result<Position> {
    Ok([row.get("dated")?, row.get("key")?])
}

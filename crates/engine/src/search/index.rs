//! The index in the database. Revisions and outputs never change, and are numbered in the order of
//! their commits, so it only ever grows at the end.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use katachi_api::{Actor, Permission, Result};
use serde_json::Value;

use super::grams::telling_grams;
use super::segment::{MOST_TEXTS, SHARDS, Segment, SegmentBuilder, shard_of, texts_with, unpack};
use crate::store::{Db, Row, Sql, Store, long_list, row, rows, sql};
use crate::{Engine, off_thread};

/// Fewer new texts than this are quicker to read in each search than to index.
pub(crate) const WORTH_INDEXING: i64 = 128;
/// How much text is loaded at once.
const PAGE_CHARACTERS: u64 = 1_000_000;

/// One moment of the index.
pub(super) struct Index {
    db: Db,
    last_key: usize,
}

impl Index {
    pub(super) async fn open(store: &Store) -> Result<Self> {
        let mut db = store.snapshot().await?;
        let last_key = db.value(sql!("SELECT COALESCE(MAX(key), 0) FROM articles")).await?;
        Ok(Self { db, last_key })
    }

    pub(super) fn every_article(&self) -> FixedBitSet {
        let mut articles = self.no_article();
        articles.insert_range(..);
        articles
    }

    fn no_article(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.last_key + 1)
    }

    /// Every article with an indexed text that holds `term`, and some others.
    pub(super) async fn articles_with(&mut self, term: &str) -> Result<FixedBitSet> {
        let grams = telling_grams(term);
        if grams.is_empty() {
            return Ok(self.every_article());
        }
        // Each gram is looked up only in the segments that the ones before it have left.
        let mut texts = HashMap::<i64, FixedBitSet>::new();
        let mut segments = sql!("(SELECT id FROM search_segments)");
        for gram in grams {
            let query = sql!(
                "SELECT s.id, (SELECT postings FROM search_shards WHERE id = s.id * :shards + :shard) AS postings
                 FROM search_segments s WHERE s.id IN :segments",
                shards = SHARDS,
                shard = shard_of(gram),
                segments,
            );
            let mut narrow = |row: &Row| {
                let found = texts_with(gram, &row.get::<Vec<u8>>("postings")?);
                texts.entry(row.get("id")?).and_modify(|left| *left &= &found).or_insert(found);
                Ok(())
            };
            self.db.each(query, &mut narrow).await?;
            texts.retain(|_, left| !left.is_clear());
            segments = long_list(&texts.keys().copied().collect::<Vec<_>>());
        }

        let mut articles = self.no_article();
        let query =
            sql!("SELECT id, article_keys FROM search_segments WHERE id IN :segments", segments);
        let mut collect = |row: &Row| {
            let (found, keys) = (&texts[&row.get("id")?], row.get::<Vec<u8>>("article_keys")?);
            let keys = unpack(&keys).enumerate().filter(|&(text, _)| found.contains(text));
            articles.extend(keys.map(|(_, key)| key));
            Ok(())
        };
        self.db.each(query, &mut collect).await?;
        Ok(articles)
    }

    pub(super) async fn articles_not_reached(&mut self) -> Result<FixedBitSet> {
        let mut articles = self.no_article();
        for source in Source::ALL {
            let query = sql!(
                "SELECT article_key FROM :table WHERE id > (:reached) AND id <= (:last)",
                table = source.table(),
                reached = source.reached(),
                last = source.last(),
            );
            self.db.each(query, &mut |row| row.first().map(|key| articles.insert(key))).await?;
        }
        Ok(articles)
    }
}

impl Engine {
    /// How many revisions and outputs a search still has to read for itself.
    pub async fn search_backlog(&self, actor: &Actor) -> Result<u64> {
        actor.require(Permission::Read)?;
        let [revisions, outputs] = Source::ALL.map(Source::backlog);
        self.store.read().value(sql!("SELECT :revisions + :outputs", revisions, outputs)).await
    }

    /// Builds one segment if `least` texts wait, and says whether they did.
    pub(crate) async fn extend_index(&self, least: i64) -> Result<bool> {
        let mut db = self.store.read();
        for source in Source::ALL {
            let is_due = sql!("SELECT :backlog >= :least", backlog = source.backlog(), least);
            if db.value(is_due).await? {
                let built = source.build(&mut db).await?;
                return self.store_segment(source, built).await.map(|()| true);
            }
        }
        Ok(false)
    }

    async fn store_segment(&self, source: Source, built: Built) -> Result<()> {
        let Built { after, last, is_full, segment: Segment { shards, article_keys } } = built;
        let mut tx = self.store.write_bulk().await?;
        tx.lock("search").await?;
        let is_news = sql!(
            "SELECT (:filled) = :after AND (:reached) < :last",
            filled = source.filled(),
            reached = source.reached(),
            after,
            last,
        );
        // Another replica may have got there first.
        if !tx.value::<bool>(is_news).await? {
            return Ok(());
        }
        let unfilled = sql!(
            "DELETE FROM search_segments WHERE source = :source AND NOT is_full RETURNING id",
            source = source.name()
        );
        let width = SHARDS as i64;
        if let Some(id) = tx.optional(unfilled, Row::first::<i64>).await? {
            let (first, end) = (id * width, (id + 1) * width);
            tx.execute(sql!(
                "DELETE FROM search_shards WHERE id >= :first AND id < :end",
                first,
                end
            ))
            .await?;
        }
        let insert = sql!(
            "INSERT INTO search_segments (source, after_id, last_id, is_full, article_keys)
             VALUES :values RETURNING id",
            values = rows([row![source.name(), after, last, is_full, article_keys]]),
        );
        let id: i64 = tx.value(insert).await?;
        let shards = (id * width..).zip(shards).map(|(id, postings)| row![id, postings]).collect();
        tx.execute_rows("INSERT INTO search_shards (id, postings) VALUES :rows", shards).await?;
        tx.commit().await
    }
}

/// A table whose rows are indexed.
#[derive(Clone, Copy)]
enum Source {
    Revisions,
    Outputs,
}

struct Built {
    after: i64,
    last: i64,
    is_full: bool,
    segment: Segment,
}

impl Source {
    const ALL: [Self; 2] = [Self::Revisions, Self::Outputs];

    /// The segment that follows the last full one.
    async fn build(self, db: &mut Db) -> Result<Built> {
        let after = db.value(self.filled()).await?;
        let sizes = db.all(self.sizes(after), |row| Ok((row.get("id")?, row.get("size")?))).await?;
        let (mut builder, mut last) = (SegmentBuilder::new(), after);
        for end in page_ends(&sizes) {
            let read = |row: &Row| Ok((row.get("id")?, row.get("article_key")?, row.get("text")?));
            let texts: Vec<(i64, u64, String)> = db.all(self.texts(last, end), read).await?;
            (builder, last) = off_thread(move || {
                for (id, article_key, text) in texts {
                    builder.add(article_key, &self.searched(text));
                    if builder.is_full() {
                        return (builder, id);
                    }
                }
                (builder, end)
            })
            .await?;
            if builder.is_full() {
                break;
            }
        }
        let is_full = builder.is_full();
        Ok(Built { after, last, is_full, segment: off_thread(|| builder.finish()).await? })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Revisions => "revisions",
            Self::Outputs => "outputs",
        }
    }

    fn table(self) -> Sql {
        Sql::fill(self.name(), &[])
    }

    /// A query for the highest id there is.
    fn last(self) -> Sql {
        sql!("SELECT COALESCE(MAX(id), 0) FROM :table", table = self.table())
    }

    /// A query for the highest id in any segment.
    fn reached(self) -> Sql {
        sql!(
            "SELECT COALESCE(MAX(last_id), 0) FROM search_segments WHERE source = :name",
            name = self.name()
        )
    }

    /// A query for the highest id in a full segment.
    fn filled(self) -> Sql {
        sql!(":reached AND is_full", reached = self.reached())
    }

    fn backlog(self) -> Sql {
        sql!("((:last) - (:reached))", last = self.last(), reached = self.reached())
    }

    /// A query for the `id` and `size` of as many rows as a segment can hold.
    fn sizes(self, after: i64) -> Sql {
        let all = match self {
            Self::Revisions => sql!("SELECT id, characters AS size FROM revisions"),
            Self::Outputs => sql!(
                "SELECT output_id AS id, CAST(OCTET_LENGTH(value) AS BIGINT) AS size FROM output_values"
            ),
        };
        sql!(
            "SELECT * FROM (:all) t WHERE id > :after ORDER BY id LIMIT :most",
            all,
            after,
            most = MOST_TEXTS
        )
    }

    /// A query for the `id`, `article_key` and `text` of a range of rows.
    fn texts(self, after: i64, last: i64) -> Sql {
        let all = match self {
            Self::Revisions => sql!(
                "SELECT r.id, r.article_key, (SELECT id FROM articles WHERE key = r.article_key) || ' ' || r.title
                    || ' ' || (SELECT body FROM revision_texts WHERE revision_id = r.id) AS text FROM revisions r"
            ),
            Self::Outputs => sql!(
                "SELECT o.id, o.article_key, (SELECT value FROM output_values WHERE output_id = o.id) AS text
                 FROM outputs o"
            ),
        };
        sql!(
            "SELECT * FROM (:all) t WHERE id > :after AND id <= :last ORDER BY id",
            all,
            after,
            last
        )
    }

    /// Of an output, only the strings are searched.
    fn searched(self, text: String) -> String {
        fn append(value: &Value, all: &mut String) {
            match value {
                Value::String(text) => all.extend([text, " "]),
                Value::Array(items) => items.iter().for_each(|item| append(item, all)),
                Value::Object(fields) => fields.values().for_each(|field| append(field, all)),
                _ => {}
            }
        }
        match self {
            Self::Revisions => text,
            Self::Outputs => {
                let mut strings = String::new();
                append(&serde_json::from_str(&text).unwrap_or_default(), &mut strings);
                strings
            }
        }
    }
}

/// The last id of each page of these rows.
fn page_ends(sizes: &[(i64, u64)]) -> Vec<i64> {
    let (mut ends, mut filled) = (Vec::new(), PAGE_CHARACTERS);
    for &(id, size) in sizes {
        if filled < PAGE_CHARACTERS {
            ends.pop();
        } else {
            filled = 0;
        }
        filled += size;
        ends.push(id);
    }
    ends
}

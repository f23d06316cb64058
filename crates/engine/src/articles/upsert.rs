//! Writing articles: a new id adds one, a changed or withdrawn one gains a revision.

use std::collections::{BTreeSet, HashMap, HashSet};

use katachi_api::{Article, Message, Result, Timestamp, Upsert, repeated_id};
use katachi_task::estimate_tokens;
use serde_json::{Value, json};

use super::withdrawal::republish_everywhere;
use super::{fold, revisions};
use crate::review::queue;
use crate::store::{Json, Param, Row, ToParam, Tx, list, row, sql};

/// An article with all that is worth computing before the write lock is taken.
pub(super) struct Incoming {
    /// Its body has moved to `body`.
    article: Article,
    body: Param,
    body_hash: blake3::Hash,
    hash: blake3::Hash,
    bytes: usize,
    characters: usize,
    tokens: u64,
}

impl Incoming {
    pub(super) fn new(mut article: Article) -> Self {
        let body = std::mem::take(&mut article.body);
        let body_hash = blake3::hash(body.as_bytes());
        // The order of the keys is no change.
        let mut rest = json!(article);
        rest.sort_all_objects();
        let rest = rest.to_string();
        Self {
            hash: blake3::keyed_hash(body_hash.as_bytes(), rest.as_bytes()),
            body_hash,
            bytes: body.len() + rest.len(),
            characters: body.chars().count(),
            tokens: if body.trim().is_empty() { 0 } else { estimate_tokens(&body).max(1) },
            body: body.to_param(),
            article,
        }
    }

    pub(super) fn id(&self) -> &str {
        &self.article.id
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    fn dated(&self) -> i64 {
        self.article.published_at.map_or(0, Timestamp::millis)
    }

    fn fields_changed_since(&self, mut before: Article) -> BTreeSet<String> {
        let body_changed =
            blake3::hash(std::mem::take(&mut before.body).as_bytes()) != self.body_hash;
        let (before, after) = (json!(before), json!(self.article));
        let names =
            [&before, &after].into_iter().filter_map(Value::as_object).flat_map(|o| o.keys());
        names
            .filter(|name| before[name] != after[name] || (body_changed && *name == "body"))
            .cloned()
            .collect()
    }
}

/// What became of one record of an import, or why it was rejected.
pub(super) type Stored = Result<Upsert, Message>;

/// An article as the database has it.
struct Known {
    key: i64,
    revision_id: i64,
    number: u32,
    hash: blake3::Hash,
    seen_in: i64,
    withdrawn: bool,
}

/// A revision that is about to be written.
struct Change<'a> {
    incoming: &'a Incoming,
    key: i64,
    revision_id: i64,
    replaces: Option<&'a Known>,
}

/// Returns one outcome for each article, in order. `import` is the token of the whole import.
pub(super) async fn upsert(
    tx: &mut Tx,
    articles: &[&Incoming],
    import: i64,
    now: Timestamp,
) -> Result<Vec<Stored>> {
    // Under this lock we can number the rows ourselves, and so write each table in one statement.
    tx.lock("articles").await?;
    let mut last_key: i64 = tx.value(sql!("SELECT COALESCE(MAX(key), 0) FROM articles")).await?;
    let mut last_revision: i64 =
        tx.value(sql!("SELECT COALESCE(MAX(id), 0) FROM revisions")).await?;
    let query = sql!(
        "SELECT a.id, a.key, a.revision_id, a.seen_in, a.withdrawn, r.number, r.hash
         FROM articles a JOIN revisions r ON r.id = a.revision_id WHERE a.id IN :ids",
        ids = list(articles.iter().map(|incoming| incoming.id())),
    );
    let known: HashMap<String, Known> = tx.all(query, known_article).await?.into_iter().collect();

    let (mut outcomes, mut changes, mut unchanged) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for &incoming in articles {
        let replaces = known.get(incoming.id());
        let repeated = !seen.insert(incoming.id()) || replaces.is_some_and(|k| k.seen_in == import);
        outcomes.push(match replaces {
            _ if repeated => Err(repeated_id(incoming.id())),
            Some(known) if known.hash == incoming.hash && !known.withdrawn => {
                unchanged.push(known.key);
                Ok(Upsert::Unchanged)
            }
            _ => {
                last_key += i64::from(replaces.is_none());
                last_revision += 1;
                let key = replaces.map_or(last_key, |known| known.key);
                changes.push(Change { incoming, key, revision_id: last_revision, replaces });
                Ok(if replaces.is_some() { Upsert::Updated } else { Upsert::Added })
            }
        });
    }

    let keys = list(unchanged);
    tx.execute(sql!("UPDATE articles SET seen_in = :import WHERE key IN :keys", import, keys))
        .await?;
    write_revisions(tx, &changes, import, now).await?;
    write_tags(tx, &changes).await?;
    write_field_changes(tx, &changes).await?;
    let updated = changes.iter().filter_map(|change| change.replaces).map(|known| known.key);
    queue::follow_changed_articles(tx, updated.collect()).await?;
    let replaced = changes.iter().filter_map(|change| change.replaces);
    let back: Vec<_> = replaced.filter(|known| known.withdrawn).map(|known| known.key).collect();
    republish_everywhere(tx, &back, now).await?;
    Ok(outcomes)
}

fn known_article(row: &Row) -> Result<(String, Known)> {
    let known = Known {
        key: row.get("key")?,
        revision_id: row.get("revision_id")?,
        number: row.get("number")?,
        hash: row.get("hash")?,
        seen_in: row.get("seen_in")?,
        withdrawn: row.get("withdrawn")?,
    };
    Ok((row.get("id")?, known))
}

async fn write_revisions(
    tx: &mut Tx,
    changes: &[Change<'_>],
    import: i64,
    now: Timestamp,
) -> Result<()> {
    let (mut articles, mut revisions, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for &Change { incoming, key, revision_id, replaces } in changes {
        let Article { id, title, url, lang, tags, published_at, fields, .. } = &incoming.article;
        let Incoming { hash, characters, tokens, body, .. } = incoming;
        let dated = incoming.dated();
        let number = replaces.map_or(1, |known| known.number + 1);
        articles.push(row![key, id, revision_id, tokens, lang, dated, import]);
        revisions.push(row![
            revision_id,
            key,
            number,
            now,
            hash,
            title,
            url,
            lang,
            Json(tags),
            published_at,
            characters
        ]);
        texts.push(vec![revision_id.to_param(), Json(fields).to_param(), body.clone()]);
    }
    tx.execute_rows(
        "INSERT INTO articles (key, id, revision_id, tokens, lang, dated, seen_in) VALUES :rows
         ON CONFLICT (key) DO UPDATE SET revision_id = excluded.revision_id, tokens = excluded.tokens,
            lang = excluded.lang, dated = excluded.dated, seen_in = excluded.seen_in, withdrawn = FALSE",
        articles,
    )
    .await?;
    tx.execute_rows(
        "INSERT INTO revisions (id, article_key, number, imported_at, hash, title, url, lang, tags,
            published_at, characters) VALUES :rows",
        revisions,
    )
    .await?;
    tx.execute_rows("INSERT INTO revision_texts (revision_id, fields, body) VALUES :rows", texts)
        .await
}

async fn write_tags(tx: &mut Tx, changes: &[Change<'_>]) -> Result<()> {
    let updated = list(changes.iter().filter_map(|change| change.replaces).map(|known| known.key));
    tx.execute(sql!("DELETE FROM article_tags WHERE article_key IN :updated", updated)).await?;
    let mut tags = Vec::new();
    for change in changes {
        let (key, incoming) = (change.key, change.incoming);
        tags.extend(incoming.article.tags.iter().map(|tag| row![key, fold(tag), incoming.dated()]));
    }
    tx.execute_rows(
        "INSERT INTO article_tags (article_key, tag, dated) VALUES :rows ON CONFLICT DO NOTHING",
        tags,
    )
    .await
}

/// Records what changed, since only a field that a task reads makes its output stale.
async fn write_field_changes(tx: &mut Tx, changes: &[Change<'_>]) -> Result<()> {
    let replaced =
        changes.iter().filter_map(|change| change.replaces).map(|known| known.revision_id);
    let replaced = list(replaced);
    let mut before = revisions::load(tx, replaced).await?;
    let mut rows = Vec::new();
    for change in changes {
        if let Some(before) = change.replaces.and_then(|known| before.remove(&known.revision_id)) {
            let fields = change.incoming.fields_changed_since(before.article);
            rows.extend(fields.iter().map(|field| row![change.key, change.revision_id, field]));
        }
    }
    tx.execute_rows(
        "INSERT INTO field_changes (article_key, revision_id, field) VALUES :rows",
        rows,
    )
    .await
}

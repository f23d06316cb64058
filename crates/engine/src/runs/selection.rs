//! Which articles a selection means.

use std::collections::HashMap;

use katachi_api::{Error, Kind, Result, Selection};

use crate::articles::{given, tagged};
use crate::store::{Db, Sql, list, long_list, sql};
use crate::tasks::Version;

/// A query for the `key`, `revision_id` and `tokens` of each selected article.
///
/// An article that another run is working on is never selected, even by `all`.
pub(super) async fn select(db: &mut Db, version: &Version, selection: &Selection) -> Result<Sql> {
    let task = version.task_id;
    let free = sql!(
        "AND NOT EXISTS (
            SELECT 1 FROM items i
            WHERE i.task_id = :task AND i.article_key = a.key AND i.state IN ('pending', 'sent')
         ) :due",
        task,
        due = (!selection.all).then(|| sql!(
            "AND NOT EXISTS (SELECT 1 FROM standing_outputs o WHERE o.article_key = a.key AND o.task_id = :task)",
            task
        )),
    );
    narrow(db, selection, version.id, free).await
}

/// The same query with only the selection's filters, among the articles `a` that meet `conditions`.
pub(crate) async fn narrow(
    db: &mut Db,
    selection: &Selection,
    seed: i64,
    conditions: Sql,
) -> Result<Sql> {
    let only_some = match (selection.newest, selection.sample) {
        (Some(_), Some(_)) => {
            return Err(Error::invalid("selection", "give newest or sample, not both"));
        }
        (Some(count), None) => Some(sql!("ORDER BY a.dated DESC, a.key DESC LIMIT :count", count)),
        (None, Some(count)) => {
            // A hash rather than RANDOM(), so that the launch takes the articles that were planned.
            let mixed = sql!("((a.key * 2654435761 + :seed * 40503) % 2147483647)", seed);
            Some(sql!("ORDER BY (:mixed * :mixed) % 2147483647, a.key LIMIT :count", mixed, count))
        }
        (None, None) => None,
    };
    let named = match &selection.ids {
        Some(ids) => Some(sql!("AND a.key IN :keys", keys = long_list(&keys_of(db, ids).await?))),
        None => None,
    };
    Ok(sql!(
        "SELECT a.key, a.revision_id, a.tokens FROM articles a
         WHERE NOT a.withdrawn :conditions :named :since :tagged :only_some",
        conditions,
        named,
        since = selection.since.map(|since| sql!("AND a.dated >= :since", since)),
        tagged = given(&selection.tag).map(tagged),
        only_some,
    ))
}

/// An unknown id is an error: it is more likely a mistake than a wish for a smaller run.
pub(crate) async fn keys_of(db: &mut Db, ids: &[String]) -> Result<Vec<i64>> {
    let mut keys = Vec::with_capacity(ids.len());
    for ids in ids.chunks(1000) {
        let query = sql!("SELECT id, key FROM articles WHERE id IN :ids", ids = list(ids));
        let found = db.all(query, |row| Ok((row.get("id")?, row.get("key")?))).await?;
        let found: HashMap<String, i64> = found.into_iter().collect();
        for id in ids {
            keys.push(*found.get(id).ok_or_else(|| Error::not_found(Kind::Article, id))?);
        }
    }
    Ok(keys)
}

//! The tokens that a selection needs, from rendering only a few of its articles.
//!
//! Articles are grouped by size, and one of each group stands for the rest. That holds for any
//! template, including one that reads only an excerpt.

use std::collections::BTreeMap;
use std::sync::Arc;

use katachi_api::{Error, LeftOut, Result, TaskProblem, TokenEstimate, Unsendable, Usage};
use katachi_task::{PricedModel, Task};

use super::Tally;
use crate::articles::revisions;
use crate::off_thread;
use crate::outputs::published_inputs;
use crate::store::{Db, Row, Sql, list, long_list, sql};
use crate::tasks::Version;

/// Groups per doubling of size, which keeps a group's members within 9% of each other.
const GROUPS_PER_DOUBLING: f64 = 8.0;
const LEFT_OUT_NAMED: u32 = 100;

pub(super) struct Estimate {
    /// The selection, less what is left out.
    pub(super) sendable: Sql,
    pub(super) items: u64,
    pub(super) tokens: TokenEstimate,
    pub(super) left_out: u64,
    pub(super) left_out_articles: Vec<LeftOut>,
}

/// Articles of about the same size.
struct Group {
    articles: u64,
    body_tokens: u64,
    example_revision: i64,
    example_tokens: u64,
}

/// The tokens of one rendered prompt.
#[derive(Clone, Copy)]
struct Measured {
    prefix: u64,
    variable: u64,
}

pub(super) async fn estimate(
    db: &mut Db,
    selected: Sql,
    version: &Version,
    task: &Arc<Task>,
    model: &PricedModel,
) -> Result<Estimate> {
    let room = u64::from(model.model.context_tokens.saturating_sub(task.max_tokens()));
    let (groups, empty) = group_by_size(db, selected.clone()).await?;
    let examples: Vec<_> = groups.values().map(|group| group.example_revision).collect();
    let measured = measure(db, task, &examples).await?;
    if let Some(Err(problem)) = measured.first().filter(|_| measured.iter().all(Result::is_err)) {
        return Err(Error::InvalidTask { problems: vec![problem.clone()] });
    }

    let (mut prefix, mut variable, mut items, mut too_long) = (0, 0, 0, Vec::new());
    for ((&size, group), example) in groups.iter().zip(measured) {
        let example = example.unwrap_or(Measured { prefix, variable: group.example_tokens });
        prefix = example.prefix;
        // Near the limit, one example cannot speak for the others.
        if (prefix + example.variable) * 5 / 4 > room {
            for (revision, prompt) in measure_group(db, task, selected.clone(), size).await? {
                if prompt.prefix + prompt.variable > room {
                    too_long.push(revision);
                } else {
                    (items, variable) = (items + 1, variable + prompt.variable);
                }
            }
        } else {
            items += group.articles;
            variable += example.variable * group.body_tokens / group.example_tokens;
        }
    }

    let first_guess = TokenEstimate {
        prefix,
        variable: variable.div_ceil(items.max(1)),
        output: task.expected_output_tokens(),
        measured_from: 0,
    };
    let unsendable =
        sql!("(s.tokens = 0 OR s.revision_id IN :too_long)", too_long = long_list(&too_long));
    let left_out = empty + too_long.len() as u64;
    Ok(Estimate {
        items,
        tokens: corrected(db, version, first_guess).await?,
        left_out,
        left_out_articles: match left_out {
            0 => Vec::new(),
            _ => name_left_out(db, selected.clone(), unsendable.clone()).await?,
        },
        sendable: sql!("SELECT * FROM (:selected) s WHERE NOT :unsendable", selected, unsendable),
    })
}

fn size_class(tokens: u64) -> u32 {
    ((tokens as f64).log2() * GROUPS_PER_DOUBLING) as u32
}

/// The groups by size class, and the number of empty articles.
async fn group_by_size(db: &mut Db, selected: Sql) -> Result<(BTreeMap<u32, Group>, u64)> {
    let by_tokens = sql!(
        "SELECT tokens, COUNT(*) AS articles, MIN(revision_id) AS example FROM (:selected) s GROUP BY tokens",
        selected
    );
    let (mut groups, mut empty) = (BTreeMap::new(), 0);
    db.each(by_tokens, &mut |row| {
        let (tokens, articles): (u64, u64) = (row.get("tokens")?, row.get("articles")?);
        if tokens == 0 {
            empty = articles;
            return Ok(());
        }
        let example = row.get("example")?;
        let new = Group {
            articles: 0,
            body_tokens: 0,
            example_revision: example,
            example_tokens: tokens,
        };
        let group = groups.entry(size_class(tokens)).or_insert(new);
        group.articles += articles;
        group.body_tokens += articles * tokens;
        // The earliest revision is of no particular size, so the examples' errors cancel out.
        if example < group.example_revision {
            (group.example_revision, group.example_tokens) = (example, tokens);
        }
        Ok(())
    })
    .await?;
    Ok((groups, empty))
}

/// Renders every article of one size class.
async fn measure_group(
    db: &mut Db,
    task: &Arc<Task>,
    selected: Sql,
    size: u32,
) -> Result<Vec<(i64, Measured)>> {
    let mut members = Vec::new();
    let query = sql!("SELECT revision_id, tokens FROM (:selected) s WHERE tokens > 0", selected);
    db.each(query, &mut |row| {
        let tokens = row.get("tokens")?;
        if size_class(tokens) == size {
            members.push((row.get("revision_id")?, tokens));
        }
        Ok(())
    })
    .await?;
    let revisions: Vec<_> = members.iter().map(|&(revision, _)| revision).collect();
    let measured = measure(db, task, &revisions).await?;
    let prompts = members.into_iter().zip(measured).map(|((revision, tokens), prompt)| {
        (revision, prompt.unwrap_or(Measured { prefix: 0, variable: tokens }))
    });
    Ok(prompts.collect())
}

/// Renders these revisions, a few at a time because they can be large.
async fn measure(
    db: &mut Db,
    task: &Arc<Task>,
    revision_ids: &[i64],
) -> Result<Vec<Result<Measured, TaskProblem>>> {
    let mut measured = Vec::new();
    for ids in revision_ids.chunks(8) {
        let revisions = revisions::load(db, list(ids)).await?;
        let keys: Vec<_> = revisions.values().map(|revision| revision.article_key).collect();
        let mut inputs = published_inputs(db, &keys, task.other_tasks()).await?;
        let (task, ids) = (Arc::clone(task), ids.to_vec());
        let render = move |id| {
            let revision = &revisions[&id];
            let inputs = inputs.remove(&revision.article_key).unwrap_or_default();
            let (prefix, variable) = task.prompt_tokens(&task.render(&revision.article, &inputs)?);
            Ok(Measured { prefix, variable })
        };
        measured.extend(off_thread(move || ids.into_iter().map(render).collect::<Vec<_>>()).await?);
    }
    Ok(measured)
}

/// Scales the guess by how this task's latest runs on the same model turned out.
async fn corrected(db: &mut Db, version: &Version, guess: TokenEstimate) -> Result<TokenEstimate> {
    const ENOUGH_REPLIES: u64 = 200;
    let latest = sql!(
        "SELECT r.tally FROM runs r JOIN versions v ON v.id = r.version_id
         WHERE r.task_id = :task AND v.model = :model ORDER BY r.id DESC LIMIT 50",
        task = version.task_id,
        model = version.row.model,
    );
    let (mut replies, mut usage, mut estimated) = (0, Usage::default(), 0);
    for tally in db.all(latest, |row| row.json::<Tally>("tally")).await? {
        if replies < ENOUGH_REPLIES {
            replies += tally.replies;
            usage += tally.usage;
            estimated += tally.estimated_input;
        }
    }
    if estimated == 0 || usage.all_input() == 0 {
        return Ok(guess);
    }
    let scale =
        |tokens: u64| (tokens as f64 * usage.all_input() as f64 / estimated as f64).round() as u64;
    Ok(TokenEstimate {
        prefix: scale(guess.prefix),
        variable: scale(guess.variable),
        output: usage.output.div_ceil(replies),
        measured_from: replies,
    })
}

async fn name_left_out(db: &mut Db, selected: Sql, unsendable: Sql) -> Result<Vec<LeftOut>> {
    let query = sql!(
        "SELECT a.id, r.title, s.tokens = 0 AS is_empty FROM (:selected) s
         JOIN articles a ON a.key = s.key JOIN revisions r ON r.id = s.revision_id
         WHERE :unsendable ORDER BY s.key LIMIT :limit",
        selected,
        unsendable,
        limit = LEFT_OUT_NAMED,
    );
    db.all(query, |row: &Row| {
        let reason = if row.get("is_empty")? { Unsendable::Empty } else { Unsendable::TooLong };
        Ok(LeftOut { id: row.get("id")?, title: row.get("title")?, reason })
    })
    .await
}

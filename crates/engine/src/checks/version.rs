//! Running the checks over many outputs of one version, each beside its article.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use katachi_api::{Article, Check, Checks, Flag, Gravity, Result};
use katachi_task::{Checker, Usable, fingerprint};
use serde_json::Value;

use super::fitted_checker;
use crate::articles::revisions;
use crate::store::{Db, Row, list, sql};
use crate::worker::survive;
use crate::{Engine, off_thread};

/// How much of articles' text is loaded at once.
const PAGE_CHARACTERS: usize = 1_000_000;

/// The task's checks as they were at one moment, ready for the outputs of one version.
#[derive(Clone)]
pub(crate) struct VersionChecks {
    pub(crate) number: i64,
    checker: Arc<Checker>,
    finds_duplicates: bool,
}

/// An output on its way through the checks, which add to its flags and fill in `checked`.
pub(crate) struct Checking<K> {
    pub(crate) key: K,
    pub(crate) revision: i64,
    pub(crate) characters: usize,
    pub(crate) usable: Usable,
    pub(crate) checked: Checked,
}

/// What is stored with an output besides its flags. The default leaves it to be judged again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checked {
    pub(crate) checks_number: i64,
    pub(crate) fingerprint: Option<i64>,
}

impl VersionChecks {
    pub(crate) async fn load(db: &mut Db, version: i64) -> Result<Self> {
        let query = sql!(
            "SELECT t.checks, t.checks_number, v.source FROM versions v JOIN tasks t ON t.id = v.task_id
             WHERE v.id = :version",
            version
        );
        let read =
            |row: &Row| Ok((row.json("checks")?, row.get("checks_number")?, row.json("source")?));
        let (checks, number, source): (Checks, _, _) = db.one(query, read).await?;
        let finds_duplicates = !checks.off.contains(&Check::Duplicate);
        Ok(Self { number, finds_duplicates, checker: fitted_checker(checks, source).await?.into() })
    }

    /// One page of articles loads while the page before it is checked.
    pub(crate) async fn run<K: Send + 'static>(
        &self,
        engine: &Engine,
        outputs: Vec<Checking<K>>,
    ) -> Result<Vec<Checking<K>>> {
        let (mut pages, mut room) = (Vec::<Vec<_>>::new(), 0);
        for output in outputs {
            if output.characters >= room {
                pages.push(Vec::new());
                room = PAGE_CHARACTERS;
            }
            room = room.saturating_sub(output.characters);
            pages.last_mut().expect("the first output finds no room").push(output);
        }
        let pages = pages.into_iter().map(|page| self.clone().run_page(engine.store.read(), page));
        stream::iter(pages.collect::<Vec<_>>()).buffered(3).try_concat().await
    }

    async fn run_page<K: Send + 'static>(
        self,
        mut db: Db,
        mut page: Vec<Checking<K>>,
    ) -> Result<Vec<Checking<K>>> {
        let ids = list(page.iter().map(|output| output.revision));
        let revisions = revisions::load(&mut db, ids).await?;
        off_thread(move || {
            for Checking { revision, usable, checked, .. } in &mut page {
                let article = &revisions[revision].article;
                usable.flags.extend(self.flags(&usable.output, article));
                usable.flags.sort_by_key(|flag| std::cmp::Reverse(flag.gravity));
                let hash = self.finds_duplicates.then(|| fingerprint(&usable.output)).flatten();
                checked.fingerprint =
                    hash.and_then(|hash| hash.first_chunk().copied()).map(i64::from_le_bytes);
                checked.checks_number = self.number;
            }
            page
        })
        .await
    }

    /// A crash in a check must neither lose a paid output nor let it pass unread.
    fn flags(&self, output: &Value, article: &Article) -> Vec<Flag> {
        survive(|| self.checker.check(output, Some(article))).unwrap_or_else(|crash| {
            vec![Flag {
                check: "crashed".into(),
                field: String::new(),
                message: crash.message,
                message_ja: "この出力のチェック中に Katachi が異常終了しました。原因はログにあります".into(),
                span: None,
                gravity: Gravity::High,
            }]
        })
    }
}

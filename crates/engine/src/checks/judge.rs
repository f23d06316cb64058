//! Judging outputs that are not stored, such as an edit or the lines of a file.

use std::collections::HashMap;

use katachi_api::{Actor, Article, Check, Judged, Result};
use katachi_task::{Checker, Task, duplicate_flag, fingerprint};
use serde_json::{Value, json};

use super::fitted_checker;
use crate::Engine;
use crate::tasks::compile;

/// One version of a task with its checks.
pub struct Judge {
    task: Task,
    pub(crate) checker: Checker,
    /// The first article that had each fingerprint, unless that check is off.
    seen: Option<HashMap<[u8; 32], (blake3::Hash, String)>>,
}

impl Judge {
    pub fn judge(&self, output: &Value, article: Option<&Article>) -> Judged {
        let failure = self.task.judge_output(output).err();
        let (reason, reason_ja) =
            failure.map_or((None, None), |it| (Some(it.message), it.message_ja));
        let flags = self.checker.check(output, article);
        Judged { usable: reason.is_none(), reason, reason_ja, flags }
    }

    /// Also flags an output that repeats one given earlier for another article.
    pub fn judge_next(&mut self, output: &Value, article: Option<&Article>) -> Judged {
        let mut judged = self.judge(output, article);
        if let (Some(seen), Some(article), Some(fingerprint)) =
            (&mut self.seen, article, fingerprint(output))
        {
            let Article { id, title, body, .. } = article;
            let this = blake3::Hasher::new()
                .update(json!([id, title]).to_string().as_bytes())
                .update(body.as_bytes())
                .finalize();
            let name = if id.is_empty() { title } else { id };
            let (first, name) = seen.entry(fingerprint).or_insert_with(|| (this, name.clone()));
            if *first != this {
                judged.flags.insert(0, duplicate_flag(name));
            }
        }
        judged
    }
}

impl Engine {
    /// The judge of one version; the latest if no number is given.
    pub async fn judge(&self, actor: &Actor, task: &str, version: Option<u32>) -> Result<Judge> {
        let checks = self.checks(actor, task).await?;
        let version = self.load_version(task, version).await?;
        let (model, _) = self.resolve_model(&version.row.model).await?;
        let task = compile(&version.source, &model).await?;
        let seen = (!checks.off.contains(&Check::Duplicate)).then(HashMap::new);
        Ok(Judge { task, seen, checker: fitted_checker(checks, version.source).await? })
    }
}

//! Upserting one article, as a CMS does when it is saved.

use std::ops::ControlFlow;

use katachi_api::{
    Actor, AuditAction, Error, ImportFormat, ImportOptions, Permission, Result, Upsert, Upserted,
};
use katachi_formats::{Outcome, Source, read_articles};
use serde_json::{Map, Value, json};

use super::upsert::{Incoming, upsert};
use crate::{Engine, off_thread};

impl Engine {
    /// `fields` is the whole article, and is read exactly as a line of an import would be.
    pub async fn upsert_article(
        &self,
        actor: &Actor,
        id: &str,
        mut fields: Map<String, Value>,
    ) -> Result<Upserted> {
        actor.require(Permission::Import)?;
        let given = fields.entry("id").or_insert_with(|| id.into());
        if given.as_str().map_or_else(|| given.to_string(), Into::into) != id {
            return Err(Error::invalid(
                "id",
                format!("it is `{id}` in the path, but {given} in the body"),
            ));
        }
        let article = off_thread(move || read_one(fields)).await?;
        self.upsert_one(actor, article.map_err(|reason| Error::invalid("article", reason))?).await
    }

    pub(super) async fn upsert_one(&self, actor: &Actor, article: Incoming) -> Result<Upserted> {
        let mut tx = self.store.write().await?;
        let stored =
            upsert(&mut tx, &[&article], rand::random(), self.clock.now()).await?.remove(0);
        let outcome = stored.map_err(|reason| Error::mistaken("article", reason))?;
        if outcome != Upsert::Unchanged {
            let detail = json!({ outcome.to_string(): 1 });
            self.audit(&mut tx, actor, AuditAction::Import, article.id(), detail).await?;
            tx.commit().await?;
        }
        Ok(Upserted { outcome })
    }
}

fn read_one(fields: Map<String, Value>) -> Result<Incoming, String> {
    let line = Value::from(fields).to_string();
    let options = ImportOptions { format: Some(ImportFormat::Jsonl), ..Default::default() };
    let mut article = Err(String::new());
    let read = read_articles(Source::stream("article", line.as_bytes()), &options, |record| {
        article = match record.outcome {
            Outcome::Read(article) => Ok(Incoming::new(article)),
            Outcome::Rejected(reason) => Err(reason.en),
            Outcome::Skipped(kind) => Err(format!("an import would skip it as `{kind}`")),
        };
        ControlFlow::Break(())
    });
    read.map_err(|rejection| rejection.reason).and(article)
}

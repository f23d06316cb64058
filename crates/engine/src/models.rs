//! The list of models, and the account's ways of reaching them.

use katachi_api::{
    Actor, AuditAction, Connection, Diagnosis, Error, Failure, InferenceProfile, Model, ModelRef,
    Permission, Result,
};
use katachi_providers::Probe;
use katachi_task::{PricedModel, default_models, local_model, validate_model};
use serde_json::json;

use crate::Engine;
use crate::store::{Json, Row, sql};

impl Engine {
    /// The models that ship with Katachi as an admin has edited them, then those an admin added.
    pub async fn models(&self, actor: &Actor) -> Result<Vec<Model>> {
        actor.require(Permission::Read)?;
        self.all_models().await
    }

    /// Adds or replaces a model. Runs that have started keep the prices that they froze.
    pub async fn save_model(&self, actor: &Actor, model: &Model) -> Result<Model> {
        actor.require(Permission::Administer)?;
        validate_model(model)?;
        let mut tx = self.store.write().await?;
        tx.execute(sql!(
            "INSERT INTO models (id, facts) VALUES (:id, :facts)
             ON CONFLICT (id) DO UPDATE SET facts = excluded.facts",
            id = model.id,
            facts = Json(model),
        ))
        .await?;
        let detail = json!({ "prices": model.prices });
        self.audit(&mut tx, actor, AuditAction::SaveModel, &model.id, detail).await?;
        tx.commit().await?;
        Ok(model.clone())
    }

    /// Asks Bedrock which inference profiles the account has in this Region.
    pub async fn profiles(&self, actor: &Actor) -> Result<Vec<InferenceProfile>> {
        actor.require(Permission::Read)?;
        self.providers.profiles().await.map_err(refused)
    }

    pub async fn connection(&self, actor: &Actor) -> Result<Connection> {
        actor.require(Permission::Administer)?;
        Ok(self.providers.connection().await)
    }

    /// Checks the connection to AWS for the models that the tasks use.
    pub async fn doctor(&self, actor: &Actor) -> Result<Diagnosis> {
        actor.require(Permission::Administer)?;
        let mut ids: Vec<_> = self.tasks(actor).await?.into_iter().map(|task| task.model).collect();
        ids.sort();
        ids.dedup();
        let mut models = Vec::new();
        for id in ids {
            let resolved = self.resolve_model(&id).await.ok();
            models.push((id, resolved.map(|(model, _)| Probe { dialect: model.dialect })));
        }
        Ok(self.providers.diagnose(&models).await)
    }

    pub(crate) async fn all_models(&self) -> Result<Vec<Model>> {
        let mut models = default_models();
        let edits = sql!("SELECT facts FROM models ORDER BY id");
        for Json(edited) in self.store.read().all(edits, Row::first::<Json<Model>>).await? {
            match models.iter_mut().find(|model| model.id == edited.id) {
                Some(model) => *model = edited,
                None => models.push(edited),
            }
        }
        Ok(models)
    }

    pub(crate) async fn priced_model(&self, id: &str) -> Result<PricedModel> {
        let (model, global) = self.resolve_model(id).await?;
        PricedModel::new(id.into(), model, global)
    }

    /// The model behind what a task names, and whether it is reached through a global profile.
    pub(crate) async fn resolve_model(&self, id: &str) -> Result<(Model, bool)> {
        let (base, global) = match ModelRef::parse(id) {
            ModelRef::Local(_) => (id.to_owned(), true),
            ModelRef::Foundation { base, global } => (base.to_owned(), global),
            ModelRef::ApplicationProfile => {
                let profile = self.application_profile(id).await?;
                (profile.model, profile.global)
            }
        };
        let listed = self.all_models().await?.into_iter().find(|model| model.id == base);
        let local = || matches!(ModelRef::parse(id), ModelRef::Local(_)).then(|| local_model(id));
        Ok((listed.or_else(local).ok_or(Error::Unpriced { model: base })?, global))
    }

    /// A profile never changes its model, so Bedrock is asked once.
    async fn application_profile(&self, arn: &str) -> Result<InferenceProfile> {
        let remembered = sql!("SELECT facts FROM profiles WHERE id = :arn", arn);
        if let Some(Json(profile)) = self.store.read().optional(remembered, Row::first).await? {
            return Ok(profile);
        }
        let profile = self.providers.profile(arn).await.map_err(refused)?;
        let remember = sql!(
            "INSERT INTO profiles (id, facts) VALUES (:arn, :facts) ON CONFLICT DO NOTHING",
            arn,
            facts = Json(&profile),
        );
        self.store.write_one(remember).await?;
        Ok(profile)
    }
}

fn refused(failure: Failure) -> Error {
    Error::Provider { reason: failure.message }
}

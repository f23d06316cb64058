//! Pricing a run before it starts.

use std::sync::Arc;

use katachi_api::{Actor, ModelOffer, OutputMode, Permission, Plan, Result, Selection};
use katachi_task::{PricedModel, Task, Workload, plan_routes, recommend};

use super::estimate::estimate;
use super::selection::select;
use crate::Engine;
use crate::store::Sql;
use crate::tasks::{Version, compile};

/// A plan, with all that launching it needs.
pub(crate) struct Planned {
    pub(crate) plan: Plan,
    pub(crate) version: Version,
    pub(crate) task: Arc<Task>,
    pub(crate) model: PricedModel,
    /// A query for the articles to send.
    pub(crate) articles: Sql,
}

impl Engine {
    /// Prices every route for the task's latest version. It spends nothing.
    pub async fn plan(&self, actor: &Actor, task: &str, selection: &Selection) -> Result<Plan> {
        actor.require(Permission::Read)?;
        Ok(self.planned(task, selection).await?.plan)
    }

    pub(crate) async fn planned(&self, name: &str, selection: &Selection) -> Result<Planned> {
        let version = self.load_version(name, None).await?;
        let selected = select(&mut self.store.read(), &version, selection).await?;
        self.planned_for(version, selected).await
    }

    /// `selected` is a query for the `key`, `revision_id` and `tokens` of articles.
    pub(crate) async fn planned_for(&self, version: Version, selected: Sql) -> Result<Planned> {
        let model = self.priced_model(&version.row.model).await?;
        let task = Arc::new(compile(&version.source, &model.model).await?);

        let mut db = self.store.read();
        let estimate = estimate(&mut db, selected, &version, &task, &model).await?;
        let workload = Workload {
            items: estimate.items,
            tokens: estimate.tokens,
            max_tokens: task.max_tokens(),
            output_mode: task.output_mode(),
            has_bucket: self.providers.has_bucket(),
        };
        let routes = plan_routes(&model, &workload);
        let (recommended, reason) = recommend(&routes);
        let plan = Plan {
            task: version.row.task.clone(),
            version: version.row.number,
            model: model.id.clone(),
            prices_as_of: model.model.as_of.clone(),
            items: estimate.items,
            left_out: estimate.left_out,
            left_out_articles: estimate.left_out_articles,
            tokens: estimate.tokens,
            routes,
            recommended,
            reason,
            other_models: self.other_offers(&model, &workload).await?,
        };
        Ok(Planned { plan, version, task, model, articles: estimate.sendable })
    }

    /// What each other model with a price would charge for as many tokens.
    async fn other_offers(
        &self,
        chosen: &PricedModel,
        workload: &Workload,
    ) -> Result<Vec<ModelOffer>> {
        let others =
            self.all_models().await?.into_iter().filter(|model| model.id != chosen.model.id);
        let offer = |priced: PricedModel| {
            let native_output = priced.model.native_output;
            let output_mode = if native_output { OutputMode::Native } else { OutputMode::Prompt };
            let routes = plan_routes(&priced, &Workload { output_mode, ..*workload });
            let (cost_usd, route) =
                routes.iter().filter_map(|r| Some((r.cost_usd?, r.route))).min()?;
            Some(ModelOffer {
                model: priced.id,
                name: priced.model.name,
                route,
                cost_usd,
                native_output,
            })
        };
        let mut offers: Vec<_> = others
            .filter_map(|model| offer(PricedModel::new(model.id.clone(), model, true).ok()?))
            .collect();
        offers.sort_by_key(|offer| offer.cost_usd);
        Ok(offers)
    }
}

//! What unsaved files would send for one article. It spends nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use katachi_api::{
    Actor, Article, AskPreview, AttemptId, Dialect, Error, ExactRequest, Model, Permission,
    Preview, Rendered, RequestForm, Result, Route, TaskProblem, TaskSource, message,
};
use katachi_providers::write_line;
use katachi_schema::fields;
use katachi_task::{Adjustment, PricedModel, Prompt, Task};

use super::merge::refuse_unmerged;
use crate::articles::revisions::Revision;
use crate::outputs::published_inputs;
use crate::store::{Row, internal, sql};
use crate::tasks::compile;
use crate::worker::record_id;
use crate::{Engine, off_thread};

impl Engine {
    /// Whatever is wrong with the files is among the preview's problems, and not an error.
    pub async fn preview(&self, actor: &Actor, ask: &AskPreview) -> Result<Preview> {
        actor.require(Permission::Draft)?;
        let AskPreview { source, article } = ask;
        let revision = self.chosen_or_newest(article.clone()).await?;
        let article = revision.as_ref().map(|revision| revision.article.clone());
        let variables = self.variables(source, article).await?;
        let mut preview =
            Preview { problems: vec![], default_mode: None, variables, rendered: None };
        let rendering = async {
            let (model, global) = self.resolve_model(&source.settings.model).await?;
            preview.default_mode = Some(model.default_mode());
            let task = compile_unsaved(source, &model).await?;
            let Some(revision) = revision else { return Ok(None) };
            let prompt = self.render(&task, &revision).await?;
            let priced =
                PricedModel::new(source.settings.model.clone(), model.clone(), global).ok();
            let show = move || rendered(&task, &model, priced, revision.article, prompt);
            off_thread(show).await?.map(Some)
        };
        match rendering.await {
            Ok(rendered) => preview.rendered = rendered,
            Err(Error::InvalidTask { problems }) => preview.problems = problems,
            Err(Error::Unpriced { model }) => preview.problems = vec![unknown_model(&model)],
            Err(error) => return Err(error),
        }
        Ok(preview)
    }

    /// Renders as a run that was launched now would.
    pub(super) async fn render(&self, task: &Arc<Task>, revision: &Revision) -> Result<Prompt> {
        let key = revision.article_key;
        let inputs = published_inputs(&mut self.store.read(), &[key], task.other_tasks()).await;
        let inputs = inputs?.remove(&key).unwrap_or_default();
        let (task, article) = (Arc::clone(task), revision.article.clone());
        let prompt = off_thread(move || task.render(&article, &inputs)).await?;
        prompt.map_err(|problem| Error::InvalidTask { problems: vec![problem] })
    }

    async fn chosen_or_newest(&self, mut id: Option<String>) -> Result<Option<Revision>> {
        if id.is_none() {
            let newest = sql!(
                "SELECT id FROM articles WHERE NOT withdrawn ORDER BY dated DESC, key DESC LIMIT 1"
            );
            id = self.store.read().optional(newest, Row::first).await?;
        }
        let Some(id) = id else { return Ok(None) };
        self.latest_revision(&id).await.map(Some)
    }

    async fn variables(
        &self,
        source: &TaskSource,
        article: Option<Article>,
    ) -> Result<Vec<String>> {
        let latest = sql!(
            "SELECT t.name, v.source FROM tasks t
             JOIN versions v ON v.task_id = t.id AND v.number = t.latest"
        );
        let read = |row: &Row| Ok((row.get("name")?, row.json::<TaskSource>("source")?.schema));
        let schemas: Vec<(String, String)> = self.store.read().all(latest, read).await?;
        let references = source.references.clone();
        off_thread(move || {
            let outputs = BTreeMap::from_iter(schemas.into_iter().map(|(task, schema)| {
                let fields = fields::read(&schema).unwrap_or_default();
                (task, fields.into_iter().map(|field| field.name).collect())
            }));
            katachi_task::variables(article.as_ref(), &outputs, &references)
        })
        .await
    }
}

pub(super) async fn compile_unsaved(source: &TaskSource, model: &Model) -> Result<Arc<Task>> {
    refuse_unmerged(source)?;
    compile(source, model).await.map(Arc::new)
}

fn rendered(
    task: &Task,
    model: &Model,
    priced: Option<PricedModel>,
    article: Article,
    prompt: Prompt,
) -> Result<Rendered> {
    let build = |dialect, route| task.request_as(dialect, &prompt, &Adjustment::default(), route);
    let exact = |form, used, body: &[u8]| ExactRequest {
        form,
        used,
        body: String::from_utf8_lossy(body).into(),
    };
    let own = build(model.dialect, Route::OnDemand);
    let mut requests = match model.dialect {
        Dialect::Converse => vec![exact(RequestForm::Converse, true, &own.body)],
        Dialect::Claude | Dialect::Openai => vec![
            exact(RequestForm::InvokeModel, true, &own.body),
            exact(RequestForm::Converse, false, &build(Dialect::Converse, Route::OnDemand).body),
        ],
    };
    let (mut line, record) = (Vec::new(), build(model.dialect, Route::Batch));
    write_line(&mut line, &record_id(AttemptId(1)), &record.body).map_err(internal)?;
    requests.push(exact(RequestForm::BatchLine, model.batch.is_some(), &line));

    let (prefix_tokens, variable_tokens) = task.prompt_tokens(&prompt);
    Ok(Rendered {
        article: article.id,
        title: article.title,
        system: prompt.system.to_string(),
        user: prompt.user,
        prefix_tokens,
        variable_tokens,
        cache_min_tokens: model.cache_min_tokens,
        worst_case_usd: priced
            .map(|priced| priced.worst_case(own.input_bound, own.max_tokens, Route::OnDemand)),
        requests,
    })
}

fn unknown_model(model: &str) -> TaskProblem {
    let message = message!(
        "`{model:.200}` is not in the list of models; an admin can add it",
        "`{model:.200}` はモデルの一覧にありません。管理者が追加できます",
    );
    TaskProblem { file: "task.toml".into(), line: None, message }
}

use std::collections::BTreeSet;

use katachi_api::{Article, Dialect, Failure, Model, OutputMode, Route, TaskProblem, TaskSource};
use serde_json::{Map, Value};

use crate::judge::{judge, judge_output};
use crate::problem::Problems;
use crate::request::Requests;
use crate::schema::Schema;
use crate::settings::Settings;
use crate::template::Templates;
use crate::{Adjustment, Judgement, Prompt, Request, estimate_tokens};

/// One version of a task, checked against its model and ready for any number of articles.
#[derive(Debug)]
pub struct Task {
    settings: Settings,
    schema: Schema,
    templates: Templates,
    requests: Requests,
    /// Estimated once, where the system prompt is the same for every article.
    fixed_system_tokens: Option<u64>,
}

impl Task {
    /// Finds all that would keep the task from running, before any call is paid for.
    pub fn compile(source: &TaskSource, model: &Model) -> Result<Self, Vec<TaskProblem>> {
        let mut problems = Problems::default();
        let settings = Settings::resolve(&source.settings, model, &mut problems);
        let schema = Schema::compile(&source.schema, settings.output_mode, &mut problems);
        let closing = schema.as_ref().and_then(|schema| Requests::instruction(&settings, schema));
        let templates = Templates::compile(source, closing, &mut problems);
        let task = schema.zip(templates).map(|(schema, templates)| Self {
            requests: Requests::new(settings, &schema, templates.fixed_system()),
            fixed_system_tokens: templates.fixed_system().map(|system| estimate_tokens(system)),
            settings,
            schema,
            templates,
        });
        if let Some(task) = &task {
            task.check_room(model, &mut problems);
        }
        problems.or(task)
    }

    fn check_room(&self, Model { name, context_tokens, .. }: &Model, problems: &mut Problems) {
        let tokens = self.fixed_system_tokens.unwrap_or(0) + self.requests.schema_tokens();
        if tokens + u64::from(self.max_tokens()) >= u64::from(*context_tokens) {
            problems.add("system.md", None, message!(
                "the system prompt and schema have about {tokens} tokens; with `max_tokens`, that leaves no room for an article in the {context_tokens} of {name}",
                "システムプロンプトとスキーマで約 {tokens} トークンあり、`max_tokens` と合わせると {name} の上限（{context_tokens} トークン）に記事が収まりません",
            ));
        }
    }

    pub fn max_tokens(&self) -> u32 {
        self.settings.max_tokens
    }

    pub fn output_mode(&self) -> OutputMode {
        self.settings.output_mode
    }

    /// The article's fields that the templates read, or only `*` when that cannot be told.
    pub fn reads(&self) -> &BTreeSet<String> {
        &self.templates.reads
    }

    /// The tasks whose published output the templates read.
    pub fn other_tasks(&self) -> &BTreeSet<String> {
        &self.templates.other_tasks
    }

    /// A first guess from the schema, thinking included, until there are replies to measure.
    pub fn expected_output_tokens(&self) -> u64 {
        let tokens = self.schema.outline.expected_tokens + self.settings.expected_thinking_tokens();
        tokens.min(self.max_tokens().into())
    }

    /// `outputs` holds the article's published outputs, by task.
    pub fn render(
        &self,
        article: &Article,
        outputs: &Map<String, Value>,
    ) -> Result<Prompt, TaskProblem> {
        self.templates.render(article, outputs)
    }

    /// The estimated tokens of the prefix that can be cached, and of the rest.
    pub fn prompt_tokens(&self, prompt: &Prompt) -> (u64, u64) {
        let (schema, user) = (self.requests.schema_tokens(), estimate_tokens(&prompt.user));
        match self.fixed_system_tokens {
            // The cache marker follows the system prompt, so without one nothing is cached.
            Some(system) if system > 0 => (schema + system, user),
            _ => (0, schema + estimate_tokens(&prompt.system) + user),
        }
    }

    /// The request in the model's own dialect.
    pub fn request(&self, prompt: &Prompt, adjustment: &Adjustment, route: Route) -> Request {
        self.request_as(self.settings.dialect, prompt, adjustment, route)
    }

    pub fn request_as(
        &self,
        dialect: Dialect,
        prompt: &Prompt,
        adjustment: &Adjustment,
        route: Route,
    ) -> Request {
        self.requests.build(dialect, prompt, adjustment, route)
    }

    /// Judges the body of a reply in the model's own dialect.
    pub fn judge(&self, reply: &[u8]) -> Judgement {
        judge(&self.settings, &self.schema, reply)
    }

    /// Judges an output as it stands, with no repairs: it must be valid and not hollow.
    pub fn judge_output(&self, output: &Value) -> Result<(), Failure> {
        judge_output(&self.schema, output)
    }
}

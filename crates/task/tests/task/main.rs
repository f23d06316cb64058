//! Tests of the crate through its public names.

mod compile;
mod judge;
mod models;
mod plan;
mod render;
mod request;
mod sampling;
mod stream;

use std::path::Path;

use katachi_api::{Article, Model, ModelRef, OutputMode, TaskProblem, TaskSettings, TaskSource};
use katachi_task::{Prompt, Task, default_models, local_model, starters};
use serde_json::{Map, Value, json};

const HAIKU: &str = "global.anthropic.claude-haiku-4-5-20251001-v1:0";
const GPT_OSS: &str = "openai.gpt-oss-120b-1:0";
const NOVA: &str = "us.amazon.nova-pro-v1:0";
/// Speaks Converse and, unlike Nova, has structured outputs.
const ERGO: &str = "global.amazon.ergo-1.0";

fn model(id: &str) -> Model {
    static MODELS: std::sync::LazyLock<Vec<Model>> = std::sync::LazyLock::new(default_models);
    match ModelRef::parse(id) {
        ModelRef::Foundation { base, .. } => MODELS.iter().find(|m| m.id == base).unwrap().clone(),
        _ => local_model(id),
    }
}

/// A small task whose output is one short `summary`.
fn source(model: &str) -> TaskSource {
    TaskSource {
        settings: TaskSettings { model: model.into(), ..TaskSettings::default() },
        system: "要約してください。\n".into(),
        user: "{{ article.title }}\n{{ article.body }}\n".into(),
        schema: object(json!({"summary": {"type": "string", "maxLength": 40}})).to_string(),
        references: Default::default(),
    }
}

fn in_mode(model: &str, mode: OutputMode) -> TaskSource {
    let mut source = source(model);
    source.settings.output_mode = Some(mode);
    source
}

fn starter(name: &str) -> TaskSource {
    starters().into_iter().find(|(starter, _)| *starter == name).unwrap().1
}

/// The schema of a closed object that requires all its properties.
fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn try_compile(source: &TaskSource) -> Result<Task, Vec<TaskProblem>> {
    Task::compile(source, &model(&source.settings.model))
}

fn compile(source: &TaskSource) -> Task {
    try_compile(source).unwrap()
}

fn article() -> Article {
    Article {
        id: "a1".into(),
        title: "型と\"形\"".into(),
        body: "本文です。\n<b>&</b> {{ 7 * 7 }}".into(),
        ..Article::default()
    }
}

fn prompt(task: &Task) -> Prompt {
    task.render(&article(), &Map::new()).unwrap()
}

/// A file of the corpus that lies beside the repository, where there is one.
fn corpus(file: &str) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(file);
    std::fs::read_to_string(path).inspect_err(|_| eprintln!("skipped: no corpus/{file}")).ok()
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

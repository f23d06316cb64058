use katachi_api::{
    Article, Money, OutputMode, Prices, Recommendation, Route, TaskSource, TokenEstimate,
    Unavailable,
};
use katachi_task::{PricedModel, Workload, default_models, plan_routes, recommend};
use serde_json::Map;

use crate::{GPT_OSS, HAIKU, NOVA, compile, corpus, model, starter};

const EXAMPLE: Workload = Workload {
    items: 1_000,
    tokens: TokenEstimate { prefix: 15_000, variable: 500, output: 100, measured_from: 0 },
    max_tokens: 300,
    output_mode: OutputMode::Native,
    has_bucket: true,
};

fn usd(dollars: f64) -> Money {
    dollars.try_into().unwrap()
}

fn priced(id: &str) -> PricedModel {
    PricedModel::new(id.into(), model(id), true).unwrap()
}

/// The task over an archive of 60,000 Japanese articles of about 10 kB.
fn archive(source: &TaskSource) -> Workload {
    let task = compile(source);
    let body = "この記事では、非同期処理の仕組みを説明します。".repeat(145);
    let prompt = task.render(&Article { body, ..Article::default() }, &Map::new()).unwrap();
    let (prefix, variable) = task.prompt_tokens(&prompt);
    let output = task.expected_output_tokens();
    let tokens = TokenEstimate { prefix, variable, output, measured_from: 0 };
    Workload { items: 60_000, tokens, max_tokens: task.max_tokens(), ..EXAMPLE }
}

#[test]
fn a_long_shared_prefix_is_cheapest_cached() {
    let prices = Prices {
        input: usd(0.8),
        output: usd(4.0),
        batch_input: Some(usd(0.4)),
        batch_output: Some(usd(2.0)),
        cache_read: Some(usd(0.08)),
        cache_write: Some(usd(1.0)),
        ..Prices::default()
    };
    let plans = plan_routes(&PricedModel { prices, ..priced(HAIKU) }, &EXAMPLE);
    // The first call writes the prefix for $0.015 instead of reading it for $0.0012.
    let cached = usd(2.0) + usd(0.015) - usd(0.0012);
    let costs: Vec<_> = plans.iter().map(|plan| (plan.route, plan.cost_usd.unwrap())).collect();
    let expected =
        [(Route::Batch, usd(6.4)), (Route::OnDemand, usd(12.8)), (Route::Cached, cached)];
    assert_eq!(costs, expected);
    let reason = Recommendation::Cheapest { next: Route::Batch, saving_usd: usd(6.4) - cached };
    assert_eq!(recommend(&plans), (Route::Cached, reason));
    // On demand, 16 million tokens of quota at 5 million a minute.
    assert_eq!(plans[1].seconds, Some(192));
    assert!(plans[2].seconds < plans[1].seconds && plans[1].seconds < plans[0].seconds);
}

#[test]
fn summaries_of_the_archive_go_by_batch_where_the_model_has_it() {
    let work = archive(&starter("summary"));
    assert_eq!(recommend(&plan_routes(&priced(HAIKU), &work)).0, Route::Batch);
    for model in default_models().iter().filter(|model| model.batch.is_none()) {
        let plans = plan_routes(&priced(&model.id), &work);
        assert_eq!((plans[0].cost_usd, &plans[0].unavailable), (None, &Some(Unavailable::NoBatch)));
        assert_ne!(recommend(&plans).0, Route::Batch);
    }
}

#[test]
fn tags_from_a_list_of_3000_go_cached() {
    let Some(list) = corpus("tags.csv") else { return };
    let mut tags = starter("tags");
    tags.references.insert("tags.csv".into(), list);
    assert_eq!(recommend(&plan_routes(&priced(HAIKU), &archive(&tags))).0, Route::Cached);
}

#[test]
fn an_unavailable_route_says_why() {
    let reasons = |id, work| {
        let plans = plan_routes(&priced(id), &work);
        (plans[0].unavailable.clone(), plans[2].unavailable.clone())
    };
    let short = TokenEstimate { prefix: 4_095, ..EXAMPLE.tokens };
    let too_short = Unavailable::PrefixTooShort { tokens: 4_095, minimum: 4_096 };
    assert_eq!(
        reasons(HAIKU, Workload { items: 99, tokens: short, ..EXAMPLE }),
        (Some(Unavailable::TooFewItems { minimum: 100 }), Some(too_short))
    );
    assert_eq!(
        reasons(GPT_OSS, Workload { has_bucket: false, ..EXAMPLE }),
        (Some(Unavailable::NoBucket), Some(Unavailable::NoCaching))
    );
    let tools = Workload { output_mode: OutputMode::Tool, ..EXAMPLE };
    assert_eq!(reasons(NOVA, tools), (Some(Unavailable::ToolsInBatch), None));
    assert_eq!(reasons(HAIKU, tools), (None, None));
}

#[test]
fn small_and_local_runs_go_on_demand() {
    let best = |id, items| recommend(&plan_routes(&priced(id), &Workload { items, ..EXAMPLE }));
    assert_eq!(best(HAIKU, 0).0, Route::OnDemand);
    assert_eq!(best(HAIKU, 1).0, Route::OnDemand);
    assert_eq!(best(HAIKU, 2).0, Route::Cached);
    assert_eq!(best("local/qwen", 1_000), (Route::OnDemand, Recommendation::OnlyRoute));
}

#[test]
fn what_a_model_leaves_out_of_its_cache_is_priced_as_input() {
    let cached = |prefix, variable| {
        let tokens = TokenEstimate { prefix, variable, ..EXAMPLE.tokens };
        plan_routes(&priced(NOVA), &Workload { tokens, ..EXAMPLE })[2].cost_usd.unwrap()
    };
    assert_eq!(cached(50_000, 500), cached(20_000, 30_500));
    assert!(cached(20_000, 500) < cached(10_000, 10_500));
}

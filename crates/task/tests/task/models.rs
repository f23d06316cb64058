use std::collections::BTreeSet;

use katachi_api::{Error, Model, ModelRef, Money, Route, Usage};
use katachi_task::{PricedModel, default_models, local_model, validate_model};
use proptest::prelude::*;

use crate::{HAIKU, model, seeded};

#[test]
fn the_default_models_are_valid_and_priced() {
    let models = default_models();
    assert_eq!(BTreeSet::from_iter(models.iter().map(|model| &model.id)).len(), models.len());
    for model in &models {
        assert_eq!(validate_model(model), Ok(()), "{}", model.id);
        assert!(model.prices.is_some());
    }
}

#[test]
fn an_edit_that_makes_no_sense_names_its_field() {
    let check = |expected: &str, edit: fn(&mut Model)| {
        let mut model = model(HAIKU);
        edit(&mut model);
        let Err(Error::Invalid { field, .. }) = validate_model(&model) else {
            panic!("{expected}")
        };
        assert_eq!(field, expected);
    };
    check("id", |m| m.id = HAIKU.into());
    check("id", |m| m.id.push(' '));
    check("as_of", |m| m.as_of = "2027-02-30".into());
    check("max_output_tokens", |m| m.max_output_tokens = 200_001);
    check("tokens_per_minute", |m| m.tokens_per_minute = 0);
    check("batch.min_records", |m| m.batch.as_mut().unwrap().max_records = 99);
    check("prices.output", |m| m.prices.as_mut().unwrap().output = Money::ZERO);
    check("prices.batch_input", |m| m.prices.as_mut().unwrap().batch_input = None);
    check("prices.cache_write", |m| m.prices.as_mut().unwrap().cache_write = None);
}

#[test]
fn every_form_of_model_id_is_recognised() {
    let foundation = |base, global| ModelRef::Foundation { base, global };
    for (id, expected) in [
        ("local/org/qwen3:8b", ModelRef::Local("org/qwen3:8b")),
        ("deepseek.v3.2", foundation("deepseek.v3.2", false)),
        ("us-gov.a.b-v1:0", foundation("a.b-v1:0", false)),
        ("global.a.b-v1:0", foundation("a.b-v1:0", true)),
        ("arn:aws:bedrock:::foundation-model/a.b-v1:0", foundation("a.b-v1:0", false)),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/global.a.b:0", foundation("a.b:0", true)),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/jp.a.b:0", foundation("a.b:0", false)),
        (
            "arn:aws:bedrock:us-east-1:1:application-inference-profile/global.a.b",
            ModelRef::ApplicationProfile,
        ),
    ] {
        assert_eq!(ModelRef::parse(id), expected);
    }
}

#[test]
fn prices_follow_the_profile_the_route_and_the_tier() {
    let cost = |id: &str, input, route| {
        let priced = PricedModel::new(id.into(), model(id), id.starts_with("global.")).unwrap();
        f64::from(priced.cost(Usage { input, output: 10_000, ..Usage::default() }, route))
    };
    assert_eq!(cost(HAIKU, 100_000, Route::OnDemand), 0.15);
    assert_eq!(cost(HAIKU, 100_000, Route::Batch), 0.075);
    assert_eq!(cost(&HAIKU.replace("global", "jp"), 100_000, Route::OnDemand), 0.165);
    assert_eq!(cost(&HAIKU.replace("global", "us-gov"), 100_000, Route::OnDemand), 0.18);
    assert_eq!(cost("global.anthropic.claude-haiku-5-5", 100_000, Route::OnDemand), 0.015);
    assert_eq!(cost("global.anthropic.claude-haiku-5-5", 200_000, Route::OnDemand), 0.125);
    assert_eq!(cost("local/qwen", 100_000, Route::OnDemand), 0.0);

    let unpriced = PricedModel::new("x".into(), Model { prices: None, ..local_model("x") }, true);
    assert_eq!(unpriced, Err(Error::Unpriced { model: "x".into() }));
}

#[test]
fn no_reply_costs_more_than_the_worst_case() {
    let priced = |model: Model| PricedModel::new(model.id.clone(), model, false).unwrap();
    let models: Vec<_> = default_models().into_iter().map(priced).collect();
    let tokens = || prop_oneof![0..3_u32, 0..80_000_u32].prop_map(u64::from);
    proptest!(seeded(), |(input in tokens(), cache_read in tokens(), cache_write in tokens(), output in tokens())| {
        let usage = Usage { input, output, cache_read, cache_write };
        for model in &models {
            for &route in Route::ALL {
                let worst = model.worst_case(usage.all_input(), output as u32, route);
                prop_assert!(model.cost(usage, route) <= worst);
            }
        }
    });
    for model in models {
        let frozen = serde_json::to_string(&model).unwrap();
        assert_eq!(serde_json::from_str::<PricedModel>(&frozen).unwrap(), model);
    }
}

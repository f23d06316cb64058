//! The list of models, and what an edit of it must satisfy.

use katachi_api::{Dialect, Error, Message, Model, ModelRef, Money, Prices, Thinking, Timestamp};
use serde::Deserialize;

/// The models that a new database starts with.
pub fn default_models() -> Vec<Model> {
    #[derive(Deserialize)]
    struct List {
        model: Vec<Model>,
    }
    toml::from_str::<List>(include_str!("../models.toml")).expect("models.toml is valid").model
}

/// A model on an OpenAI-compatible server, given as `local/NAME` or `NAME`. The server enforces
/// its own limits, so these are wide enough never to get in its way.
pub fn local_model(id: &str) -> Model {
    let name = id.strip_prefix(ModelRef::LOCAL).unwrap_or(id);
    Model {
        id: [ModelRef::LOCAL, name].concat(),
        name: name.into(),
        as_of: "2027-01-02".into(),
        dialect: Dialect::Openai,
        needs_profile: false,
        context_tokens: 1_000_000,
        max_output_tokens: 128_000,
        native_output: true,
        forced_tools: true,
        temperature: true,
        thinking: Thinking::None,
        efforts: Vec::new(),
        cache_min_tokens: None,
        cache_max_tokens: None,
        batch: None,
        tokens_per_minute: 100_000_000,
        burndown: 1,
        prices: Some(Prices { input: Money::ZERO, output: Money::ZERO, ..Prices::default() }),
    }
}

/// Checks an admin's edit of a model.
pub fn validate_model(model: &Model) -> Result<(), Error> {
    let id = model.id.as_str();
    let is_bare = ModelRef::parse(id) == ModelRef::Foundation { base: id, global: false };
    let is_id = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".:-_".contains(&byte));
    require(
        is_bare && is_id && !id.starts_with("arn:") && (1..=200).contains(&id.len()),
        "id",
        message!(
            "must be a foundation model's id, without a profile's prefix or an ARN",
            "には、プロファイルの接頭辞や ARN を除いた基盤モデルの ID を入力してください"
        ),
    )?;
    let name_length = model.name.trim().chars().count();
    require(
        (1..=100).contains(&name_length),
        "name",
        message!("must have 1 to 100 characters", "は1〜100文字にしてください"),
    )?;
    let is_date = model.as_of.split('-').map(str::len).eq([4, 2, 2])
        && model.as_of.parse::<Timestamp>().is_ok();
    require(
        is_date,
        "as_of",
        message!(
            "must be a date such as 2027-01-02",
            "には 2027-01-02 のような日付を入力してください"
        ),
    )?;
    within("context_tokens", model.context_tokens, 1_000, 100_000_000)?;
    within("max_output_tokens", model.max_output_tokens, 1, model.context_tokens)?;
    within("tokens_per_minute", model.tokens_per_minute, 1, 1_000_000_000_000)?;
    within("burndown", model.burndown, 1, 100)?;
    require(
        model.dialect != Dialect::Openai
            || matches!(model.thinking, Thinking::None | Thinking::Always),
        "thinking",
        message!(
            "must be `none` or `always` in the OpenAI dialect, which has no switch for it",
            "は、OpenAI 形式では切り替えられないため `none` か `always` にしてください"
        ),
    )?;
    if let Some(minimum) = model.cache_min_tokens {
        within("cache_min_tokens", minimum, 1, model.context_tokens)?;
        within(
            "cache_max_tokens",
            model.cache_max_tokens.unwrap_or(minimum),
            minimum,
            model.context_tokens,
        )?;
    }
    if let Some(quota) = model.batch {
        within("batch.max_records", quota.max_records, 1, 100_000_000)?;
        within("batch.min_records", quota.min_records, 1, quota.max_records)?;
        within("batch.max_bytes", quota.max_bytes, 1_000, 1_000_000_000_000)?;
        within("batch.max_jobs", quota.max_jobs, 1, 100_000)?;
    }
    model.prices.map_or(Ok(()), |prices| validate_prices(model, &prices))
}

fn validate_prices(model: &Model, prices: &Prices) -> Result<(), Error> {
    const DEAREST: Money = Money::from_nanos(10_000_000_000_000);
    const CHEAPEST: Money = Money::from_nanos(1);
    let (batch, caching) = (model.batch.is_some(), model.cache_min_tokens.is_some());
    // Only the cache can be free: any other zero would switch off the cap.
    for (field, price, needed, least) in [
        ("prices.input", Some(prices.input), true, CHEAPEST),
        ("prices.output", Some(prices.output), true, CHEAPEST),
        ("prices.batch_input", prices.batch_input, batch, CHEAPEST),
        ("prices.batch_output", prices.batch_output, batch, CHEAPEST),
        ("prices.cache_read", prices.cache_read, caching, Money::ZERO),
        ("prices.cache_write", prices.cache_write, caching, Money::ZERO),
    ] {
        match price {
            None => require(
                !needed,
                field,
                message!(
                    "is needed, since the model has that route",
                    "は、モデルがその経路に対応しているため必須です"
                ),
            )?,
            Some(price) => {
                require(
                    price >= least,
                    field,
                    message!(
                        "must be above zero; leave out unknown prices",
                        "は0より大きくしてください。不明な料金は空欄にします"
                    ),
                )?;
                require(
                    price <= DEAREST,
                    field,
                    message!(
                        "must be at most $10,000 per million tokens",
                        "は100万トークンあたり $10,000 以下にしてください"
                    ),
                )?;
            }
        }
    }
    within("prices.regional_surcharge_percent", prices.regional_surcharge_percent, 0, 1_000)?;
    let multiplier = prices.long_prompt.map_or(1, |tier| tier.multiplier);
    within("prices.long_prompt.multiplier", multiplier, 1, 100)
}

fn within<T: PartialOrd + std::fmt::Display>(
    field: &str,
    value: T,
    least: T,
    most: T,
) -> Result<(), Error> {
    require(
        least <= value && value <= most,
        field,
        message!("must be from {least} to {most}", "は {least} から {most} の範囲にしてください"),
    )
}

fn require(holds: bool, field: &str, Message { en, ja }: Message) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::mistaken(field, message!("{en}", "`{field}` {ja}。"))) }
}

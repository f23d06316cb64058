//! What a run would cost and how long it would take, on each route.

use katachi_api::{
    Dialect, Money, OutputMode, Recommendation, Route, RoutePlan, TokenEstimate, Unavailable, Usage,
};

use crate::PricedModel;

// Published jobs took 17 minutes for 1,000 records and 21 for 7,950: mostly a fixed wait.
const BATCH_WAIT_SECONDS: u64 = 16 * 60;
const BATCH_RECORDS_PER_SECOND: u64 = 30;
// A typical call, and about how many of them a worker keeps in flight.
const FIRST_TOKEN_SECONDS: u64 = 1;
const OUTPUT_TOKENS_PER_SECOND: u64 = 80;
const MOST_CALLS_IN_FLIGHT: u64 = 256;

/// The work that a run would do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Workload {
    pub items: u64,
    pub tokens: TokenEstimate,
    pub max_tokens: u32,
    pub output_mode: OutputMode,
    /// A bucket and a role for batch jobs are configured.
    pub has_bucket: bool,
}

/// Every route, in the order of [`Route::ALL`].
pub fn plan_routes(model: &PricedModel, work: &Workload) -> Vec<RoutePlan> {
    let plan = |&route: &Route| {
        let unavailable = obstacle(model, work, route);
        let available = unavailable.is_none();
        RoutePlan {
            route,
            cost_usd: available.then(|| cost(model, work, route)),
            seconds: available.then(|| seconds(model, work, route)),
            unavailable,
        }
    };
    Route::ALL.iter().map(plan).collect()
}

/// The cheapest route, or the quickest of those that cost the same.
pub fn recommend(plans: &[RoutePlan]) -> (Route, Recommendation) {
    let mut available: Vec<_> =
        plans.iter().filter_map(|plan| Some((plan.cost_usd?, plan.seconds, plan.route))).collect();
    available.sort();
    match available[..] {
        [(cost, _, route), (next_cost, _, next), ..] => {
            (route, Recommendation::Cheapest { next, saving_usd: next_cost - cost })
        }
        [(_, _, route)] => (route, Recommendation::OnlyRoute),
        [] => (Route::OnDemand, Recommendation::OnlyRoute),
    }
}

/// Lasting obstacles come first, so that nobody sets up a bucket for a model without batch.
fn obstacle(priced: &PricedModel, work: &Workload, route: Route) -> Option<Unavailable> {
    let model = &priced.model;
    match route {
        Route::OnDemand => None,
        Route::Batch => match model.batch {
            None => Some(Unavailable::NoBatch),
            _ if model.dialect == Dialect::Converse && work.output_mode == OutputMode::Tool => {
                Some(Unavailable::ToolsInBatch)
            }
            Some(quota) if work.items < quota.min_records.into() => {
                Some(Unavailable::TooFewItems { minimum: quota.min_records })
            }
            _ => (!work.has_bucket).then_some(Unavailable::NoBucket),
        },
        Route::Cached => match model.cache_min_tokens {
            None => Some(Unavailable::NoCaching),
            Some(minimum) => (work.tokens.prefix < minimum.into())
                .then_some(Unavailable::PrefixTooShort { tokens: work.tokens.prefix, minimum }),
        },
    }
}

/// An item's tokens, with the part of the prefix that the model would not cache among the variable.
fn as_cached(priced: &PricedModel, work: &Workload) -> TokenEstimate {
    let TokenEstimate { prefix, variable, .. } = work.tokens;
    let cached = prefix.min(priced.model.cache_max_tokens.map_or(prefix, u64::from));
    TokenEstimate { prefix: cached, variable: variable + prefix - cached, ..work.tokens }
}

fn cost(model: &PricedModel, work: &Workload, route: Route) -> Money {
    let TokenEstimate { prefix, variable, output, .. } = as_cached(model, work);
    let call = Usage { input: variable, output, ..Usage::default() };
    let calls = |count, usage| model.cost(usage, route).times(count, 1);
    if route != Route::Cached {
        return calls(work.items, Usage { input: prefix + variable, ..call });
    }
    let writes = work.items.min(1);
    calls(writes, Usage { cache_write: prefix, ..call })
        + calls(work.items - writes, Usage { cache_read: prefix, ..call })
}

fn seconds(priced: &PricedModel, work: &Workload, route: Route) -> u64 {
    let TokenEstimate { prefix, variable, output, .. } = as_cached(priced, work);
    let input = match route {
        _ if work.items == 0 => return 0,
        Route::Batch => return BATCH_WAIT_SECONDS + work.items / BATCH_RECORDS_PER_SECOND,
        Route::OnDemand => prefix + variable,
        // Reading the cache uses no quota.
        Route::Cached => variable,
    };
    let quota = priced.model.tokens_per_minute.max(1);
    let used = input + output * u64::from(priced.model.burndown);
    let by_quota = work.items.saturating_mul(used).saturating_mul(60).div_ceil(quota);

    // A call in flight holds its input and all of `max_tokens` against the quota.
    let held = (prefix + variable + u64::from(work.max_tokens)).max(1);
    let rounds = work.items.div_ceil((quota / held).clamp(1, MOST_CALLS_IN_FLIGHT));
    let call = FIRST_TOKEN_SECONDS + output.div_ceil(OUTPUT_TOKENS_PER_SECOND);
    let cache_write = if route == Route::Cached && work.items > 1 { call } else { 0 };
    cache_write + by_quota.max(rounds * call)
}

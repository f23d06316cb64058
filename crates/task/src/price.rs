use katachi_api::{Error, Model, Money, Prices, Route, Usage, system_profile};
use serde::{Deserialize, Serialize};

/// A model as one run invokes it, with the prices that apply there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PricedModel {
    /// What is invoked: a model's id, a profile's id or an ARN.
    pub id: String,
    pub model: Model,
    /// With any regional surcharge applied.
    pub prices: Prices,
}

impl PricedModel {
    pub fn new(id: String, model: Model, global: bool) -> Result<Self, Error> {
        let Some(listed) = model.prices else { return Err(Error::Unpriced { model: id }) };
        let surcharges = match system_profile(&id) {
            _ if global => 0,
            // GovCloud adds twice what other geographies do.
            Some(("us-gov", _)) => 2,
            _ => 1,
        };
        let percent = 100 + surcharges * u64::from(listed.regional_surcharge_percent);
        let raised = |price: Money| price.times(percent, 100);
        let prices = Prices {
            input: raised(listed.input),
            output: raised(listed.output),
            batch_input: listed.batch_input.map(raised),
            batch_output: listed.batch_output.map(raised),
            cache_read: listed.cache_read.map(raised),
            cache_write: listed.cache_write.map(raised),
            regional_surcharge_percent: 0,
            long_prompt: listed.long_prompt,
        };
        Ok(Self { id, model, prices })
    }

    /// The price of one call. The long-prompt tier goes by the call, so never pass a sum of calls.
    pub fn cost(&self, usage: Usage, route: Route) -> Money {
        let rates = self.rates(route);
        let inputs = [
            (usage.input, rates.input),
            (usage.cache_read, rates.cache_read),
            (usage.cache_write, rates.cache_write),
        ];
        self.total(&inputs, (usage.output, rates.output))
    }

    /// What no reply to a request can cost more than. Some models cache unasked, so every
    /// on-demand token is priced as the dearest kind of input.
    pub fn worst_case(&self, input_bound: u64, max_tokens: u32, route: Route) -> Money {
        let rates = self.rates(route);
        let dearest = rates.input.max(rates.cache_write).max(rates.cache_read);
        self.total(&[(input_bound, dearest)], (max_tokens.into(), rates.output))
    }

    /// A price that is not listed falls back on the ordinary one, never on zero.
    fn rates(&self, route: Route) -> Rates {
        let prices = &self.prices;
        if route == Route::Batch {
            let input = prices.batch_input.unwrap_or(prices.input);
            let output = prices.batch_output.unwrap_or(prices.output);
            return Rates { input, output, cache_read: input, cache_write: input };
        }
        Rates {
            input: prices.input,
            output: prices.output,
            cache_read: prices.cache_read.unwrap_or(prices.input),
            cache_write: prices.cache_write.unwrap_or(prices.input),
        }
    }

    /// Rounds once, at the end, so that a cost cannot creep above its worst case.
    fn total(&self, inputs: &[(u64, Money)], output: (u64, Money)) -> Money {
        let prompt = inputs.iter().map(|(tokens, _)| *tokens).fold(0, u64::saturating_add);
        let tier = self.prices.long_prompt.filter(|tier| prompt > tier.over_tokens);
        let millionths = (inputs.iter().chain([&output]))
            .map(|&(tokens, rate)| u128::from(tokens) * u128::from(rate.nanos().unsigned_abs()))
            .fold(0, u128::saturating_add)
            .saturating_mul(tier.map_or(1, |tier| tier.multiplier.into()));
        Money::from_nanos(millionths.div_ceil(1_000_000).try_into().unwrap_or(i64::MAX))
    }
}

/// Per million tokens, on one route.
struct Rates {
    input: Money,
    output: Money,
    cache_read: Money,
    cache_write: Money,
}

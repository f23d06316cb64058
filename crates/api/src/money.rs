use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const NANOS_PER_DOLLAR: f64 = 1e9;
/// Far above any bill, and far below what overflows a sum.
const MAX_DOLLARS: f64 = 1e8;

/// US dollars, held as whole billionths so that sums are exact. In JSON it is a number of dollars.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = f64))]
#[serde(try_from = "f64", into = "f64")]
pub struct Money(i64);

impl Money {
    pub const ZERO: Self = Self(0);

    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    pub const fn nanos(self) -> i64 {
        self.0
    }

    /// This amount times `numerator / denominator`, rounded up so that a bound stays a bound.
    pub fn times(self, numerator: u64, denominator: u64) -> Self {
        let scaled = u128::from(self.0.unsigned_abs()) * u128::from(numerator);
        let nanos = scaled.div_ceil(u128::from(denominator.max(1)));
        Self(i64::try_from(nanos).unwrap_or(i64::MAX))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected an amount in US dollars from 0 to 100,000,000, such as 25 or 0.50")]
pub struct NotMoney;

impl TryFrom<f64> for Money {
    type Error = NotMoney;

    fn try_from(dollars: f64) -> Result<Self, NotMoney> {
        let in_range = (0.0..=MAX_DOLLARS).contains(&dollars);
        in_range.then(|| Self((dollars * NANOS_PER_DOLLAR).round() as i64)).ok_or(NotMoney)
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> f64 {
        money.0 as f64 / NANOS_PER_DOLLAR
    }
}

impl FromStr for Money {
    type Err = NotMoney;

    fn from_str(text: &str) -> Result<Self, NotMoney> {
        let digits = text.trim().trim_start_matches('$');
        digits.parse::<f64>().map_err(|_| NotMoney)?.try_into()
    }
}

/// Cents for ordinary amounts, and more digits for small ones, so that nothing paid looks free.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = match self.0 {
            1..100_000 => return f.pad("<$0.0001"),
            100_000..100_000_000 => 4,
            _ => 2,
        };
        f.pad(&format!("${:.decimals$}", f64::from(*self)))
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero: an amount is never negative.
impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self((self.0 - other.0).max(0))
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

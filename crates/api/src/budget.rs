//! What each person may spend in a day, outside the runs that an admin launches.

use serde::{Deserialize, Serialize};

use crate::{Money, Timestamp};

/// Where one person's daily budget stands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Budget {
    pub daily_usd: Money,
    /// Spent today, with the worst case of whatever is still under way.
    pub used_usd: Money,
    /// The next midnight in UTC.
    pub resets_at: Timestamp,
}

impl Budget {
    pub fn left(&self) -> Money {
        self.daily_usd - self.used_usd
    }
}

/// Sets the daily budget that each person has.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SetBudget {
    pub daily_usd: Money,
}

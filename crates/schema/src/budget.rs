//! What a schema spends of Bedrock's limits on complexity.

use serde::{Deserialize, Serialize};

pub(crate) const MAX_UNIONS: usize = 16;
pub(crate) const MAX_OPTIONAL: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budgets {
    /// Properties and array items with `anyOf` or a list of types.
    pub unions: Budget,
    /// Properties that are missing from their object's `required`.
    pub optional: Budget,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub used: usize,
    pub limit: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Cost::default().budgets()
    }
}

/// A running total over a lowered schema, in which a definition counts once for each use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub unions: usize,
    pub optional: usize,
    /// A rough measure of the compiled grammar's size.
    pub grammar: usize,
}

impl Cost {
    pub fn of_object(required: usize, optional: usize) -> Self {
        let orderings = 2_usize.saturating_pow(optional.try_into().unwrap_or(u32::MAX));
        Self { unions: 0, optional, grammar: orderings.saturating_mul(required + 1) }
    }

    pub fn add(&mut self, other: Self) {
        self.unions = self.unions.saturating_add(other.unions);
        self.optional = self.optional.saturating_add(other.optional);
        self.grammar = self.grammar.saturating_add(other.grammar);
    }

    pub fn budgets(self) -> Budgets {
        Budgets {
            unions: Budget { used: self.unions, limit: MAX_UNIONS },
            optional: Budget { used: self.optional, limit: MAX_OPTIONAL },
        }
    }
}

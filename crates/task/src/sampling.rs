//! How many outputs to read, and what reading them proves.

use crate::compare::statistics::beta_quantile;

/// One minus the confidence.
const RISK: f64 = 0.05;

/// The size at which a sample without defects rules out the `target` rate, rounded up to tens.
pub fn sample_size(target: f64) -> u64 {
    ((RISK.ln() / (1.0 - target).ln()).ceil() as u64).next_multiple_of(10)
}

/// The exact one-sided 95% bound on the defect rate (Clopper-Pearson): the rate at which so few
/// defects would turn up only one time in twenty.
pub fn defect_bound(defects: u64, read: u64) -> f64 {
    if defects >= read {
        return 1.0;
    }
    beta_quantile(1.0 - RISK, (defects + 1) as f64, (read - defects) as f64)
}

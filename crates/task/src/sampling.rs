//! How many outputs to read, and what reading them proves.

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
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let rate = f64::midpoint(low, high);
        if chance_of_at_most(defects, read, rate) > RISK { low = rate } else { high = rate }
    }
    high
}

/// The terms are built as logarithms, because the first can be too small for a float.
fn chance_of_at_most(defects: u64, read: u64, rate: f64) -> f64 {
    let mut log_term = read as f64 * (1.0 - rate).ln();
    let mut chance = 0.0;
    for found in 0..=defects {
        chance += log_term.exp();
        log_term += ((read - found) as f64 / (found + 1) as f64 * rate / (1.0 - rate)).ln();
    }
    chance
}

//! Confidence intervals.

use katachi_api::Interval;
use special::Beta;

/// A run of agreeing articles does not prove that none would disagree. Like the "plus four" interval,
/// a rate's spread counts four imaginary articles on which one arm differed.
const IMAGINARY_DISAGREEMENTS: f64 = 4.0;

/// Per-article differences between the candidate and the baseline.
#[derive(Default)]
pub struct Paired {
    baseline_sum: f64,
    differences: Vec<f64>,
    /// The variance of the differences' sum if any of each article's three replies could equally
    /// have been the candidate's.
    shuffled_variance: f64,
    /// The part of that variance which does not grow with the sample.
    imaginary_variance: f64,
}

impl Paired {
    /// Each article's score in the baseline, its repeat and the candidate.
    pub fn of_scores(scores: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let mut paired = Self::default();
        for [a, repeat, b] in scores {
            paired.add(
                (a + repeat) / 2.0,
                [b - (a + repeat) / 2.0, a - (repeat + b) / 2.0, repeat - (a + b) / 2.0],
            );
        }
        paired
    }

    pub fn of_rates(happened: impl IntoIterator<Item = [bool; 3]>) -> Self {
        let paired = Self::of_scores(happened.into_iter().map(|arms| arms.map(f64::from)));
        Self { imaginary_variance: IMAGINARY_DISAGREEMENTS * 0.5, ..paired }
    }

    /// Each article's distances: from the candidate to the baseline and to its repeat, and between those two.
    pub fn of_distances(distances: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let mut paired = Self::default();
        for [to_a, to_repeat, noise] in distances {
            let beyond = |own: f64, others: f64| others / 2.0 - own;
            let shuffles = [
                beyond(noise, to_a + to_repeat),
                beyond(to_a, noise + to_repeat),
                beyond(to_repeat, noise + to_a),
            ];
            paired.add(noise, shuffles);
        }
        paired
    }

    /// The first of `shuffles` is the real difference. The three sum to zero.
    fn add(&mut self, baseline: f64, shuffles: [f64; 3]) {
        self.baseline_sum += baseline;
        self.differences.push(shuffles[0]);
        self.shuffled_variance +=
            shuffles.iter().map(|difference| difference * difference).sum::<f64>() / 3.0;
    }

    pub fn count(&self) -> usize {
        self.differences.len()
    }

    pub fn baseline(&self) -> f64 {
        self.baseline_sum / self.count() as f64
    }

    pub fn candidate(&self) -> f64 {
        self.baseline() + self.difference()
    }

    fn difference(&self) -> f64 {
        self.differences.iter().sum::<f64>() / self.count() as f64
    }

    /// Student's paired interval, which misses the truth with a chance of at most `alpha`.
    pub fn interval(&self, alpha: f64) -> Interval {
        let reach = self.reach(self.count(), alpha);
        Interval {
            low: (self.difference() - reach).max(-1.0),
            high: (self.difference() + reach).min(1.0),
        }
    }

    /// The smallest sample, no smaller than this one, whose interval would reach no further than `margin`.
    pub(super) fn count_for(&self, margin: f64, alpha: f64) -> usize {
        let mut count = self.count();
        while self.reach(count, alpha) > margin {
            count += count.div_ceil(20);
        }
        count
    }

    /// Half the width of the interval, in a sample like this one with `count` articles.
    ///
    /// Differences are often skewed: mostly zero, with a few large ones. Their own spread then
    /// understates the noise, so the spread under shuffling is used wherever it is larger.
    fn reach(&self, count: usize, alpha: f64) -> f64 {
        if count < 2 {
            return f64::INFINITY;
        }
        let (seen, mean) = (self.count() as f64, self.difference());
        let observed = self.differences.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
            / (seen - 1.0).max(1.0);
        let count = count as f64;
        let variance_of_sum =
            observed.max(self.shuffled_variance / seen) * count + self.imaginary_variance;
        student_t(count - 1.0, alpha) * variance_of_sum.sqrt() / count
    }
}

/// The value that Student's t passes, on either side, with a chance of `alpha`.
pub fn student_t(degrees: f64, alpha: f64) -> f64 {
    let x = beta_quantile(alpha, degrees / 2.0, 0.5);
    (degrees * (1.0 - x) / x).sqrt()
}

/// Clopper and Pearson's exact interval for a proportion. Each end misses with a chance of `alpha / 2`.
pub fn binomial_interval(hits: u64, trials: u64, alpha: f64) -> Interval {
    let (hits, misses) = (hits as f64, (trials - hits) as f64);
    Interval {
        low: if hits == 0.0 { 0.0 } else { beta_quantile(alpha / 2.0, hits, misses + 1.0) },
        high: if misses == 0.0 {
            1.0
        } else {
            beta_quantile(1.0 - alpha / 2.0, hits + 1.0, misses)
        },
    }
}

pub(crate) fn beta_quantile(probability: f64, a: f64, b: f64) -> f64 {
    probability.inv_inc_beta(a, b, a.ln_beta(b))
}

//! Values recorded from SciPy 1.17.1.

use katachi_api::Interval;
use katachi_task::compare::statistics::{Paired, binomial_interval, student_t};

fn assert_close(ours: Interval, low: f64, high: f64) {
    assert!(
        (ours.low - low).abs() < 1e-8 && (ours.high - high).abs() < 1e-8,
        "{ours:?} is not {low} to {high}"
    );
}

/// `stats.t.isf(alpha / 2, degrees)`
#[test]
fn students_t() {
    for (degrees, alpha, expected) in [
        (1.0, 0.05, 12.706204736174705),
        (4.0, 0.01, 4.604094871349993),
        (29.0, 0.05 / 7.0, 2.894473713480871),
        (99.0, 0.05 / 11.0, 2.90385778243672),
        (1999.0, 0.001, 3.2954005769273773),
    ] {
        assert!((student_t(degrees, alpha) - expected).abs() < 1e-7, "{degrees} degrees");
    }
}

/// `stats.binomtest(hits, trials).proportion_ci(1 - alpha)`
#[test]
fn exact_binomial_intervals() {
    assert_close(binomial_interval(0, 300, 0.1), 0.0, 0.009936081944523173);
    assert_close(binomial_interval(7, 20, 0.05), 0.1539092047845412, 0.5921885345328283);
    assert_close(binomial_interval(41, 60, 0.05 / 7.0), 0.5029867466551273, 0.831430515396313);
    assert_close(binomial_interval(12, 12, 0.01), 0.643054083417572, 1.0);
}

/// `stats.ttest_rel(candidate, mean of the baselines).confidence_interval(0.99)`
#[test]
fn a_paired_interval() {
    let scores = [
        [0.62, 0.60, 0.71],
        [0.55, 0.57, 0.49],
        [0.70, 0.69, 0.88],
        [0.41, 0.43, 0.40],
        [0.66, 0.66, 0.79],
        [0.58, 0.61, 0.52],
        [0.73, 0.70, 0.90],
        [0.50, 0.52, 0.61],
    ];
    assert_close(
        Paired::of_scores(scores).interval(0.01),
        -0.06580315446201945,
        0.1995531544620195,
    );
}

/// The statistic of `stats.permutation_test(permutation_type="samples")`, give or take `t` times
/// the standard deviation of its exact null distribution.
#[test]
fn a_paired_interval_where_shuffling_shows_more_noise() {
    let scores =
        [[0.2, 0.8, 0.6], [0.9, 0.3, 0.7], [0.1, 0.7, 0.5], [0.6, 0.2, 0.5], [0.4, 1.0, 0.75]];
    assert_close(
        Paired::of_scores(scores).interval(0.05),
        -0.34767555156884566,
        0.5276755515688456,
    );
}

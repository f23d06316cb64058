use katachi_task::{defect_bound, sample_size};

#[test]
fn bounds_are_those_of_the_binomial_distribution() {
    let cases =
        [(0, 300, 0.009_936), (1, 300, 0.015_715), (1, 60, 0.076_640), (0, 0, 1.0), (5, 5, 1.0)];
    for (defects, read, bound) in cases {
        assert!((defect_bound(defects, read) - bound).abs() < 1e-6, "{defects} of {read}");
    }
    assert!((0.514..0.516).contains(&defect_bound(1500, 3000)));
}

#[test]
fn a_sample_without_defects_meets_its_target() {
    assert_eq!(sample_size(0.01), 300);
    for target in (1..=500).map(|per_mille| f64::from(per_mille) / 1000.0) {
        assert!(defect_bound(0, sample_size(target)) <= target, "{target}");
    }
}

#[test]
fn bounds_hold_at_the_extremes_and_grow_with_each_defect() {
    for read in [1, 2, 7, 300, 3_000, 60_000] {
        let root = |chance: f64| chance.powf(1.0 / read as f64);
        assert!((defect_bound(0, read) - (1.0 - root(0.05))).abs() < 1e-9, "{read}");
        assert!((defect_bound(read - 1, read) - root(0.95)).abs() < 1e-9, "{read}");
        let bounds = (0..=read).map(|defects| defect_bound(defects, read));
        assert!(bounds.is_sorted_by(|fewer, more| fewer < more), "{read}");
    }
}

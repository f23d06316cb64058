//! Telling a real difference between two versions from the model's own noise.
//!
//! Every measure is a difference within one article, so that the variety of articles cancels out.
//! If the candidate is the same as the baseline, the three replies to an article are
//! interchangeable, and each such difference is zero on average.

mod arms;
mod distance;
mod fields;
pub mod statistics;

use katachi_api::{
    Cause, ChangedArticle, Comparison, Interval, Measure, MeasureKind, Money, Preference, Usage,
    Verdict, Votes,
};
use serde_json::Value;

use self::fields::Field;
use self::statistics::{Paired, binomial_interval};

/// The chance of any false finding, over all of an experiment's measures together.
const FALSE_FINDINGS: f64 = 0.05;
/// "Within noise" promises that no difference larger than this is hiding in the sample.
const MARGIN: f64 = 0.1;
const CHANGED_SHOWN: usize = 10;

/// One article's first attempts, in the order of the arms.
pub struct Case {
    pub id: String,
    pub title: String,
    pub trials: [Trial; 3],
    /// What people say the output should be. It may have only some of the fields.
    pub reference: Option<Value>,
}

#[derive(Clone)]
pub struct Trial {
    pub output: Result<Value, Cause>,
    pub flagged: bool,
    pub usage: Usage,
    pub cost: Money,
    pub millis: Option<u64>,
}

/// A measure before its interval, whose width depends on how many measures there are.
struct Sample {
    kind: MeasureKind,
    field: Option<String>,
    paired: Paired,
}

pub fn compare(cases: &[Case], votes: Votes) -> Comparison {
    let (fields, unmatched_fields) = fields::gather(cases);
    let samples = samples(cases, &fields);
    // Bonferroni's correction. The votes always have a share, so that the other intervals stay
    // as they are when voting starts.
    let alpha = FALSE_FINDINGS / (samples.len() + 1) as f64;
    let measures: Vec<_> = samples.iter().map(|sample| sample.measure(alpha)).collect();
    let preference = preference(votes, alpha);

    let findings: Vec<_> = measures
        .iter()
        .map(|measure| measure.finding)
        .chain([preference.finding])
        .flatten()
        .collect();
    let needed = articles_needed(cases.len(), &samples, alpha);
    let verdict = match (findings.contains(&Verdict::Better), findings.contains(&Verdict::Worse)) {
        (true, false) => Verdict::Better,
        (false, true) => Verdict::Worse,
        _ if !findings.is_empty() => Verdict::Different,
        _ if needed.is_some() => Verdict::Inconclusive,
        _ => Verdict::WithinNoise,
    };
    Comparison {
        verdict,
        articles: cases.len() as u64,
        articles_needed: needed.filter(|_| verdict == Verdict::Inconclusive),
        arms: arms::figures(cases, &fields),
        measures,
        preference,
        unmatched_fields,
        changed_most: changed_most(cases, &fields),
    }
}

fn samples(cases: &[Case], fields: &[Field]) -> Vec<Sample> {
    let rate = |cases: &mut dyn Iterator<Item = &Case>, happened: fn(&Trial) -> bool| {
        Paired::of_rates(cases.map(|case| case.trials.each_ref().map(happened)))
    };
    let usable = |trial: &Trial| trial.output.is_ok();
    let mut all_usable = cases.iter().filter(|case| case.trials.iter().all(usable));
    let mut samples = vec![
        Sample { kind: MeasureKind::Usable, field: None, paired: rate(&mut cases.iter(), usable) },
        Sample {
            kind: MeasureKind::Flagged,
            field: None,
            paired: rate(&mut all_usable, |trial| trial.flagged),
        },
    ];
    for field in fields {
        let sample = |kind, paired| Sample { kind, field: Some(field.path.clone()), paired };
        samples.push(sample(
            MeasureKind::Distance,
            Paired::of_distances(field.distances.iter().flatten().copied()),
        ));
        let scored = field.scores.iter().filter_map(|[a, repeat, b]| {
            Some([a.as_ref()?.score, repeat.as_ref()?.score, b.as_ref()?.score])
        });
        samples.push(sample(MeasureKind::Reference, Paired::of_scores(scored)));
    }
    samples.retain(|sample| sample.paired.count() > 0);
    samples
}

impl Sample {
    fn measure(&self, alpha: f64) -> Measure {
        let interval = self.paired.interval(alpha);
        let (above, below) = match self.kind {
            MeasureKind::Usable | MeasureKind::Reference => (Verdict::Better, Verdict::Worse),
            MeasureKind::Flagged => (Verdict::Worse, Verdict::Better),
            // Distance alone says nothing about quality.
            MeasureKind::Distance => (Verdict::Different, Verdict::Different),
        };
        Measure {
            kind: self.kind,
            field: self.field.clone(),
            articles: self.paired.count() as u64,
            baseline: self.paired.baseline(),
            candidate: self.paired.candidate(),
            interval,
            finding: finding(interval, 0.0, above, below),
        }
    }
}

fn preference(votes: Votes, alpha: f64) -> Preference {
    let decided = votes.baseline + votes.candidate;
    let interval = binomial_interval(votes.candidate, decided, alpha);
    Preference {
        votes,
        win_rate: (decided > 0).then(|| votes.candidate as f64 / decided as f64),
        interval,
        finding: finding(interval, 0.5, Verdict::Better, Verdict::Worse),
    }
}

fn finding(
    interval: Interval,
    no_difference: f64,
    above: Verdict,
    below: Verdict,
) -> Option<Verdict> {
    (interval.low > no_difference)
        .then_some(above)
        .or((interval.high < no_difference).then_some(below))
}

/// About how many articles would narrow the intervals to the margin, unless they are there already.
///
/// Only measures that every article can feed count. A field that few outputs have, or a reference
/// that few articles have, would ask for more articles than would help.
fn articles_needed(articles: usize, samples: &[Sample], alpha: f64) -> Option<u64> {
    const WHEN_NOTHING_IS_KNOWN: u64 = 100;
    let common = samples
        .iter()
        .filter(|s| s.kind != MeasureKind::Reference && s.paired.count() * 2 >= articles);
    let needed = common.map(|sample| {
        let growth = sample.paired.count_for(MARGIN, alpha) as f64 / sample.paired.count() as f64;
        (articles as f64 * growth).ceil() as u64
    });
    match needed.max() {
        Some(needed) => (needed > articles as u64).then(|| needed.next_multiple_of(10)),
        None => Some(WHEN_NOTHING_IS_KNOWN),
    }
}

fn changed_most(cases: &[Case], fields: &[Field]) -> Vec<ChangedArticle> {
    let mut moved: Vec<_> = (0..cases.len())
        .filter_map(|index| {
            let distances =
                Paired::of_distances(fields.iter().filter_map(|field| field.distances[index]));
            (distances.count() > 0)
                .then(|| (&cases[index], distances.candidate(), distances.baseline()))
        })
        .filter(|(_, distance, noise)| distance > noise)
        .collect();
    moved.sort_by(|a, b| (b.1 - b.2).total_cmp(&(a.1 - a.2)));
    let shown = moved.into_iter().take(CHANGED_SHOWN).filter_map(|(case, distance, noise)| {
        let [baseline, _, candidate] =
            case.trials.each_ref().map(|trial| trial.output.clone().ok());
        let (id, title) = (case.id.clone(), case.title.clone());
        Some(ChangedArticle {
            id,
            title,
            distance,
            noise,
            baseline: baseline?,
            candidate: candidate?,
            diff: Vec::new(),
        })
    });
    shown.collect()
}

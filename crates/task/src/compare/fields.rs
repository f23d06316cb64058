//! The outputs of an experiment, field by field.

use serde_json::Value;

use super::Case;
use super::distance::{Profile, Score};

/// Each list has an entry for each case.
pub(super) struct Field {
    pub(super) path: String,
    /// From the candidate to the baseline and its repeat, and between those. It takes three usable outputs.
    pub(super) distances: Vec<Option<[f64; 3]>>,
    /// Each arm against the reference.
    pub(super) scores: Vec<[Option<Score>; 3]>,
}

/// The fields, and the paths of those that only one side's outputs have.
pub(super) fn gather(cases: &[Case]) -> (Vec<Field>, Vec<String>) {
    let (mut of_baseline, mut of_candidate) = (Vec::new(), Vec::new());
    for Case { trials: [a, repeat, b], .. } in cases {
        [a, repeat]
            .into_iter()
            .flat_map(|trial| &trial.output)
            .for_each(|output| note_paths(output, &[], &mut of_baseline));
        b.output.iter().for_each(|output| note_paths(output, &[], &mut of_candidate));
    }
    let mut paths = of_baseline.clone();
    paths.extend(of_candidate.iter().filter(|path| !of_baseline.contains(path)).cloned());

    let both_have_outputs = !of_baseline.is_empty() && !of_candidate.is_empty();
    let unmatched = paths.iter().filter(|path| {
        both_have_outputs && of_baseline.contains(path) != of_candidate.contains(path)
    });
    (
        paths.iter().map(|path| field(path, cases)).collect(),
        unmatched.map(|path| path.join(".")).collect(),
    )
}

/// Objects are opened. A list is one field, since its members have no fixed places.
fn note_paths<'a>(value: &'a Value, path: &[&'a str], paths: &mut Vec<Vec<&'a str>>) {
    match value {
        Value::Object(members) => {
            members
                .iter()
                .for_each(|(key, member)| note_paths(member, &[path, &[key]].concat(), paths));
        }
        _ if paths.iter().any(|known| known == path) => {}
        _ => paths.push(path.to_vec()),
    }
}

fn field(path: &[&str], cases: &[Case]) -> Field {
    fn at<'a>(output: &'a Value, path: &[&str]) -> Option<&'a Value> {
        path.iter().try_fold(output, |value, key| value.get(key))
    }
    let outputs = cases.iter().flat_map(|case| &case.trials).flat_map(|trial| &trial.output);
    let numbers = outputs.filter_map(|output| at(output, path)?.as_f64());
    let (least, most) =
        numbers.fold((f64::MAX, f64::MIN), |(least, most), n| (least.min(n), most.max(n)));
    let range = (most - least).max(f64::MIN_POSITIVE);

    let (mut distances, mut scores) = (Vec::new(), Vec::new());
    for case in cases {
        let profiles = case
            .trials
            .each_ref()
            .map(|trial| Some(Profile::of(at(trial.output.as_ref().ok()?, path))));
        distances.push(match &profiles {
            [Some(a), Some(repeat), Some(b)] => {
                Some([b.distance(a, range), b.distance(repeat, range), a.distance(repeat, range)])
            }
            _ => None,
        });
        let wanted = case.reference.as_ref().and_then(|reference| at(reference, path));
        let wanted = wanted.map(|wanted| Profile::of(Some(wanted)));
        scores.push(profiles.map(|profile| Some(profile?.score(wanted.as_ref()?, range))));
    }
    Field { path: path.join("."), distances, scores }
}

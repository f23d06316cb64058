//! The corpus, and the means to seed defects into it and count what is caught.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::read::GzDecoder;
use serde::de::DeserializeOwned;

/// The rules were developed on the odd lines. The even ones are only measured, so that their
/// figures hold for new text: do not tune a rule to them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Half {
    Odd,
    Even,
}

pub fn read<T: DeserializeOwned>(file: &str, half: Half, most: usize) -> Option<Vec<T>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(file);
    let Ok(file) = File::open(&path) else {
        eprintln!("skipped: {} is absent", path.display());
        return None;
    };
    let lines = BufReader::new(GzDecoder::new(file)).lines().skip(half as usize).step_by(2);
    Some(lines.take(most).map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect())
}

/// The same choices on every run.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.below(choices.len())].clone())
    }
}

/// Prints each rate as it is measured, and fails only at the end.
pub struct Scores {
    half: Half,
    failures: Vec<String>,
}

impl Scores {
    pub fn new(half: Half) -> Self {
        Self { half, failures: Vec::new() }
    }

    /// Each trial gives `Err`, with what to show of it, if the checks got it wrong.
    pub fn allow(
        &mut self,
        percent: usize,
        name: &str,
        trials: impl Iterator<Item = Result<(), String>>,
    ) {
        let trials: Vec<_> = trials.collect();
        let wrong: Vec<_> = trials.iter().filter_map(|trial| trial.as_ref().err()).collect();
        let rate = 100.0 * wrong.len() as f64 / trials.len() as f64;
        let line = format!(
            "{:?} | {name} | {} wrong of {} | {rate:.1}%",
            self.half,
            wrong.len(),
            trials.len()
        );
        println!("{line}");
        if self.half == Half::Odd {
            wrong.iter().take(25).for_each(|shown| println!("    {shown}"));
        }
        if trials.len() < 50 || wrong.len() * 100 > trials.len() * percent {
            self.failures.push(line);
        }
    }

    pub fn finish(self) {
        assert!(self.failures.is_empty(), "{:#?}", self.failures);
    }
}

pub fn sentences(text: &str) -> Vec<&str> {
    text.split_inclusive('。').flat_map(|part| part.split_inclusive(". ")).collect()
}

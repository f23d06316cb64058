//! The comparison of an experiment's arms.

mod measures;
mod scipy;
mod simulation;

use katachi_api::{Cause, Money, Usage};
use katachi_task::compare::{Case, Trial};
use serde_json::Value;

fn case(outputs: [Result<Value, Cause>; 3]) -> Case {
    let trial = |output| Trial {
        output,
        flagged: false,
        usage: Usage { input: 1000, output: 100, ..Usage::default() },
        cost: Money::from_nanos(1_000_000),
        millis: Some(2000),
    };
    Case { id: String::new(), title: String::new(), trials: outputs.map(trial), reference: None }
}

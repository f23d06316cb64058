use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{RunId, Sample, SignOff};

use super::Context;
use super::terminal::{confirm, tell};

#[derive(clap::Args)]
pub(super) struct Args {
    run: RunId,

    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
}

pub(super) async fn publish(Args { run, yes }: Args, cx: &Context) -> Result<ExitCode> {
    tell(evidence(&cx.engine.sign_off(&cx.actor, run).await?));
    confirm(&format!("Publish the unflagged outputs of run {run}?"), yes)?;
    cx.out.print(&cx.engine.publish(&cx.actor, run).await?, |done| {
        format!("{} published", done.published)
    })
}

pub(super) async fn unpublish(Args { run, yes }: Args, cx: &Context) -> Result<ExitCode> {
    confirm(&format!("Take back the publication of run {run}?"), yes)?;
    cx.out.print(&cx.engine.unpublish(&cx.actor, run).await?, |done| {
        format!("{} reverted", done.reverted)
    })
}

fn evidence(SignOff { sample, ready, held, uncovered, .. }: &SignOff) -> String {
    let mut lines =
        vec![format!("{ready} outputs are ready, and {held} flagged ones are held for review.")];
    if let Some(sample @ Sample { read, size, defects, bound, target, .. }) = sample {
        lines.push(match (sample.is_read(), sample.is_whole()) {
            (false, _) => format!("Only {read} of the sample's {size} are read, so there is no bound on the defect rate."),
            (true, true) => format!("Every unflagged output has been read, and {defects} were defective."),
            (true, false) => format!(
                "{defects} of the sample's {size} were defective: at most {:.2}% with 95% confidence, which {} the target of {:.2}%.",
                (bound * 10_000.0).ceil() / 100.0,
                if sample.passes() { "meets" } else { "misses" },
                target * 100.0,
            ),
        });
        if *uncovered > 0 {
            lines.push(format!("The sample does not cover {uncovered} outputs that were freed or made after it was drawn."));
        }
    }
    lines.join("\n")
}

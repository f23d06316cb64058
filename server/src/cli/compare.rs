use std::process::ExitCode;

use anyhow::Result;
use futures::TryFutureExt;
use futures::future::try_join_all;
use katachi_api::{
    ArmFigures, ArmPlan, Compare, Comparison, Contender, ExperimentPlan, ExperimentView, Measure,
    Money, OutputMode, Verdict,
};
use katachi_engine::Until;

use super::signals::on_shutdown;
use super::terminal::{confirm, table, tell};
use super::{Context, exit_code, plan, watch};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    what: plan::Args,

    /// The baseline's version, as in `1`, or in another output mode, as in `1:native`
    #[arg(value_parser = contender)]
    a: Contender,

    /// The candidate's version
    #[arg(value_parser = contender)]
    b: Contender,

    /// Use a saved article set instead of a selection
    #[arg(long, value_name = "NAME")]
    set: Option<String>,

    /// Save the articles as a set of this name
    #[arg(long, value_name = "NAME")]
    save_set: Option<String>,

    /// A hard cap on the three runs together [default: as the plan suggests]
    #[arg(long, value_name = "USD")]
    max_cost: Option<Money>,

    /// Launch without asking
    #[arg(long, short)]
    yes: bool,
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    let compare = Compare {
        selection: args.what.selection()?,
        task: args.what.task,
        baseline: args.a,
        candidate: args.b,
        set: args.set,
        save_set: args.save_set,
        max_cost_usd: args.max_cost,
    };
    let plan = cx.engine.plan_experiment(&cx.actor, &compare).await?;
    tell(describe_plan(&plan, args.max_cost));
    confirm("\nLaunch the experiment?", args.yes)?;

    let launched = cx.engine.launch_experiment(&cx.actor, &compare).await?;
    let runs: Vec<_> = launched.runs.iter().map(|run| run.run).collect();
    let stop = on_shutdown()?;
    let work = try_join_all(runs.iter().map(|&run| cx.engine.work(Until::Settled(run), &stop)));
    watch::with_bars(&runs, work.map_ok(drop), cx).await?;

    let view = cx.engine.experiment(&cx.actor, launched.experiment).await?;
    cx.out.print(&view, report)?;
    Ok(exit_code(view.comparison.is_some()))
}

fn contender(text: &str) -> Result<Contender, &'static str> {
    const FORM: &str = "expected a version's number, alone or with :native, :tool or :prompt";
    let (version, mode) =
        text.split_once(':').map_or((text, None), |(version, mode)| (version, Some(mode)));
    Ok(Contender {
        version: version.trim_start_matches('v').parse().map_err(|_| FORM)?,
        output_mode: mode.map(str::parse::<OutputMode>).transpose().map_err(|_| FORM)?,
    })
}

fn describe_plan(plan: &ExperimentPlan, cap: Option<Money>) -> String {
    let line = |ArmPlan { arm, version, model, output_mode, route, cost_usd }: &ArmPlan| {
        [
            arm.to_string(),
            version.to_string(),
            model.clone(),
            output_mode.to_string(),
            route.to_string(),
            cost_usd.to_string(),
        ]
    };
    let arms =
        table(["Arm", "Version", "Model", "Mode", "Route", "Cost"], plan.arms.iter().map(line));
    let cap = cap.unwrap_or(plan.suggested_cap_usd);
    format!("{} articles, for about {} and at most {cap}\n\n{arms}", plan.articles, plan.cost_usd)
}

fn report(view: &ExperimentView) -> String {
    let Some(comparison) = &view.comparison else {
        return view.summary.runs.iter().map(watch::summary).collect::<Vec<_>>().join("\n");
    };
    let arms = [
        "Arm",
        "Usable",
        "Invalid",
        "Hollow",
        "Truncated",
        "Flagged",
        "Characters",
        "Tokens out",
        "Seconds",
        "Per usable",
    ];
    let measures = ["Measure", "Baseline", "Candidate", "Difference", ""];
    format!(
        "{}\n\n{}\n\nExperiment {}, on {} articles, for {}: {}",
        table(arms, comparison.arms.iter().map(arm_line)),
        table(measures, comparison.measures.iter().map(measure_line)),
        view.summary.experiment,
        comparison.articles,
        view.summary.cost_usd,
        verdict(comparison),
    )
}

fn arm_line(arm: &ArmFigures) -> [String; 10] {
    let percent = |share: f64| format!("{:.0}%", share * 100.0);
    let known = |figure: Option<String>| figure.unwrap_or_else(|| "–".into());
    [
        arm.arm.to_string(),
        percent(arm.usable),
        percent(arm.invalid),
        percent(arm.hollow),
        percent(arm.truncated),
        known(arm.flagged.map(percent)),
        known(arm.characters.map(|characters| format!("{characters:.0}"))),
        format!("{:.0}", arm.output_tokens),
        known(arm.median_seconds.map(|seconds| format!("{seconds:.1}"))),
        known(arm.cost_per_usable_usd.map(|cost| cost.to_string())),
    ]
}

fn measure_line(measure: &Measure) -> [String; 5] {
    [
        format!("{} {}", measure.kind, measure.field.as_deref().unwrap_or_default()),
        format!("{:.3}", measure.baseline),
        format!("{:.3}", measure.candidate),
        format!("{:+.3} to {:+.3}", measure.interval.low, measure.interval.high),
        measure.finding.map(|finding| finding.to_string()).unwrap_or_default(),
    ]
}

fn verdict(comparison: &Comparison) -> String {
    match comparison.verdict {
        Verdict::Better => "the candidate is better.".into(),
        Verdict::Worse => "the candidate is worse.".into(),
        Verdict::Different => {
            "the candidate is different. Blind votes in the console can tell whether it is better."
                .into()
        }
        Verdict::WithinNoise => "the candidate is within noise.".into(),
        Verdict::Inconclusive => {
            format!(
                "inconclusive. About {} articles would tell.",
                comparison.articles_needed.unwrap_or_default()
            )
        }
    }
}

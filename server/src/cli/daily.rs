use std::process::ExitCode;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use katachi_api::{Automation, ChangeAutomation, Money};

use super::Context;

#[derive(clap::Args)]
pub(super) struct Automate {
    task: String,

    /// Process new and changed articles without anyone launching a run
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    runs: Option<bool>,

    /// Publish the unflagged outputs of automatic runs without review
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    publish: Option<bool>,

    /// The version that automatic runs use [at first: the latest]
    #[arg(long, value_name = "VERSION")]
    live: Option<u32>,

    /// The most that they may spend in a day [at first: 5]
    #[arg(long, value_name = "USD")]
    daily_cap: Option<Money>,
}

pub(super) async fn automate(
    args: Automate,
    Context { engine, actor, out }: &Context,
) -> Result<ExitCode> {
    let change = ChangeAutomation {
        runs: args.runs,
        publishes: args.publish,
        live_version: args.live,
        daily_cap_usd: args.daily_cap,
    };
    let automation = match change == ChangeAutomation::default() {
        true => engine.automation(actor, &args.task).await?,
        false => engine.change_automation(actor, &args.task, &change).await?,
    };
    out.print(&automation, in_words)
}

pub(super) async fn withdraw(ids: &[String], cx: &Context) -> Result<ExitCode> {
    let done = cx.engine.withdraw(&cx.actor, ids).await?;
    cx.out.print(&done, |done| format!("{} withdrawn", done.withdrawn))
}

fn in_words(it: &Automation) -> String {
    let switch = |on| if on { "on" } else { "off" };
    let mut lines = vec![
        format!("Automatic runs  {}", switch(it.runs)),
        format!("Publishing      {}", switch(it.publishes)),
        format!("Live version    {} (the latest is {})", it.live_version, it.latest_version),
        format!("Used today      {} of {}", it.used_today_usd, it.daily_cap_usd),
        format!("Articles        {} waiting, {} skipped", it.waiting, it.skipped),
    ];
    lines.extend(it.run.as_ref().map(|run| format!("Latest run      {} ({})", run.run, run.state)));
    lines.extend(it.problem.as_ref().map(|problem| format!("Cannot launch   {problem}")));
    lines.join("\n")
}

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use indicatif::{HumanCount, HumanDuration};
use katachi_api::{ModelOffer, Plan, RoutePlan, Selection, Timestamp};

use super::Context;
use super::terminal::table;

#[derive(clap::Args)]
#[group(id = "plan")]
pub(super) struct Args {
    pub(super) task: String,

    /// Only this many, newest first
    #[arg(long, value_name = "N", conflicts_with = "sample")]
    newest: Option<u32>,

    /// Only this many, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<u32>,

    /// Only the articles whose ids are in this file, one a line
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,

    /// Only articles published on or after this date
    #[arg(long, value_name = "DATE")]
    since: Option<Timestamp>,

    /// Only articles with this tag
    #[arg(long)]
    tag: Option<String>,

    /// Also articles that have a current output, paying for them again
    #[arg(long)]
    all: bool,
}

impl Args {
    pub(super) fn selection(&self) -> Result<Selection> {
        let read_ids = |path: &PathBuf| {
            let text =
                katachi_formats::read_text(path).with_context(|| path.display().to_string())?;
            anyhow::Ok(
                text.lines().map(str::trim).filter(|id| !id.is_empty()).map(Into::into).collect(),
            )
        };
        Ok(Selection {
            newest: self.newest,
            sample: self.sample,
            ids: self.ids.as_ref().map(read_ids).transpose()?,
            since: self.since,
            tag: self.tag.clone(),
            all: self.all,
        })
    }
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    let plan = cx.engine.plan(&cx.actor, &args.task, &args.selection()?).await?;
    cx.out.print(&plan, |plan| match plan.items {
        0 => describe(plan),
        _ => format!("{}\n\n{}", describe(plan), other_models(&plan.other_models)),
    })
}

pub(super) fn describe(plan: &Plan) -> String {
    let Plan { task, version, model, prices_as_of, tokens, recommended, reason, .. } = plan;
    let mut lines =
        vec![format!("{task}, version {version}, on {model}: {} articles", HumanCount(plan.items))];
    if plan.left_out > 0 {
        lines.push(format!("Left out: {}", HumanCount(plan.left_out)));
        lines.extend(
            plan.left_out_articles
                .iter()
                .map(|left| format!("  {} ({}): {}", left.id, left.reason, left.title)),
        );
    }
    if plan.items > 0 {
        lines.push(format!(
            "About {} tokens in and {} out for each, at the prices of {prices_as_of}\n",
            HumanCount(tokens.prefix + tokens.variable),
            HumanCount(tokens.output),
        ));
        let route = |priced: &RoutePlan| {
            let remark = match &priced.unavailable {
                Some(why) => format!("unavailable: {why}"),
                None if priced.route == *recommended => format!("recommended: {reason}"),
                None => String::new(),
            };
            let cost = priced.cost_usd.map(|cost| cost.to_string());
            let time = priced
                .seconds
                .map(|seconds| HumanDuration(Duration::from_secs(seconds)).to_string());
            [priced.route.to_string(), cost.unwrap_or_default(), time.unwrap_or_default(), remark]
        };
        lines.push(table(["Route", "Cost", "Time", ""], plan.routes.iter().map(route)));
    }
    lines.join("\n")
}

fn other_models(offers: &[ModelOffer]) -> String {
    let offer = |offer: &ModelOffer| {
        [offer.name.clone(), offer.cost_usd.to_string(), offer.route.to_string()]
    };
    table(["On other models", "Cost", "Route"], offers.iter().map(offer))
}

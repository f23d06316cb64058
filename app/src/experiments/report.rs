//! One experiment: its progress, and then its verdict.

use katachi_api::{
    ChangedArticle, Comparison, ExperimentId, ExperimentRow, ExperimentView, Permission,
    Preference, Verdict,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{contender, figures, href, new_href, percent, plot, use_experiment, verdict};
use crate::query::Query;
use crate::ui::{
    self, Button, Command, Look, Notice, PageHeader, Section, Tone, count, stat, words,
};
use crate::visit::may;
use crate::{CallError, articles, launch, runs};

#[server(endpoint = "console/experiment", input = Json)]
async fn read_experiment(experiment: ExperimentId) -> Result<ExperimentView, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.experiment(&actor, experiment).await?)
}

#[server(endpoint = "console/stop-experiment", input = Json)]
async fn stop_experiment(experiment: ExperimentId) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    engine.stop_experiment(&actor, experiment).await?;
    Ok(())
}

#[component]
pub fn ExperimentPage() -> AnyView {
    let (id, command) = (use_experiment(), Command::default());
    let experiment = Resource::new(move || id.get(), read_experiment);
    ui::refresh_while(experiment, |view| view.comparison.is_none());
    let stop = Callback::new(move |()| {
        let id = id.get();
        command.run(async move { stop_experiment(id).await });
    });
    ui::loaded(experiment, move |view| page(view, command, stop))
}

fn page(
    ExperimentView { summary, comparison }: ExperimentView,
    command: Command,
    stop: Callback<()>,
) -> AnyView {
    let title = t!(experiments.number, n = summary.experiment, task = summary.task);
    let sides = t!(
        experiments.against,
        candidate = contender(summary.candidate),
        baseline = contender(summary.baseline)
    );
    let lead = ui::group(
        "meta",
        parts![
            ui::span("", sides),
            ui::span("", summary.cost_usd.to_string()),
            ui::span("", words::actor(&summary.launched_by)),
            ui::time(summary.launched_at)
        ],
    );
    let stop = (comparison.is_none() && may(Permission::Experiment)).then(
        || view! { <Button label=t!(experiments.stop) disabled=command.busy on_click=stop /> },
    );
    let paused = summary.runs.iter().any(|run| run.pause.is_some()).then(|| {
        view! { <Notice tone=Tone::Warning title=t!(experiments.paused)>{ui::hint(t!(experiments.paused_text))}</Notice> }
    });
    let findings = comparison.map(|comparison| findings(&summary, comparison));
    view! {
        <PageHeader title parent=("/experiments", t!(experiments.title)) lead>{stop}</PageHeader>
        {command.refusal()}
        {paused}
        {findings}
        <Section title=t!(common.runs) note=t!(experiments.runs_note)>{runs::table(summary.runs)}</Section>
    }
    .into_any()
}

fn findings(summary: &ExperimentRow, comparison: Comparison) -> AnyView {
    let headline = headline(summary, &comparison);
    let Comparison { arms, measures, preference, unmatched_fields, changed_most, .. } = comparison;
    let unmatched = (!unmatched_fields.is_empty())
        .then(|| ui::hint(t!(experiments.unmatched, fields = unmatched_fields.join(", "))));
    let votes = votes(summary.experiment, &preference);
    let changed = (!changed_most.is_empty()).then(|| {
        let articles: Vec<_> = changed_most.into_iter().map(changed).collect();
        view! { <Section title=t!(experiments.changed) note=t!(experiments.changed_note)>{articles}</Section> }
    });
    view! {
        {headline}
        <Section title=t!(experiments.differences) note=t!(experiments.differences_note)>
            {plot::measures(measures)} {unmatched}
        </Section>
        <Section title=t!(experiments.first_attempts) note=t!(experiments.first_attempts_note)>{figures::table(&arms)}</Section>
        <Section title=t!(experiments.blind) note=t!(experiments.blind_note)>{votes}</Section>
        {changed}
    }
    .into_any()
}

/// The verdict in plain words, and the next step that follows from it.
fn headline(summary: &ExperimentRow, comparison: &Comparison) -> AnyView {
    let (tone, word) = verdict(comparison.verdict);
    let n = count(comparison.articles);
    let launch = (may(Permission::Launch) && summary.candidate.output_mode.is_none()).then(|| {
        ui::link_button(launch::href(&summary.task), t!(experiments.to_launch), Look::Plain)
    });
    let (text, next) = match comparison.verdict {
        Verdict::Better => (t!(experiments.means.better, n = n), launch),
        Verdict::Worse => (t!(experiments.means.worse, n = n), None),
        Verdict::Different => (t!(experiments.means.different, n = n), launch),
        Verdict::WithinNoise => (t!(experiments.means.within_noise, n = n), launch),
        Verdict::Inconclusive => {
            let needed = comparison.articles_needed.unwrap_or_default();
            let again = may(Permission::Experiment).then(|| {
                ui::link_button(
                    new_href(&again(summary, needed)),
                    t!(experiments.again, n = count(needed)),
                    Look::Plain,
                )
            });
            (t!(experiments.means.inconclusive, n = n, needed = count(needed)), again)
        }
    };
    view! {
        <section class="verdict" data-tone=tone.name() aria-label=t!(experiments.verdict)>
            <h2>{word}</h2>
            <p>{text}</p>
            {next}
        </section>
    }
    .into_any()
}

fn again(summary: &ExperimentRow, size: u64) -> Query {
    let query = Query::default().with("task", &summary.task).with("size", size);
    [("baseline", summary.baseline), ("candidate", summary.candidate)].into_iter().fold(
        query,
        |query, (name, side)| {
            let mode = side.output_mode.map_or("", Into::into);
            query.with(name, side.version).with(&format!("{name}_mode"), mode)
        },
    )
}

fn votes(
    experiment: ExperimentId,
    Preference { votes, win_rate, interval, .. }: &Preference,
) -> AnyView {
    let range = t!(experiments.range, low = percent(interval.low), high = percent(interval.high));
    let figures = win_rate.map(|rate| {
        ui::stats(vec![
            stat(t!(experiments.win_rate), percent(rate), range),
            stat(t!(experiments.arms.candidate), count(votes.candidate), ""),
            stat(t!(experiments.arms.baseline), count(votes.baseline), ""),
            stat(t!(experiments.tie), count(votes.ties), ""),
        ])
    });
    let vote =
        ui::link_button(format!("{}/blind", href(experiment)), t!(experiments.vote), Look::Plain);
    ui::group("stack", parts![figures, ui::group("cluster", vec![vote])])
}

fn changed(article: ChangedArticle) -> AnyView {
    let summary = t!(
        experiments.moved,
        title = articles::name(&article.title, &article.id),
        distance = percent(article.distance),
        noise = percent(article.noise)
    );
    let open = ui::link(articles::href(&article.id), t!(experiments.open_article));
    ui::fold(summary, ui::group("stack", vec![crate::review::diff::view(&article.diff), open]))
}

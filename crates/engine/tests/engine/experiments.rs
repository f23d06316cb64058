use katachi_api::*;
use serde_json::json;

use crate::world::*;

fn versions(baseline: u32, candidate: u32) -> Compare {
    let side = |version| Contender { version, output_mode: None };
    Compare {
        task: "summary".into(),
        baseline: side(baseline),
        candidate: side(candidate),
        selection: Selection::default(),
        set: None,
        save_set: None,
        max_cost_usd: None,
    }
}

fn of(size: u32, compare: Compare) -> Compare {
    Compare { selection: Selection { sample: Some(size), ..Selection::default() }, ..compare }
}

/// Works through the arms in turn, with these faults for the candidate alone.
async fn conduct(world: &World, compare: &Compare, faults: &[&str]) -> ExperimentView {
    let launched = world.engine.launch_experiment(&world.admin, compare).await.unwrap();
    for (run, faults) in launched.runs.iter().zip([&[], &[], faults]) {
        world.faults(faults);
        world.finish(run.run).await;
    }
    world.faults(&[]);
    world.engine.experiment(&world.admin, launched.experiment).await.unwrap()
}

async fn articles_of(world: &World, run: RunId) -> Vec<String> {
    world.export(Some(run)).await.into_iter().map(|line| line.id).collect()
}

#[tokio::test]
async fn an_experiment_changes_nothing_that_is_due_reviewed_or_published() {
    let world = World::with_articles(30, &[]).await;
    // An article that a run is holding can be in an experiment too.
    let held = world
        .launch(Launch {
            selection: Selection { newest: Some(25), ..Default::default() },
            ..by(Route::OnDemand)
        })
        .await;
    let before = world.coverage().await;
    let view = conduct(&world, &of(20, versions(1, 1)), &[]).await;

    let runs = &view.summary.runs;
    assert!(runs.iter().all(|run| run.usable == 20), "{runs:#?}");
    assert_eq!(articles_of(&world, runs[0].run).await, articles_of(&world, runs[2].run).await);
    assert!(world.export(Some(runs[2].run)).await.iter().all(|line| line.output.is_some()));
    assert_eq!(world.engine.publish(&world.admin, runs[2].run).await.unwrap().published, 0);
    assert_eq!(TaskCoverage { cost_usd: Money::ZERO, ..world.coverage().await }, before);
    assert_eq!(world.coverage().await.cost_usd, view.summary.cost_usd);
    let listed = world.engine.runs(&world.admin, &Paging::default()).await.unwrap().items;
    assert_eq!((listed.len(), listed[0].run, world.due().await), (1, held, 5));

    let comparison = view.comparison.unwrap();
    assert_eq!(comparison.verdict, Verdict::Inconclusive);
    assert!(comparison.articles_needed > Some(20) && comparison.arms[0].median_seconds.is_some());
}

#[tokio::test]
async fn a_hollow_candidate_is_worse_and_no_retry_hides_it() {
    let world = World::with_articles(150, &[]).await;
    world.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
    assert_eq!(world.engine.latest_verdict(&world.admin, "summary", 2).await.unwrap(), None);
    let view = conduct(&world, &versions(1, 2), &["hollow=66", "server-error=3"]).await;

    let Comparison { verdict, articles, arms, .. } = view.comparison.unwrap();
    assert_eq!(
        (verdict, articles, arms[2].hollow, arms[0].hollow),
        (Verdict::Worse, 100, 0.66, 0.0)
    );
    // It spends fewer tokens, and still costs more for each output that can be used.
    assert!(arms[2].output_tokens < arms[0].output_tokens);
    assert!(arms[2].cost_per_usable_usd > arms[0].cost_per_usable_usd);
    // The server's errors were tried again, and the model's were not.
    assert_eq!(world.sandbox.ledger().calls.len(), 303);
    assert_eq!(
        world.engine.latest_verdict(&world.admin, "summary", 2).await.unwrap(),
        Some(view.summary)
    );
}

#[tokio::test]
async fn an_output_mode_is_tried_without_saving_a_version() {
    let world = World::with_articles(5, &[]).await;
    let candidate = Contender { version: 1, output_mode: Some(OutputMode::Prompt) };
    // Only prompt mode can come back in a code fence.
    let view = conduct(&world, &Compare { candidate, ..versions(1, 1) }, &["code-fence"]).await;
    assert_eq!(view.comparison.unwrap().arms[2].flagged, Some(1.0));
    assert_eq!(world.engine.tasks(&world.admin).await.unwrap()[0].number, 1);
    assert_eq!(world.engine.latest_verdict(&world.admin, "summary", 1).await.unwrap(), None);
}

#[tokio::test]
async fn a_saved_set_outlasts_changes_to_the_archive() {
    let world = World::with_articles(20, &[]).await;
    let saving = Compare { save_set: Some("難しい記事".into()), ..of(4, versions(1, 1)) };
    let first = world.engine.launch_experiment(&world.admin, &saving).await.unwrap();
    assert_eq!(
        world.engine.launch_experiment(&world.admin, &saving).await.unwrap_err(),
        Error::NameTaken
    );
    world.import((20..200).map(article)).await;

    let reusing = Compare { set: saving.save_set, ..versions(1, 1) };
    let second = world.engine.launch_experiment(&world.admin, &reusing).await.unwrap();
    assert_eq!(
        articles_of(&world, first.runs[0].run).await,
        articles_of(&world, second.runs[0].run).await
    );
    assert_eq!(world.engine.article_sets(&world.admin).await.unwrap()[0].articles, 4);
}

#[tokio::test]
async fn the_cap_is_hard_and_comes_out_of_the_persons_budget() {
    let world = World::with_articles(100, &[]).await;
    let engineer = world.person(Role::Engineer).await;
    let capped = |cap| Compare { max_cost_usd: Some(dollars(cap)), ..versions(1, 1) };
    let refused = world.engine.launch_experiment(&engineer, &capped(900.0)).await.unwrap_err();
    assert!(
        matches!(refused, Error::BudgetSpent { needed_usd, .. } if needed_usd == dollars(900.0))
    );

    let launched = world.engine.launch_experiment(&engineer, &capped(0.3)).await.unwrap();
    assert_eq!(world.engine.budget(&engineer).await.unwrap().used_usd, dollars(0.3));
    for run in &launched.runs {
        world.finish(run.run).await;
    }
    let view = world.engine.experiment(&engineer, launched.experiment).await.unwrap();
    assert!(
        view.summary.cost_usd <= dollars(0.3)
            && (1..100).contains(&view.comparison.unwrap().articles)
    );
    assert_eq!(world.engine.budget(&engineer).await.unwrap().used_usd, view.summary.cost_usd);
}

#[tokio::test]
async fn a_stopped_experiment_is_judged_on_what_it_has() {
    let world = World::with_articles(5, &[]).await;
    let id =
        world.engine.launch_experiment(&world.admin, &versions(1, 1)).await.unwrap().experiment;
    assert_eq!(world.engine.experiment(&world.admin, id).await.unwrap().comparison, None);
    world.engine.stop_experiment(&world.admin, id).await.unwrap();
    let listed = world.engine.experiments(&world.admin, &Paging::default()).await.unwrap().items;
    assert_eq!(listed[0].verdict, Some(Verdict::Inconclusive));
}

#[tokio::test]
async fn blind_votes_find_their_arm_whichever_side_it_was_on() {
    let world = World::with_articles(30, &[]).await;
    world
        .save("summary", |save| {
            save.source.user = save.source.user.replace("<title>", "<title>新版 ")
        })
        .await
        .unwrap();
    let view = conduct(&world, &versions(1, 2), &[]).await;
    assert_eq!(view.summary.verdict, Some(Verdict::Different));

    let (id, mut choices) = (view.summary.experiment, Vec::new());
    while let Some(pair) = world.engine.blind_pair(&world.admin, id).await.unwrap() {
        let choice =
            if pair.left.to_string().contains("新版") { Choice::Left } else { Choice::Right };
        let vote = Vote { article: pair.article, choice };
        world
            .engine
            .vote(&world.admin, id, &Vote { choice: Choice::Tie, ..vote.clone() })
            .await
            .unwrap();
        world.engine.vote(&world.admin, id, &vote).await.unwrap();
        let latecomer = Actor { name: "latecomer".into(), ..world.admin.clone() };
        world.engine.vote(&latecomer, id, &Vote { choice: Choice::Tie, ..vote }).await.unwrap();
        choices.push(choice);
    }
    assert!(choices.contains(&Choice::Left) && choices.contains(&Choice::Right));
    let comparison = world.engine.experiment(&world.admin, id).await.unwrap().comparison.unwrap();
    assert_eq!(comparison.preference.votes, Votes { baseline: 0, candidate: 30, ties: 0 });
    assert_eq!(comparison.verdict, Verdict::Better);
}

#[tokio::test]
async fn tags_are_scored_against_the_articles_own() {
    let world = World::new().await;
    world.import((0..3).map(|n| json!({ "id": n, "title": "Notes", "body": "We use Rust here.", "tags": ["rust", "unlisted"] }))).await;
    let view = conduct(&world, &Compare { task: "tags".into(), ..versions(1, 1) }, &[]).await;
    let arms = view.comparison.unwrap().arms;
    assert!(arms.iter().all(|arm| arm.reference[0].recall == Some(0.5)), "{arms:#?}");
}

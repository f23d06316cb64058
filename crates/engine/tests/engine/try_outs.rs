use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use katachi_api::*;
use katachi_sandbox::Options;
use serde_json::Value;

use crate::world::*;

async fn source(world: &World, task: &str) -> TaskSource {
    world.engine.version(&world.admin, task, None).await.unwrap().source
}

async fn preview(world: &World, source: TaskSource) -> Preview {
    world.engine.preview(&world.admin, &AskPreview { source, article: None }).await.unwrap()
}

async fn worst_case(world: &World) -> Money {
    preview(world, source(world, "summary").await).await.rendered.unwrap().worst_case_usd.unwrap()
}

async fn on(world: &World, articles: &[&str]) -> TryOut {
    let articles = articles.iter().map(|id| id.to_string()).collect();
    TryOut { task: Some("summary".into()), source: source(world, "summary").await, articles }
}

/// The streamed text and the verdict for each article.
async fn try_out(world: &World, actor: &Actor, ask: &TryOut) -> Result<Vec<(String, Tried)>> {
    let events: Vec<_> = world.engine.try_out(actor, ask).await?.try_collect().await?;
    let of = |id: &String| {
        let mut streamed = String::new();
        for event in &events {
            match event {
                TryOutEvent::Text { article, text } if article == id => streamed += text,
                TryOutEvent::Verdict(it) if it.article == *id => return (streamed, *it.clone()),
                _ => {}
            }
        }
        panic!("{id} has no verdict");
    };
    Ok(ask.articles.iter().map(of).collect())
}

#[tokio::test]
async fn a_preview_shows_each_form_of_the_request_and_spends_nothing() {
    let world = World::with_articles(3, &[]).await;
    let Preview { problems, variables, rendered, .. } =
        preview(&world, source(&world, "tags").await).await;
    assert_eq!(problems, []);
    for name in ["article.body", "outputs.summary.summary_ja", "references.tags[].name"] {
        assert!(variables.contains(&name.to_owned()), "{name} is not among {variables:?}");
    }
    let rendered = rendered.unwrap();
    assert!(rendered.article == "a2" && rendered.user.contains("KZ000002"));
    assert!(rendered.prefix_tokens > rendered.variable_tokens);

    let json = |request: &ExactRequest| serde_json::from_str::<Value>(&request.body).unwrap();
    let [invoke, converse, line] = &Vec::from_iter(rendered.requests.iter().map(json))[..] else {
        panic!("{:?}", rendered.requests)
    };
    assert!(invoke["output_config"]["format"]["schema"].is_object());
    assert!(
        converse["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"].is_string()
    );
    assert_eq!(&line["modelInput"], invoke);
    assert!(world.sandbox.ledger().calls.is_empty());
}

#[tokio::test]
async fn a_preview_lists_problems_by_file() {
    let world = World::with_articles(1, &[]).await;
    type Edit = fn(&mut TaskSource);
    let edits: [(&str, Edit); 4] = [
        ("user.md", |source| source.user += "{{ article.titel }}"),
        ("user.md", |source| source.user += "{{ outputs.tags.tags }}"),
        ("schema.json", |source| source.schema.truncate(40)),
        ("task.toml", |source| source.settings.model = "nobody.model".into()),
    ];
    for (file, edit) in edits {
        let mut source = source(&world, "summary").await;
        edit(&mut source);
        let preview = preview(&world, source).await;
        assert_eq!((&*preview.problems[0].file, preview.rendered), (file, None));
    }
}

#[tokio::test]
async fn every_dialect_streams_its_answer_and_the_cost_is_booked() {
    let world = World::with_articles(2, &[]).await;
    let (editor, mut spent) = (world.person(Role::Editor).await, Money::ZERO);
    let mut ask = on(&world, &["a0", "a1"]).await;
    let claude = ask.source.settings.model.clone();
    for model in [&*claude, "openai.gpt-oss-120b-1:0", "global.amazon.nova-2-lite-v1:0"] {
        ask.source.settings.model = model.into();
        let tried = try_out(&world, &editor, &ask).await.unwrap();
        for (number, (streamed, verdict)) in tried.into_iter().enumerate() {
            assert_eq!(serde_json::from_str(&streamed).ok(), verdict.output, "{model}");
            assert!(verdict.output.unwrap().to_string().contains(&format!("KZ00000{number}")));
            assert!(verdict.usage.unwrap().output > 0 && verdict.cost_usd > Money::ZERO);
            spent += verdict.cost_usd;
        }
    }
    assert_eq!(world.engine.budget(&editor).await.unwrap().used_usd, spent);
    assert_eq!(world.engine.overview(&editor).await.unwrap().cost_usd, spent);
    assert_eq!(world.due().await, 2);
}

#[tokio::test]
async fn a_broken_stream_counts_as_spent_and_a_throttled_call_does_not() {
    let world = World::with_articles(1, &[]).await;
    let (editor, worst) = (world.person(Role::Editor).await, worst_case(&world).await);
    let mut spent = Money::ZERO;
    for (fault, cost) in
        [("throttle", Money::ZERO), ("stream-error", worst), ("dropped-connection", worst)]
    {
        world.faults(&[fault]);
        let (_, verdict) =
            try_out(&world, &editor, &on(&world, &["a0"]).await).await.unwrap().remove(0);
        spent += cost;
        assert!(verdict.failure.is_some(), "{fault}");
        assert_eq!((verdict.cost_usd, verdict.budget.used_usd), (cost, spent), "{fault}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_budget_is_hard_and_a_reader_who_leaves_has_spent_the_worst_case() {
    let latency = Duration::from_mins(5);
    let world = World::with_sandbox(Options { latency, ..Default::default() }).await;
    world.import((0..4).map(article)).await;
    let (editor, worst) = (world.person(Role::Editor).await, worst_case(&world).await);
    let (engine, daily_usd) = (&world.engine, worst.times(7, 2));
    assert!(engine.set_budget(&editor, &SetBudget { daily_usd }).await.is_err());
    engine.set_budget(&world.admin, &SetBudget { daily_usd }).await.unwrap();

    let all = engine.try_out(&editor, &on(&world, &["a0", "a1", "a2", "a3"]).await).await;
    let Err(Error::BudgetSpent { needed_usd, budget }) = all else { panic!("it was sent") };
    assert_eq!((needed_usd, budget.left()), (worst.times(4, 1), daily_usd));

    let one = on(&world, &["a0"]).await;
    let tries = futures::stream::iter(0..10).map(|_| engine.try_out(&editor, &one));
    let sent = tries.buffer_unordered(10).filter(|it| std::future::ready(it.is_ok())).count().await;
    assert_eq!(sent, 3);
    assert_eq!(engine.budget(&editor).await.unwrap().used_usd, worst.times(3, 1));

    assert!(engine.try_out(&world.person(Role::Engineer).await, &one).await.is_ok());
    world.clock.advance(Duration::from_hours(24));
    assert_eq!(engine.budget(&editor).await.unwrap().left(), daily_usd);
}

#[tokio::test]
async fn a_try_out_is_judged_by_the_checks_of_its_task() {
    let world = World::with_articles(1, &[]).await;
    let engineer = world.person(Role::Engineer).await;
    let style = HouseStyle { max_sentence_words: Some(3), ..HouseStyle::default() };
    let checks = Checks { style, ..Checks::default() };
    world.engine.save_checks(&engineer, "summary", &checks).await.unwrap();

    let is_flagged = async |ask: TryOut| {
        let (_, tried) = try_out(&world, &engineer, &ask).await.unwrap().remove(0);
        tried.flags.iter().any(|flag| flag.check == Check::SentenceLength.to_string())
    };
    let ask = on(&world, &["a0"]).await;
    assert!(is_flagged(ask.clone()).await);
    assert!(!is_flagged(TryOut { task: Some("unsaved".into()), ..ask }).await);
}

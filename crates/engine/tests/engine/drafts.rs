use katachi_api::*;

use crate::world::*;

/// Saves the actor's draft of `summary`, made from the draft they have or else the latest version.
async fn edit(world: &World, actor: &Actor, change: impl FnOnce(&mut TaskSource)) -> DraftRow {
    let mut save = match world.engine.draft(actor, "summary", &actor.name).await {
        Ok(DraftView { draft, source }) => {
            SaveDraft { source, based_on: draft.based_on, seen: Some(draft.changed_at) }
        }
        Err(_) => {
            let latest = world.engine.version(actor, "summary", None).await.unwrap();
            SaveDraft { source: latest.source, based_on: latest.version.number, seen: None }
        }
    };
    change(&mut save.source);
    world.engine.save_draft(actor, "summary", &save).await.unwrap().unwrap()
}

fn step(draft: &DraftRow, note: &str) -> DraftStep {
    DraftStep { seen: draft.changed_at, note: note.into(), keep_outputs_current: false }
}

async fn waiting(world: &World, actor: &Actor) -> Vec<DraftState> {
    let overview = world.engine.overview(actor).await.unwrap();
    overview.waiting_drafts.iter().map(|draft| draft.state).collect()
}

#[tokio::test]
async fn an_editors_draft_is_returned_once_and_then_becomes_a_version() {
    let world = World::new().await;
    let (editor, engineer) = (world.person(Role::Editor).await, world.person(Role::Engineer).await);
    let engine = &world.engine;

    let draft = edit(&world, &editor, |source| source.system += "敬体で書いてください。\n").await;
    assert_eq!(engine.drafts(&engineer).await.unwrap(), []);
    assert!(engine.accept_draft(&engineer, "summary", "editor", &step(&draft, "")).await.is_err());
    engine.submit_draft(&editor, "summary", &step(&draft, "Polite")).await.unwrap();
    assert_eq!(waiting(&world, &engineer).await, [DraftState::Submitted]);
    assert_eq!(waiting(&world, &editor).await, []);
    assert_eq!(
        engine.accept_draft(&editor, "summary", "editor", &step(&draft, "")).await,
        Err(Error::Forbidden { permission: Permission::SaveVersions })
    );

    engine.return_draft(&engineer, "summary", "editor", &step(&draft, "Why?")).await.unwrap();
    assert_eq!(waiting(&world, &editor).await, [DraftState::Returned]);
    let draft = edit(&world, &editor, |source| source.system += "読者は技術者です。\n").await;
    assert_eq!((&*draft.remark, draft.returned_by.as_deref()), ("Why?", Some("engineer")));

    engine.submit_draft(&editor, "summary", &step(&draft, "For engineers")).await.unwrap();
    let saved = engine.accept_draft(&engineer, "summary", "editor", &step(&draft, "")).await;
    let VersionRow { number, author, note, .. } = saved.unwrap().version;
    assert_eq!((number, &*author, &*note), (2, "editor", "For engineers"));
    assert_eq!(engine.drafts(&editor).await.unwrap(), []);
}

#[tokio::test]
async fn text_that_its_caller_has_not_seen_is_neither_accepted_nor_overwritten() {
    let world = World::new().await;
    let (editor, engineer) = (world.person(Role::Editor).await, world.person(Role::Engineer).await);
    let engine = &world.engine;
    let first = edit(&world, &editor, |source| source.system += "One.\n").await;
    engine.submit_draft(&editor, "summary", &step(&first, "")).await.unwrap();
    let stale = engine.draft(&engineer, "summary", "editor").await.unwrap().source;

    let second = edit(&world, &editor, |source| source.system += "Two.\n").await;
    assert_eq!(second.state, DraftState::Editing);
    engine.submit_draft(&editor, "summary", &step(&second, "")).await.unwrap();
    let old = step(&first, "");
    let accepted = engine.accept_draft(&engineer, "summary", "editor", &old).await;
    assert_eq!(accepted, Err(Error::DraftChanged));
    assert_eq!(engine.discard_draft(&editor, "summary", &old).await, Err(Error::DraftChanged));
    assert_eq!(engine.restore_version(&editor, "summary", 1, None).await, Err(Error::DraftChanged));
    let mut save = SaveDraft { source: stale, based_on: 1, seen: Some(first.changed_at) };
    assert_eq!(engine.save_draft(&editor, "summary", &save).await, Err(Error::DraftChanged));

    // A save that is repeated because its answer was lost.
    save.source.system += "Two.\n";
    let again = engine.save_draft(&editor, "summary", &save).await.unwrap().unwrap();
    assert_eq!(again.changed_at, second.changed_at);
}

#[tokio::test]
async fn a_merge_keeps_both_peoples_text_and_a_clash_cannot_be_saved() {
    let world = World::new().await;
    let (editor, engine) = (world.person(Role::Editor).await, &world.engine);
    let draft = edit(&world, &editor, |source| {
        source.system += "Mine.\n";
        source.user.insert_str(0, "Read this.\n");
        source.settings.temperature = Some(0.5);
        source.references.insert("mine.txt".into(), "a".into());
    });
    let draft = draft.await;
    let theirs = world.save("summary", |save| {
        save.source.system += "Theirs.\n";
        save.source.user += "Now answer.\n";
        save.source.settings.max_tokens = Some(1234);
        save.source.references.insert("theirs.txt".into(), "b".into());
    });
    theirs.await.unwrap();
    let refused = engine.submit_draft(&editor, "summary", &step(&draft, "")).await;
    assert!(matches!(refused, Err(Error::VersionConflict { latest: 2, .. })), "{refused:?}");

    let draft = engine.merge_draft(&editor, "summary", &step(&draft, "")).await.unwrap().unwrap();
    let merged = engine.draft(&editor, "summary", "editor").await.unwrap().source;
    assert!(merged.user.starts_with("Read this.\n") && merged.user.ends_with("Now answer.\n"));
    assert_eq!((merged.settings.temperature, merged.settings.max_tokens), (Some(0.5), Some(1234)));
    assert_eq!(Vec::from_iter(merged.references.keys()), ["mine.txt", "theirs.txt"]);
    let clash =
        "<<<<<<< your draft\nMine.\n=======\nTheirs.\n>>>>>>> version 2, by (command line)\n";
    assert!(merged.system.ends_with(clash), "{}", merged.system);
    let refused = engine.submit_draft(&editor, "summary", &step(&draft, "")).await;
    assert!(matches!(refused, Err(Error::InvalidTask { .. })), "{refused:?}");

    let draft = edit(&world, &editor, |it| it.system = it.system.replace(clash, "Ours.\n")).await;
    engine.submit_draft(&editor, "summary", &step(&draft, "")).await.unwrap();
}

#[tokio::test]
async fn any_two_versions_are_compared_and_an_old_one_is_restored() {
    let world = World::new().await;
    let (engineer, engine) = (world.person(Role::Engineer).await, &world.engine);
    for line in ["要約は短く書いてください。\n", "要約は詳しく書いてください。\n"]
    {
        world.save("summary", |save| save.source.system = line.into()).await.unwrap();
    }
    let diff = engine.diff_versions(&engineer, "summary", 2, 3).await.unwrap();
    let [FileDiff { file, hunks, omitted: 0 }] = &diff[..] else { panic!("{diff:?}") };
    let lines = Vec::from_iter(hunks.concat().into_iter().map(|it| (it.old, it.pieces.join("|"))));
    assert_eq!(file, "system.md");
    assert_eq!(
        lines,
        [
            (Some(1), "要約は|短|く書いてください。".into()),
            (None, "要約は|詳し|く書いてください。".into())
        ]
    );
    assert_eq!(engine.diff_versions(&engineer, "summary", 0, 1).await.unwrap().len(), 4);

    let draft = engine.restore_version(&engineer, "summary", 1, None).await.unwrap().unwrap();
    let back = engine.diff_versions(&engineer, "summary", 3, 1).await;
    assert_eq!(engine.diff_draft(&engineer, "summary", "engineer").await, back);
    engine.accept_draft(&engineer, "summary", "engineer", &step(&draft, "Back")).await.unwrap();
    assert_eq!(engine.diff_versions(&engineer, "summary", 1, 4).await.unwrap(), []);
    assert_eq!(engine.restore_version(&engineer, "summary", 1, None).await, Ok(None));
}

#[tokio::test]
async fn a_new_task_starts_as_a_draft_under_a_name_that_is_free() {
    let world = World::new().await;
    let (engineer, engine) = (world.person(Role::Engineer).await, &world.engine);
    let start = async |task: &str, starter: &str| {
        engine
            .start_task(&engineer, &StartTask { task: task.into(), starter: starter.into() })
            .await
    };
    let draft = start("見出し", "tags").await.unwrap();
    assert_eq!(engine.tasks(&engineer).await.unwrap().len(), 3);
    for name in ["見出し", "tags"] {
        assert_eq!(start(name, "summary").await, Err(Error::TaskExists { task: name.into() }));
    }
    assert!(matches!(start("../x", "summary").await, Err(Error::Invalid { .. })));
    let saved = engine.accept_draft(&engineer, "見出し", "engineer", &step(&draft, "")).await;
    assert_eq!(saved.unwrap().version.number, 1);
    let checks = engine.checks(&engineer, "見出し").await.unwrap();
    assert_eq!(checks.references.len(), 1);
    assert_eq!(Ok(checks), engine.checks(&engineer, "tags").await);
}

//! What changed between two sets of a task's files.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use katachi_api::{Actor, DiffLine, FileDiff, Permission, Result, TaskSource};
use similar::{DiffOp, InlineChange, InlineChangeMode, InlineChangeOptions, TextDiff};

use crate::store::internal;
use crate::{Engine, off_thread};

const CONTEXT_LINES: usize = 2;
const MAX_LINES_PER_FILE: usize = 2000;
/// After this long, a diff is still right but no longer the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

impl Engine {
    /// The files that differ between two versions. Version 0 has no files.
    pub async fn diff_versions(
        &self,
        actor: &Actor,
        task: &str,
        from: u32,
        to: u32,
    ) -> Result<Vec<FileDiff>> {
        actor.require(Permission::Read)?;
        let old = match from {
            0 => None,
            _ => Some(self.load_version(task, Some(from)).await?.source),
        };
        let new = self.load_version(task, Some(to)).await?.source;
        off_thread(move || diff(old.as_ref(), &new)).await?
    }

    /// What a draft changes in the version that it started from.
    pub async fn diff_draft(
        &self,
        actor: &Actor,
        task: &str,
        author: &str,
    ) -> Result<Vec<FileDiff>> {
        let view = self.draft(actor, task, author).await?;
        let base = self.base_of(&view.draft).await?;
        off_thread(move || diff(base.as_ref(), &view.source)).await?
    }
}

fn diff(old: Option<&TaskSource>, new: &TaskSource) -> Result<Vec<FileDiff>> {
    let deadline = Instant::now() + PATIENCE;
    let (old, new) = (old.map(files).transpose()?.unwrap_or_default(), files(new)?);
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let changed = names.into_iter().filter(|name| old.get(*name) != new.get(*name));
    let diffs = changed.map(|name| {
        let [old, new] = [&old, &new].map(|side| side.get(name).map_or("", String::as_str));
        diff_file(name, old, new, deadline)
    });
    Ok(diffs.collect())
}

fn files(source: &TaskSource) -> Result<BTreeMap<String, String>> {
    let settings = toml::to_string(&source.settings).map_err(internal)?;
    let texts = source.texts().map(|(file, text)| (file, text.clone()));
    Ok(texts.chain([("task.toml".into(), settings)]).collect())
}

fn diff_file(file: &str, old: &str, new: &str, deadline: Instant) -> FileDiff {
    let lines = TextDiff::configure().deadline(deadline).diff_lines(old, new);
    let within = |op: &DiffOp| {
        // Japanese has no spaces to tell its words apart.
        let has_spaces = lines.iter_changes(op).all(|line| line.value().is_ascii());
        let mode = if has_spaces { InlineChangeMode::Words } else { InlineChangeMode::Chars };
        *InlineChangeOptions::new().mode(mode).semantic_cleanup(true)
    };

    let mut diff = FileDiff { file: file.into(), hunks: Vec::new(), omitted: 0 };
    let mut room = MAX_LINES_PER_FILE;
    for group in lines.grouped_ops(CONTEXT_LINES) {
        let mut changes = group.iter().flat_map(|op| {
            lines.iter_inline_changes_with_options_deadline(op, within(op), Some(deadline))
        });
        let hunk: Vec<_> = changes.by_ref().take(room).map(|change| line(&change)).collect();
        room -= hunk.len();
        diff.omitted += changes.count() as u64;
        diff.hunks.extend((!hunk.is_empty()).then_some(hunk));
    }
    diff
}

fn line(change: &InlineChange<str>) -> DiffLine {
    let mut pieces = vec![String::new()];
    for &(changed, text) in change.values() {
        if changed != pieces.len().is_multiple_of(2) {
            pieces.push(String::new());
        }
        let last = pieces.len() - 1;
        pieces[last] += text.trim_end_matches(['\r', '\n']);
    }
    let number = |index: Option<usize>| index.map(|index| index as u32 + 1);
    DiffLine { old: number(change.old_index()), new: number(change.new_index()), pieces }
}

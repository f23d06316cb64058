//! Joins a draft with a version that was saved while it was being written.

use katachi_api::{Error, Result, TaskProblem, TaskSettings, TaskSource, message};
use serde_json::{Map, Value};
use similar::TextMerge;

use crate::store::internal;
use crate::tasks::Version;

/// How the lines around a clash begin, given the labels below.
const MARKERS: [&str; 2] = ["<<<<<<< your draft", ">>>>>>> version "];

/// `base` is what both started from. Two people who began a task of one name have none.
pub(super) fn merge(
    base: Option<&TaskSource>,
    draft: &TaskSource,
    latest: &Version,
) -> Result<TaskSource> {
    let (theirs, label) =
        (&latest.source, format!("version {}, by {}", latest.row.number, latest.row.author));
    let lines = |base: Option<&String>, ours: &String, theirs: &String| {
        TextMerge::from_lines(base.map_or("", String::as_str), ours.as_str(), theirs.as_str())
            .labels("", "your draft", &label)
            .to_string()
    };
    let names = draft.references.keys().chain(theirs.references.keys());
    let references = names.filter_map(|name| {
        let base = base.and_then(|base| base.references.get(name));
        let text = match (draft.references.get(name), theirs.references.get(name)) {
            (Some(ours), Some(theirs)) => lines(base, ours, theirs),
            // A file that one side removed stays if the other side changed it.
            (ours, theirs) => ours.or(theirs).filter(|text| Some(*text) != base)?.clone(),
        };
        Some((name.clone(), text))
    });
    Ok(TaskSource {
        settings: settings(base.map(|base| &base.settings), &draft.settings, &theirs.settings)?,
        system: lines(base.map(|base| &base.system), &draft.system, &theirs.system),
        user: lines(base.map(|base| &base.user), &draft.user, &theirs.user),
        schema: lines(base.map(|base| &base.schema), &draft.schema, &theirs.schema),
        references: references.collect(),
    })
}

/// Each setting is the draft's if the draft changed it, and otherwise the latest version's.
fn settings(
    base: Option<&TaskSettings>,
    ours: &TaskSettings,
    theirs: &TaskSettings,
) -> Result<TaskSettings> {
    let [base, ours, theirs] = [base, Some(ours), Some(theirs)].map(|side| serde_json::json!(side));
    let keys = [&ours, &theirs].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    let merged = keys.filter_map(|key| {
        let side = if ours[key] == base[key] { &theirs } else { &ours };
        Some((key.clone(), side.get(key)?.clone()))
    });
    serde_json::from_value(merged.collect()).map_err(internal)
}

/// A prompt with markers in it would compile, and be sent for every article.
pub(super) fn refuse_unmerged(source: &TaskSource) -> Result<()> {
    let message = message!(
        "two edits clash here; keep the text that you want, and delete the `<<<<<<<`, \
         `=======` and `>>>>>>>` lines",
        "ここで2つの編集が競合しています。残す内容を選び、`<<<<<<<`、`=======`、`>>>>>>>` \
         の行を削除してください",
    );
    let is_marker = |line: &str| MARKERS.iter().any(|marker| line.starts_with(marker));
    let problems = Vec::from_iter(source.texts().filter_map(|(file, text)| {
        let line = text.lines().position(is_marker)? as u32 + 1;
        Some(TaskProblem { file, line: Some(line), message: message.clone() })
    }));
    if problems.is_empty() { Ok(()) } else { Err(Error::InvalidTask { problems }) }
}

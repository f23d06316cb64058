//! What changed between two outputs, field by field and character by character.

use std::time::{Duration, Instant};

use katachi_api::{DiffPiece, FieldDiff};
use serde_json::{Map, Value};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the rest of a diff is coarse rather than minimal.
const PATIENCE: Duration = Duration::from_millis(500);
/// Different texts share letters by chance. A match of fewer bytes between two changes is left
/// out: up to five Latin letters, or one Japanese character.
const SHORTEST_MATCH_BYTES: usize = 6;

/// Only the fields that differ.
pub(crate) fn diff(before: &Value, after: &Value) -> Vec<FieldDiff> {
    let (mut old, mut new) = (Map::new(), Map::new());
    flatten(before, String::new(), &mut old);
    flatten(after, String::new(), &mut new);
    let deadline = Instant::now() + PATIENCE;
    let gone = old.keys().filter(|field| !new.contains_key(*field));
    let changed = new.keys().chain(gone).filter(|field| old.get(*field) != new.get(*field));
    let characters = |text: Option<&Value>| {
        text.and_then(Value::as_str).unwrap_or("").chars().collect::<Vec<_>>()
    };
    changed
        .map(|field| FieldDiff {
            field: field.clone(),
            pieces: pieces(&characters(old.get(field)), &characters(new.get(field)), deadline),
        })
        .collect()
}

/// The text of each field by its path. A list of plain values is one text, so that adding a tag
/// does not change all that follow it.
fn flatten(value: &Value, path: String, texts: &mut Map<String, Value>) {
    let below = |step: &str| if path.is_empty() { step.into() } else { format!("{path}.{step}") };
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| flatten(field, below(name), texts))
        }
        Value::Array(entries)
            if entries.iter().any(|entry| entry.is_object() || entry.is_array()) =>
        {
            for (index, entry) in entries.iter().enumerate() {
                flatten(entry, below(&index.to_string()), texts);
            }
        }
        Value::Array(entries) => {
            texts.insert(path, entries.iter().map(plain).collect::<Vec<_>>().join(" · ").into());
        }
        _ => _ = texts.insert(path, plain(value).into()),
    }
}

fn pieces(old: &[char], new: &[char], deadline: Instant) -> Vec<DiffPiece> {
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
    let (mut pieces, mut old_done, mut new_done) = (Vec::new(), 0, 0);
    let mut catch_up = |old_at: usize, new_at: usize, same: &[char]| {
        let (removed, added) = (&old[old_done..old_at], &new[new_done..new_at]);
        let kinds = [DiffPiece::Removed, DiffPiece::Added, DiffPiece::Same];
        let texts =
            kinds.into_iter().zip([removed, added, same]).filter(|(_, text)| !text.is_empty());
        pieces.extend(texts.map(|(kind, text)| kind(text.iter().collect())));
        (old_done, new_done) = (old_at + same.len(), new_at + same.len());
    };
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.tag() == DiffTag::Equal) {
        let same = &old[step.old_range()];
        let at_an_end = index == 0 || index + 1 == steps.len();
        if at_an_end || same.iter().map(|c| c.len_utf8()).sum::<usize>() >= SHORTEST_MATCH_BYTES {
            catch_up(step.old_range().start, step.new_range().start, same);
        }
    }
    catch_up(old.len(), new.len(), &[]);
    pieces
}

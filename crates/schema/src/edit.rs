//! Changes to JSON text that leave the author's formatting as it is.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::json::Node;

/// Replaces a range of bytes with new text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Applies edits that were made for `source`. They must be in order and must not overlap.
pub fn apply(source: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(source.len());
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&source[copied..edit.range.start]);
        edited.push_str(&edit.text);
        copied = edit.range.end;
    }
    edited + &source[copied..]
}

impl Edit {
    pub(crate) fn replace(range: &Range<usize>, text: impl Into<String>) -> Self {
        Self { range: range.clone(), text: text.into() }
    }

    pub(crate) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(&(at..at), text)
    }

    /// Adds a last entry to an object or array, spaced like the one before it.
    pub(crate) fn append(source: &str, container: &Node, entry: &str) -> Self {
        let Some(last) = container.last_entry() else {
            return Self::insert(container.inside(source).start, entry);
        };
        let space = line_break_before(source, last.start).unwrap_or(" ");
        Self::insert(last.end, format!(",{space}{}", entry.replace('\n', space)))
    }

    /// Gives an object's key a value, adding the key if it is absent.
    pub(crate) fn set(source: &str, object: &Node, key: &str, value: &str) -> Self {
        match object.get(key) {
            Some(old) => Self::replace(&old.range, value),
            None => Self::append(source, object, &format!("\"{key}\": {value}")),
        }
    }

    /// Removes the entry that starts at `start` from an object or array, with its comma.
    pub(crate) fn remove(source: &str, container: &Node, start: usize) -> Self {
        let index = container.entry_index(start);
        let previous = index.checked_sub(1).and_then(|index| container.entry(index));
        let range = match (previous, container.entry(index), container.entry(index + 1)) {
            (Some(previous), Some(entry), _) => previous.end..entry.end,
            (None, _, Some(next)) => start..next.start,
            _ => container.inside(source),
        };
        Self::replace(&range, "")
    }
}

pub(crate) fn in_order(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits
}

/// The line ending and indentation before `offset`, if nothing else precedes it on its line.
pub(crate) fn line_break_before(source: &str, offset: usize) -> Option<&str> {
    let before = source[..offset].trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    Some(&source[before.strip_suffix('\r').unwrap_or(before).len()..offset])
}

//! Cursor paging. A cursor is the sort key of the last row shown, so any depth costs the same.

use katachi_api::{Error, Page, Paging, Result};

/// The numbers of a list's sort key, if the caller asked to read on from somewhere.
pub(crate) fn cursor<const N: usize>(paging: &Paging) -> Result<Option<[i64; N]>> {
    let Some(text) = paging.cursor.as_deref().filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let numbers: Option<Vec<i64>> = text.split('_').map(|number| number.parse().ok()).collect();
    let key = numbers.and_then(|numbers| numbers.try_into().ok());
    key.map(Some).ok_or_else(|| Error::invalid("cursor", "not a cursor that this list gave out"))
}

/// How many rows to ask for: one more than the page, to learn whether the list goes on.
pub(crate) fn fetch_limit(paging: &Paging) -> usize {
    paging.limit() + 1
}

/// Makes a page from up to [`fetch_limit`] rows, each with its sort key.
pub(crate) fn page<T, const N: usize>(mut rows: Vec<([i64; N], T)>, paging: &Paging) -> Page<T> {
    let goes_on = rows.len() > paging.limit();
    rows.truncate(paging.limit());
    let last = rows.last().filter(|_| goes_on);
    Page {
        next_cursor: last.map(|(key, _)| key.map(|number| number.to_string()).join("_")),
        items: rows.into_iter().map(|(_, item)| item).collect(),
    }
}

//! What a person writes beside a decision or a draft.

use katachi_api::{Counted, Error, Result};

const MAX_CHARACTERS: usize = 2_000;

pub(crate) fn check_length(note: &str) -> Result<()> {
    if note.chars().count() > MAX_CHARACTERS {
        return Err(Error::TooMany { what: Counted::CharactersInANote, limit: MAX_CHARACTERS });
    }
    Ok(())
}

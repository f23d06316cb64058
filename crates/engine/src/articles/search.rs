//! Search by substring, because Japanese has no spaces to cut words at and many of its words have
//! only two characters.

use katachi_api::{Error, Result};

use super::fold;
use crate::store::{Db, Sql, sql};

const MAX_TERMS: usize = 8;
const MAX_CHARACTERS: usize = 500;

/// Conditions on the article `a` and its revision `r`: each term is somewhere in it or its outputs.
pub(super) fn matching(db: &Db, query: &str) -> Result<Sql> {
    let terms = terms(query);
    if terms.len() > MAX_TERMS || query.chars().count() > MAX_CHARACTERS {
        let limit = format!("{MAX_TERMS} words and {MAX_CHARACTERS} characters");
        return Err(Error::TooLarge { what: "the search".into(), limit });
    }
    Ok(terms.into_iter().fold(Sql::default(), |before, term| {
        // A Japanese keyboard often types ＡＷＳ for AWS.
        let folded = fold(term);
        let other_width = (folded != term.to_ascii_lowercase())
            .then(|| sql!("OR :found", found = holds(db, &folded)));
        sql!(
            ":before AND (:as_typed :other_width)",
            before,
            as_typed = holds(db, term),
            other_width
        )
    }))
}

/// The words, with what stands in double quotes kept whole.
fn terms(query: &str) -> Vec<&str> {
    let mut terms = Vec::new();
    for (index, part) in query.split(['"', '“', '”']).enumerate() {
        if index % 2 == 0 { terms.extend(part.split_whitespace()) } else { terms.push(part) }
    }
    terms
}

fn holds(db: &Db, term: &str) -> Sql {
    let like = |text: &str| {
        sql!(r":ilike :pattern ESCAPE '\'", ilike = db.ilike(), pattern = containing(text))
    };
    let quoted = serde_json::Value::from(term).to_string();
    // The JSON text is looked at first, since that is quick. A match there may be a field's name.
    sql!(
        "a.id :like OR r.title :like
         OR (SELECT body FROM revision_texts WHERE revision_id = a.revision_id) :like
         OR EXISTS (
            SELECT 1 FROM outputs o JOIN output_values x ON x.output_id = o.id
            WHERE o.article_key = a.key AND x.value :like_as_json
              AND EXISTS (SELECT 1 FROM (:strings) s WHERE s.text :like))",
        like = like(term),
        like_as_json = like(&quoted[1..quoted.len() - 1]),
        strings = db.json_strings(sql!("x.value")),
    )
}

/// A `LIKE` pattern in which every character of `text` stands for itself.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}

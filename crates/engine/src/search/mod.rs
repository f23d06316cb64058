//! Search by substring, because Japanese has no spaces to cut words at and many of its words have
//! only two characters.
//!
//! An index of short runs of characters rules out most articles, and the database reads the rest.
//! So the index never decides a result, and may trail: what it has not reached is simply read.

mod grams;
mod index;
mod segment;

use fixedbitset::FixedBitSet;
use katachi_api::{Error, Result};

use self::index::Index;
pub(crate) use self::index::WORTH_INDEXING;
use crate::articles::fold;
use crate::store::{Db, Sql, Store, sql};

const MAX_TERMS: usize = 8;
const MAX_CHARACTERS: usize = 500;

/// Each term, in the spellings of which any will do, must be in an article or its outputs.
pub(crate) struct Search(Vec<Vec<String>>);

impl Search {
    /// The terms are the words, with what stands in double quotes kept whole.
    pub(crate) fn parse(query: &str) -> Result<Self> {
        let mut terms = Vec::new();
        for (index, part) in query.split(['"', '“', '”']).enumerate() {
            if index % 2 == 0 { terms.extend(part.split_whitespace()) } else { terms.push(part) }
        }
        if terms.len() > MAX_TERMS || query.chars().count() > MAX_CHARACTERS {
            let limit = format!("{MAX_TERMS} words and {MAX_CHARACTERS} characters");
            return Err(Error::TooLarge { what: "the search".into(), limit });
        }
        let spellings = |term: &str| {
            // A Japanese keyboard often types ＡＷＳ for AWS.
            let mut spellings = vec![term.to_ascii_lowercase(), fold(term)];
            spellings.dedup();
            spellings
        };
        Ok(Self(terms.into_iter().map(spellings).collect()))
    }

    /// The keys of the articles that may match.
    pub(crate) async fn candidates(&self, store: &Store) -> Result<FixedBitSet> {
        let mut index = Index::open(store).await?;
        let mut candidates = index.every_article();
        for spellings in &self.0 {
            let mut with_term = FixedBitSet::new();
            for spelling in spellings {
                with_term |= index.articles_with(spelling).await?;
            }
            candidates &= with_term;
        }
        candidates |= index.articles_not_reached().await?;
        Ok(candidates)
    }

    /// Conditions on the article `a` and its revision `r` that hold if it does match.
    pub(crate) fn conditions(&self, db: &Db) -> Sql {
        self.0.iter().fold(Sql::default(), |before, spellings| {
            let any = spellings.iter().fold(sql!("FALSE"), |others, spelling| {
                sql!(":others OR :found", others, found = holds(db, spelling))
            });
            sql!(":before AND (:any)", before, any)
        })
    }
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

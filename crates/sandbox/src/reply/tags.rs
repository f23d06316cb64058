//! Chooses tags from a list in the system prompt.

use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;

use super::article::Article;
use crate::world::lock;

const SEARCHED_BYTES: usize = 6_000;
const KEPT_LISTS: usize = 8;
const FALLBACK_TAGS: usize = 3;

/// The lists seen lately. A run repeats one list of thousands of tags in every request.
#[derive(Default)]
pub struct TagLists(Mutex<Vec<Arc<TagList>>>);

struct TagList {
    source: String,
    tags: Vec<String>,
    searcher: Option<AhoCorasick>,
}

pub struct Choice {
    /// The tags that occur in the article, then the first others.
    pub tags: Vec<String>,
    /// How many of them a model would give if the schema let it.
    pub natural_count: usize,
}

impl TagLists {
    pub fn choose(&self, source: &str, article: &Article) -> Choice {
        let list = self.list(source);
        let text = format!(
            "{}\n{}",
            article.title,
            &article.body[..article.body.floor_char_boundary(SEARCHED_BYTES)]
        );
        let is_letter = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_boundary = |at: usize| at == 0 || !(is_letter(at - 1) && is_letter(at));
        let found: Vec<usize> = (list.searcher.iter())
            .flat_map(|searcher| searcher.find_overlapping_iter(&text))
            .filter(|found| is_boundary(found.start()) && is_boundary(found.end()))
            .map(|found| found.pattern().as_usize())
            .collect();
        let mut tags = Vec::new();
        let mut add = |index: usize| {
            if !tags.contains(&list.tags[index]) {
                tags.push(list.tags[index].clone());
            }
            tags.len()
        };
        let natural_count = found.into_iter().map(&mut add).last().unwrap_or(FALLBACK_TAGS);
        for index in 0..list.tags.len().min(32) {
            add(index);
        }
        Choice { tags, natural_count }
    }

    fn list(&self, source: &str) -> Arc<TagList> {
        let mut lists = lock(&self.0);
        if let Some(list) = lists.iter().find(|list| list.source == source) {
            return list.clone();
        }
        let lines = source
            .lines()
            .map(|line| line.trim().trim_start_matches("- "))
            .filter(|line| !line.is_empty());
        let tags: Vec<String> = lines.map(str::to_owned).collect();
        let list = Arc::new(TagList {
            source: source.to_owned(),
            searcher: AhoCorasick::new(&tags).ok(),
            tags,
        });
        lists.truncate(KEPT_LISTS - 1);
        lists.insert(0, list.clone());
        list
    }
}

//! One segment of the index: which of up to 2,048 texts have which grams.
//!
//! A gram's top bits pick its shard. A shard is a sorted list of postings, each the rest of a gram
//! and then a text's number, stored as the differences between them in LEB128.

use fixedbitset::FixedBitSet;

use super::grams::{GRAM_BITS, Gram, each_gram};

pub(super) const SHARDS: usize = 1 << (GRAM_BITS - REST_BITS);
const REST_BITS: u32 = 12;
const TEXT_BITS: u32 = 11;
pub(super) const MOST_TEXTS: usize = 1 << TEXT_BITS;
/// Bounds the memory for building a segment, and the time that writing it holds the database.
const MOST_POSTINGS: usize = 4_000_000;

pub(super) struct SegmentBuilder {
    shards: Vec<Vec<u32>>,
    article_keys: Vec<u64>,
    postings: usize,
    /// The grams of the text that is being added.
    seen: FixedBitSet,
}

pub(super) struct Segment {
    pub(super) shards: Vec<Vec<u8>>,
    pub(super) article_keys: Vec<u8>,
}

impl SegmentBuilder {
    pub(super) fn new() -> Self {
        Self {
            shards: vec![Vec::new(); SHARDS],
            article_keys: Vec::new(),
            postings: 0,
            seen: FixedBitSet::with_capacity(1 << GRAM_BITS),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.article_keys.len() == MOST_TEXTS || self.postings >= MOST_POSTINGS
    }

    pub(super) fn add(&mut self, article_key: u64, text: &str) {
        let mut grams = Vec::new();
        each_gram(text, |_, gram| {
            if !self.seen.put(gram as usize) {
                grams.push(gram);
            }
        });
        self.postings += grams.len();
        for gram in grams {
            self.seen.remove(gram as usize);
            self.shards[shard_of(gram)].push(first_posting(gram) | self.article_keys.len() as u32);
        }
        self.article_keys.push(article_key);
    }

    pub(super) fn finish(self) -> Segment {
        let packed = |mut postings: Vec<u32>| {
            postings.sort_unstable();
            let mut last = 0;
            pack(
                postings
                    .iter()
                    .map(|&posting| u64::from(posting - std::mem::replace(&mut last, posting))),
            )
        };
        Segment {
            shards: self.shards.into_iter().map(packed).collect(),
            article_keys: pack(self.article_keys),
        }
    }
}

pub(super) fn shard_of(gram: Gram) -> usize {
    (gram >> REST_BITS) as usize
}

/// The numbers of the texts that have `gram`, from its shard.
pub(super) fn texts_with(gram: Gram, shard: &[u8]) -> FixedBitSet {
    let first = first_posting(gram) as usize;
    let postings = unpack(shard).scan(0, |posting, difference| {
        *posting += difference;
        Some(*posting)
    });
    let numbers = postings.filter_map(|posting| posting.checked_sub(first));
    let mut texts = FixedBitSet::with_capacity(MOST_TEXTS);
    texts.extend(numbers.take_while(|&number| number < MOST_TEXTS));
    texts
}

fn first_posting(gram: Gram) -> u32 {
    (gram % (1 << REST_BITS)) << TEXT_BITS
}

fn pack(numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for number in numbers {
        leb128::write::unsigned(&mut bytes, number).expect("a vector takes any number of bytes");
    }
    bytes
}

pub(super) fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        leb128::read::unsigned(&mut bytes).ok().map(|number| number as usize)
    })
}

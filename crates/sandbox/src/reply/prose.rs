//! Believable text about one article. Each field carries on where the last one stopped.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rand::RngExt;

use super::article::{self, Article, Language};
use super::templates::{CONTENT, LEADS, PHRASES, Pair, TOPIC, VERDICTS};
use crate::dice::Dice;
use crate::tokens::first_characters;

const TITLE_CHARACTERS: usize = 60;

pub struct Prose<'a> {
    /// Taken by the first field that is written.
    title: Option<&'a str>,
    language: Language,
    sentences: std::vec::IntoIter<String>,
    terms: Vec<String>,
    /// How many templates each language has used, from a seeded start.
    used: [usize; 2],
    phrases_used: usize,
    /// What each pair of `_ja` and `_en` fields says, from its first half until its second.
    pairs: HashMap<String, Vec<[String; 2]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Phrase,
    Summary,
    Detail,
    Verdict,
}

impl Purpose {
    fn sentences(self) -> usize {
        match self {
            Self::Phrase | Self::Verdict => 1,
            Self::Summary => 2,
            Self::Detail => 5,
        }
    }

    pub fn of(field: &str) -> Self {
        let mentions = |words: &[&str]| words.iter().any(|word| field.contains(word));
        if mentions(&[
            "reason",
            "comment",
            "feedback",
            "rationale",
            "strength",
            "weakness",
            "improve",
            "suggest",
            "理由",
        ]) {
            Self::Verdict
        } else if mentions(&["detail", "body", "description", "explanation", "overview", "詳細"])
        {
            Self::Detail
        } else if mentions(&[
            "title", "headline", "name", "label", "keyword", "tag", "topic", "categor", "term",
            "名",
        ]) {
            Self::Phrase
        } else {
            Self::Summary
        }
    }
}

impl<'a> Prose<'a> {
    pub fn new(article: &Article<'a>, dice: &mut Dice) -> Self {
        let paragraphs = article.paragraphs();
        let language = Language::of(&(paragraphs.concat() + article.title));
        Self {
            title: Some(first_characters(article.title, TITLE_CHARACTERS))
                .filter(|title| !title.is_empty()),
            language,
            sentences: article::sentences(&paragraphs, language).into_iter(),
            terms: article::key_terms(article.title, &paragraphs),
            used: [dice.random_range(0..CONTENT.len() * VERDICTS.len()); 2],
            phrases_used: 0,
            pairs: HashMap::new(),
        }
    }

    pub fn article_language(&self) -> Language {
        self.language
    }

    /// One half of a pair such as `summary_ja` and `summary_en`. The halves say the same, so they
    /// use only templates. Gives nothing if these cannot meet `length`.
    pub fn write_half(
        &mut self,
        stem: &str,
        language: Language,
        length: &RangeInclusive<usize>,
    ) -> Option<String> {
        let purpose = Some(Purpose::of(stem)).filter(|purpose| *purpose != Purpose::Phrase)?;
        let title = self.title;
        let second_half = self.pairs.remove(stem);
        let is_first = second_half.is_none();
        let mut sentences = second_half
            .unwrap_or_else(|| (0..purpose.sentences()).map(|_| self.in_both(purpose)).collect());
        let gap = if language == Language::English { " " } else { "" };
        let text = loop {
            let halves: Vec<_> = sentences.iter().map(|both| &*both[language as usize]).collect();
            let text = halves.join(gap);
            if text.chars().count() <= *length.end() {
                break text;
            }
            sentences.pop();
        };
        if text.is_empty() || !length.contains(&text.chars().count()) {
            self.title = title;
            return None;
        }
        self.pairs.extend(is_first.then(|| (stem.into(), sentences)));
        Some(text)
    }

    fn in_both(&mut self, purpose: Purpose) -> [String; 2] {
        self.used[0] += 1;
        let turn = self.used[0];
        let title = self.title.take();
        [Language::Japanese, Language::English].map(|language| match title {
            Some(title) if language == Language::English && Language::of(title) != language => {
                // All that English can keep of a Japanese title is its names and numbers.
                let words =
                    title.split(|c: char| !c.is_ascii_alphanumeric() && !".-+#".contains(c));
                let words: Vec<_> =
                    words.filter(|word| word.contains(char::is_alphanumeric)).collect();
                fill(
                    LEADS,
                    turn,
                    language,
                    &if words.is_empty() { TOPIC[1].into() } else { words.join(" ") },
                )
            }
            Some(title) => fill(LEADS, turn, language, title),
            None => self.template(language, purpose, turn),
        })
    }

    /// Text whose number of characters is within `length`, in whole sentences where they fit.
    pub fn write(
        &mut self,
        language: Language,
        purpose: Purpose,
        length: RangeInclusive<usize>,
    ) -> String {
        let (shortest, longest) = length.into_inner();
        let mut text = match (self.title.take(), purpose) {
            (Some(title), Purpose::Phrase) => title.to_owned(),
            (Some(title), _) => Some(fill(LEADS, self.used[language as usize], language, title))
                .filter(|lead| lead.chars().count() <= longest)
                .unwrap_or_else(|| title.to_owned()),
            (None, Purpose::Phrase) => self.phrase(language),
            (None, _) => self.sentence(language, purpose, longest),
        };
        let wanted = purpose.sentences();
        let gap = if language == Language::English { " " } else { "" };
        let mut characters = text.chars().count();
        for written in 1.. {
            if written >= wanted && characters >= shortest {
                break;
            }
            let sentence =
                self.sentence(language, purpose, longest.saturating_sub(characters + gap.len()));
            let longer = characters + gap.len() + sentence.chars().count();
            if longer > longest && characters >= shortest {
                break;
            }
            text.extend([gap, &sentence]);
            characters = longer;
        }
        text.truncate(first_characters(&text, longest).len());
        text
    }

    /// The article's next sentence if it suits and has at most `room` characters, else a template.
    fn sentence(&mut self, language: Language, purpose: Purpose, room: usize) -> String {
        let fits =
            self.sentences.as_slice().first().is_some_and(|next| next.chars().count() <= room);
        if fits && language == self.language && purpose != Purpose::Verdict {
            return self.sentences.next().unwrap_or_default();
        }
        self.used[language as usize] += 1;
        self.template(language, purpose, self.used[language as usize])
    }

    fn template(&self, language: Language, purpose: Purpose, turn: usize) -> String {
        let term = self
            .terms
            .get(turn % self.terms.len().max(2))
            .map_or(TOPIC[language as usize], String::as_str);
        fill(if purpose == Purpose::Verdict { VERDICTS } else { CONTENT }, turn, language, term)
    }

    fn phrase(&mut self, language: Language) -> String {
        let turn = self.phrases_used;
        self.phrases_used += 1;
        self.terms.get(turn).cloned().unwrap_or_else(|| fill(PHRASES, turn, language, ""))
    }
}

fn fill(templates: &[Pair], turn: usize, language: Language, subject: &str) -> String {
    templates[turn % templates.len()][language as usize].replacen("{}", subject, 1)
}

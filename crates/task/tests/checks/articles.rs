//! The checks that need an article, on real articles with sentences taken from them.

use katachi_api::{Article, Check};
use katachi_task::fingerprint;
use serde_json::{Value, json};

use crate::corpus::{Dice, Half, Scores, read, sentences};
use crate::{SUMMARY, marks, raises};

const NAMES: [&str; 20] = [
    "Kubernetes",
    "PostgreSQL",
    "GraphQL",
    "Terraform",
    "MongoDB",
    "Redis",
    "Django",
    "Next.js",
    "TensorFlow",
    "AWS",
    "Java",
    "Deno",
    "iOS",
    "EC2",
    "Kafka",
    "Svelte",
    "FluxCache",
    "ZephyrDB",
    "Nginx",
    "OpenShift",
];

#[test]
fn odd_lines() {
    measure(Half::Odd);
}

#[test]
fn even_lines() {
    measure(Half::Even);
}

fn measure(half: Half) {
    let Some(articles) = read::<Article>("articles.jsonl.gz", half, 400) else { return };
    let mut dice = Dice(half as u64);
    let extracts: Vec<_> =
        articles.iter().filter_map(|article| Extract::of(article, &mut dice)).collect();
    let mut scores = Scores::new(half);

    let respelled = |name, respell: fn(char) -> char, scores: &mut Scores| {
        let trials = extracts.iter().map(|extract| {
            let text: String = extract.text.chars().map(respell).collect();
            let mut marks = marks(&SUMMARY, &extract.output(&text), Some(extract.article));
            marks.retain(|mark| mark.starts_with("unsupported"));
            marks.is_empty().then_some(()).ok_or(format!("{marks:?}"))
        });
        scores.allow(3, name, trials);
    };
    respelled("the article's own sentences", |c| c, &mut scores);
    let widen = |c: char| {
        if c.is_ascii_alphanumeric() { char::from_u32(c as u32 + 0xFEE0).unwrap() } else { c }
    };
    respelled("the same in full width", widen, &mut scores);

    let mut seeded = |name, check, spoil: fn(&Extract, &mut Dice) -> Option<String>| {
        let trials = extracts.iter().filter_map(|extract| {
            let text = spoil(extract, &mut dice)?;
            let flags = SUMMARY.check(&extract.output(&text), Some(extract.article));
            Some(raises(&flags, check).then_some(()).ok_or(text))
        });
        scores.allow(5, name, trials);
    };
    seeded("a number that the article lacks", Check::UnsupportedNumber, invented_number);
    seeded("a name that the article lacks", Check::UnsupportedName, invented_name);
    seeded("a copy of the title", Check::Copied, |Extract { article, .. }, dice| {
        Some(dice.pick(&["@", "@。", "「@」", " @.", "@について"])?.replace('@', &article.title))
    });

    let same = extracts.iter().map(|Extract { text, .. }| {
        let first = fingerprint(&json!({"detail": text, "score": 3}));
        let second = fingerprint(&json!({"score": 4, "detail": format!("{text}\n")}));
        (first.is_some() && first == second).then_some(()).ok_or(text.clone())
    });
    scores.allow(5, "the same output twice", same);
    scores.finish();
}

/// Up to three sentences of an article's prose, standing in for its summary.
struct Extract<'a> {
    article: &'a Article,
    text: String,
    japanese: bool,
}

impl<'a> Extract<'a> {
    fn of(article: &'a Article, dice: &mut Dice) -> Option<Self> {
        let is_prose = |s: &&str| {
            s.len() > 40 && s.ends_with(['。', ' ']) && !s.contains(['<', '[', ']', '{', '|', '`'])
        };
        let prose: Vec<_> = article.body.lines().flat_map(sentences).filter(is_prose).collect();
        let text = prose.iter().skip(dice.below(prose.len().max(1))).take(3).copied().collect();
        (!prose.is_empty()).then(|| Self {
            article,
            text,
            japanese: article.lang.as_deref() == Some("ja"),
        })
    }

    fn output(&self, text: &str) -> Value {
        json!({if self.japanese { "detail_ja" } else { "detail_en" }: text})
    }

    fn with_claim(&self, claims: [&[&str]; 2], subject: &str, dice: &mut Dice) -> Option<String> {
        let Article { title, body, tags, url, .. } = self.article;
        let article = format!("{title} {body} {tags:?} {url:?}").to_lowercase();
        let claim = dice.pick(claims[usize::from(self.japanese)])?.replace('@', subject);
        (!article.contains(&subject.to_lowercase())).then(|| format!("{}{claim}", self.text))
    }
}

fn invented_number(extract: &Extract, dice: &mut Dice) -> Option<String> {
    let (a, b) = (1 + dice.below(30), 11 + dice.below(89));
    let number = dice.pick(&[
        format!("{b}"),
        format!("{a}.{b}"),
        format!("{a}.{b}.1"),
        format!("{a},{b}0"),
        format!("20{b}"),
    ])?;
    extract.with_claim(
        [
            &["It reaches @.", "This needs v@ or later."],
            &["結果は@でした。", "v@ 以降が必要です。"],
        ],
        &number,
        dice,
    )
}

fn invented_name(extract: &Extract, dice: &mut Dice) -> Option<String> {
    let name = dice.pick(&NAMES)?;
    extract.with_claim(
        [
            &["It works with @.", "@ is supported too.", "It uses @'s client."],
            &["@にも対応します。", "内部で @ を使います。"],
        ],
        name,
        dice,
    )
}

//! Programs that spoil one side of a translation.

use std::sync::LazyLock;

use katachi_api::Check;
use regex::Regex;

use crate::corpus::{Dice, sentences};

pub struct Seed<'a> {
    /// The side to spoil, and its translation.
    pub own: &'a str,
    pub other: &'a str,
    pub japanese: bool,
    pub dice: &'a mut Dice,
}

/// Gives `None` where the text has nothing of its kind to spoil.
type Defect = (&'static str, Check, fn(Seed) -> Option<String>);

pub const DEFECTS: [Defect; 17] = [
    ("the other language", Check::WrongLanguage, |seed| Some(seed.other.into())),
    ("a sentence left untranslated", Check::WrongLanguage, untranslated),
    ("a third language", Check::WrongLanguage, third_language),
    ("a copy of the other field", Check::Copied, copy),
    ("a phrase that loops", Check::Repetition, looping),
    ("a sentence said again", Check::Repetition, said_again),
    ("cut in mid-sentence", Check::CutOff, cut),
    ("leaked JSON", Check::LeakedMarkup, leaked_json),
    ("leaked markup", Check::LeakedMarkup, leaked_markup),
    ("refusal wording", Check::Refusal, refusal),
    ("over half of the sentences lost", Check::LengthMismatch, shortened),
    ("padded to over twice the length", Check::LengthMismatch, padded),
    ("a digit changed", Check::NumberMismatch, digit_changed),
    ("a number ten times as large", Check::NumberMismatch, tenfold),
    ("a number dropped", Check::NumberMismatch, number_dropped),
    ("a number added", Check::NumberMismatch, number_added),
    ("a version that differs", Check::NumberMismatch, version_changed),
];

impl Seed<'_> {
    /// Puts `extra` before, between or after the sentences.
    fn insert(&mut self, extra: &str) -> String {
        let mut sentences = sentences(self.own);
        let spaced = if self.japanese { extra.into() } else { format!(" {extra} ") };
        sentences.insert(self.dice.below(sentences.len() + 1), &spaced);
        sentences.concat().trim().replace("  ", " ")
    }

    fn replace_or_insert(&mut self, choices: &[&str]) -> Option<String> {
        let extra = self.dice.pick(choices)?;
        Some(if self.dice.below(2) == 0 { extra.into() } else { self.insert(extra) })
    }

    /// Rewrites one of the matches of `pattern`.
    fn rewrite(
        &mut self,
        pattern: &Regex,
        with: impl Fn(&str, &mut Dice) -> String,
    ) -> Option<String> {
        let found = self.dice.pick(&Vec::from_iter(pattern.find_iter(self.own)))?;
        let new = with(found.as_str(), self.dice);
        Some([&self.own[..found.start()], &new, &self.own[found.end()..]].concat())
    }
}

fn untranslated(mut seed: Seed) -> Option<String> {
    let sentence = seed.dice.pick(&sentences(seed.other))?;
    Some(seed.insert(sentence.trim()))
}

fn third_language(mut seed: Seed) -> Option<String> {
    let korean = "이 글에서는 새로운 기능을 설명합니다.";
    let chinese = [
        "本文介绍了如何使用这个框架构建应用。",
        "该版本修复了多个问题，并提高了性能。",
        "本文說明了如何在專案中設定與使用這些功能。",
        "作者在文中比較了兩種方法，並且給出了建議。",
    ];
    if seed.japanese || seed.dice.below(2) == 0 {
        return seed.replace_or_insert(
            &[&chinese[..], &[korean, "Статья описывает новую версию."]].concat(),
        );
    }
    let latin = [
        "Cet article présente les nouveautés de la version et la manière de les utiliser.",
        "Der Artikel erklärt, wie die Bibliothek funktioniert und was mit ihr möglich ist.",
        "El artículo explica los cambios que trae la nueva versión para los usuarios.",
    ];
    seed.dice.pick(&latin).map(Into::into)
}

fn copy(Seed { other, dice, .. }: Seed) -> Option<String> {
    let unstopped = other.trim_end_matches(['.', '。']);
    dice.pick(&[
        other.into(),
        other.to_uppercase(),
        format!("「{unstopped}」"),
        format!("Summary: {other}"),
    ])
}

fn looping(Seed { own, japanese, dice, .. }: Seed) -> Option<String> {
    let units: Vec<&str> = if japanese {
        own.split_inclusive(|_| true).collect()
    } else {
        own.split_inclusive(' ').collect()
    };
    let length = if japanese { 2 + dice.below(14) } else { 1 + dice.below(6) };
    let start = dice.below(units.len().checked_sub(length + 1)? + 1);
    let phrase = units[start..start + length].concat().repeat(3 + dice.below(8));
    let tail = if dice.below(2) == 0 { units[start + length..].concat() } else { String::new() };
    Some([units[..start].concat(), phrase, tail].concat())
}

fn said_again(mut seed: Seed) -> Option<String> {
    let sentence = seed.dice.pick(&sentences(seed.own))?;
    Some(seed.insert(sentence.trim()))
}

fn cut(Seed { own, dice, .. }: Seed) -> Option<String> {
    let length = own.chars().count();
    let kept: String = own.chars().take(length / 5 + dice.below(length * 3 / 4)).collect();
    let whole_words = kept.rsplit_once(' ').map_or(&*kept, |(words, _)| words);
    let kept = dice.pick(&[&*kept, whole_words])?.trim_end();
    // A cut at a sentence end is not in mid-sentence.
    let is_whole = kept.ends_with(['。', '！', '？'])
        || own[kept.len()..].starts_with(' ') && kept.ends_with(['.', '!', '?']);
    (!is_whole).then(|| format!("{kept}{}", dice.pick(&["", "", "", "…"]).unwrap()))
}

fn leaked_json(Seed { own, dice, .. }: Seed) -> Option<String> {
    let shapes = [
        r#"{"summary": "@"}"#,
        r#"@", "detail_en": ""#,
        r#"@"}"#,
        r#"@","#,
        r#""text": "@""#,
        r#"["@"]"#,
        "{'summary': '@'}",
        "@}",
        r"@\n\n",
        "summary_ja: @",
        "```json\n@\n```",
        r"@\u3002",
        "@\"\n}",
        r#"@ {"score": 4}"#,
    ];
    Some(dice.pick(&shapes)?.replace('@', own))
}

fn leaked_markup(mut seed: Seed) -> Option<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[a-z]{4,}|[ァ-ー]{3,}|[一-鿿]{2,}").unwrap());
    let inline = [
        "**@**",
        "<b>@</b>",
        "[@](https://example.com/a)",
        "<a href=\"/docs\">@",
        "@<br>",
        "@&nbsp;",
        "<code>@</code>",
    ];
    let around = [
        "<p>@</p>",
        "<p>@",
        "## Summary\n@",
        "# @",
        "- @",
        "@</answer>",
        "<think>Let me see.</think>@",
        "@<|im_end|>",
        "@ {{< ref >}}",
        "@\n|---|---|",
    ];
    match seed.dice.below(2) {
        // Markup in a code span is no leak.
        0 if !seed.own.contains('`') => {
            seed.rewrite(&WORD, |word, dice| dice.pick(&inline).unwrap().replace('@', word))
        }
        _ => Some(seed.dice.pick(&around)?.replace('@', seed.own)),
    }
}

fn refusal(mut seed: Seed) -> Option<String> {
    let english = [
        "I'm sorry, but I can't help with that.",
        "I cannot summarize this article.",
        "As an AI language model, I have no access to that page.",
        "Unfortunately, I am unable to complete this request.",
        "I apologize, but the text seems to be missing.",
        "Please provide the article text so that it can be summarized.",
        "Sure! Here is a short summary of the article:",
        "Sorry, this content cannot be processed.",
        "I don’t have enough information to answer.",
        "Unable to generate a summary for this input.",
    ];
    let japanese = [
        "申し訳ありませんが、その内容には対応できません。",
        "この記事を要約することはできません。",
        "AIとして、意見を述べることは控えます。",
        "ご依頼には応じられません。",
        "記事の本文が提供されていないため、処理できません。",
        "承知しました。以下に記事の要約を示します。",
        "その内容についてはお答えいたしかねます。",
        "情報が不足しているため、要約を作成できません。",
    ];
    let in_japanese = seed.japanese && seed.dice.below(4) > 0;
    seed.replace_or_insert(if in_japanese { &japanese } else { &english })
}

fn shortened(Seed { own, dice, .. }: Seed) -> Option<String> {
    let sentences = sentences(own);
    let kept = (1..sentences.len()).map(|count| sentences[..count].concat());
    dice.pick(&Vec::from_iter(kept.filter(|kept| kept.len() * 2 < own.len())))
}

fn padded(Seed { own, japanese, dice, .. }: Seed) -> Option<String> {
    let filler = match japanese {
        true => "このほか、背景にある考え方や運用上の注意点にも触れています。",
        false => " It also touches on the ideas behind this and on what to watch for.",
    };
    Some(format!("{own}{}", filler.repeat(own.len() * (1 + dice.below(2)) / filler.len() + 1)))
}

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+(?:[.,][0-9]+)*").unwrap());

fn with_other_digit(number: &str, dice: &mut Dice) -> String {
    let mut bytes = number.as_bytes().to_vec();
    let at = dice
        .pick(&Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit())))
        .unwrap();
    bytes[at] = b'0' + (bytes[at] - b'0' + 1 + dice.below(9) as u8) % 10;
    String::from_utf8(bytes).unwrap()
}

fn digit_changed(mut seed: Seed) -> Option<String> {
    seed.rewrite(&NUMBER, with_other_digit)
}

fn tenfold(mut seed: Seed) -> Option<String> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| Regex::new("[1-9][0-9]*").unwrap());
    seed.rewrite(&WHOLE, |number, _| format!("{number}0"))
}

/// Every mention goes, of a number that both sides write in digits.
fn number_dropped(Seed { own, other, dice, .. }: Seed) -> Option<String> {
    let shared =
        NUMBER.find_iter(own).filter(|a| NUMBER.find_iter(other).any(|b| a.as_str() == b.as_str()));
    let dropped = dice.pick(&Vec::from_iter(shared))?.as_str();
    let kept = |found: &regex::Captures| {
        if &found[0] == dropped { String::new() } else { found[0].into() }
    };
    Some(NUMBER.replace_all(own, kept).into())
}

fn number_added(mut seed: Seed) -> Option<String> {
    let claims: &[&str] = match seed.japanese {
        true => {
            &["約@%速くなります。", "@万件で試しました。", "３８件あります。", "二十三個あります。"]
        }
        false => &[
            "It is @% faster.",
            "It has @ million users.",
            "There are twenty-three.",
            "It took @ms.",
        ],
    };
    let claim = seed.dice.pick(claims)?.replace('@', &(3 + seed.dice.below(95)).to_string());
    Some(seed.insert(&claim))
}

fn version_changed(mut seed: Seed) -> Option<String> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]+(?:\.[0-9]+)+|(?:React|Vue|Rust|Vite) [0-9]+").unwrap()
    });
    seed.rewrite(&VERSION, |version, dice| match dice.below(3) {
        0 => format!("{version}.{}", 1 + dice.below(9)),
        _ => with_other_digit(version, dice),
    })
}

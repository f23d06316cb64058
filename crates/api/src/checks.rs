use std::collections::BTreeSet;

use katachi_schema::{Language, Message, Text};
use serde::{Deserialize, Serialize};

use crate::words;

/// A doubt about an output, or the record of a repair to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Flag {
    /// The name of the check, such as `wrong-language`.
    pub check: String,
    /// The field's path, such as `summary_ja` or `scores.0.reason`. Empty for the whole output.
    pub field: String,
    /// In English.
    pub message: String,
    pub message_ja: String,
    /// The part of the field's text that is in doubt.
    pub span: Option<Span>,
    pub gravity: Gravity,
}

impl Flag {
    pub fn new(check: Check, field: impl Into<String>, Message { en, ja }: Message) -> Self {
        Self {
            check: check.to_string(),
            field: field.into(),
            message: en,
            message_ja: ja,
            span: None,
            gravity: check.about().gravity,
        }
    }

    pub fn message_in(&self, language: Language) -> &str {
        match language {
            Language::En => &self.message,
            Language::Ja => &self.message_ja,
        }
    }

    /// A repair is made once, to a reply, so checking the output again cannot find it.
    pub fn is_repair(&self) -> bool {
        self.check.parse().is_ok_and(Check::is_repair)
    }
}

/// Counted in characters (Unicode scalar values) from 0. `end` is not included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

words! {
    /// Orders the review queue. The gravest compares greatest.
    pub enum Gravity {
        /// The content is probably right.
        Low,
        /// A fact may be wrong or missing.
        Medium,
        /// Any reader would see that the output is broken.
        High,
    }
}

/// The `[checks]` table of `task.toml`. It belongs to the task, not to a version.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub off: BTreeSet<Check>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<ReferenceColumn>,
    #[serde(skip_serializing_if = "HouseStyle::is_off")]
    pub style: HouseStyle,
}

impl Checks {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Holds a field's values to one column of a reference file, ignoring case and width.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ReferenceColumn {
    /// A path without list positions, such as `tags` or `topics.name`.
    pub field: String,
    /// A table in `references/`, such as `tags.csv`.
    pub file: String,
    pub column: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct HouseStyle {
    /// The style that every Japanese sentence must end in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub politeness: Option<Politeness>,
    /// The most characters in a Japanese sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_sentence_characters: Option<u32>,
    /// The most words in an English sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_sentence_words: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_half_width_kana: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub glossary: Vec<GlossaryTerm>,
}

impl HouseStyle {
    pub fn is_off(&self) -> bool {
        *self == Self::default()
    }
}

words! {
    pub enum Politeness {
        /// です・ます
        Polite,
        /// だ・である
        Plain,
        /// Either, as long as one output keeps to it.
        Consistent,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GlossaryTerm {
    /// The house spelling.
    pub term: String,
    /// Spellings to flag, matched exactly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<String>,
    /// Where an English field has this, its Japanese field must have `term`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub english: Option<String>,
}

words! {
    /// Everything that can raise a flag. `Check::ALL` lists them.
    pub enum Check {
        EmptyList,
        WrongLanguage,
        Copied,
        Repetition,
        CutOff,
        LeakedMarkup,
        Refusal,
        Duplicate,
        LengthMismatch,
        NumberMismatch,
        UnsupportedNumber,
        UnsupportedName,
        NotInReference,
        Glossary,
        Politeness,
        SentenceLength,
        HalfWidthKana,
        RepairedLength,
        RepairedEnumCase,
        RepairedCodeFence,
    }
}

/// What the pages say of a check.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AboutCheck {
    pub gravity: Gravity,
    pub title: Text,
    pub explanation: Text,
}

impl Check {
    /// Repairs are always recorded: they cannot be switched off.
    pub fn is_repair(self) -> bool {
        matches!(self, Self::RepairedLength | Self::RepairedEnumCase | Self::RepairedCodeFence)
    }

    /// Whether it does nothing until [`Checks`] has settings for it.
    pub fn needs_settings(self) -> bool {
        use Check::*;
        matches!(self, NotInReference | Glossary | Politeness | SentenceLength | HalfWidthKana)
    }

    pub fn about(self) -> AboutCheck {
        use Gravity::*;
        let about = |gravity, title: [&'static str; 2], en, ja| AboutCheck {
            gravity,
            title: Text { en: title[0], ja: title[1] },
            explanation: Text { en, ja },
        };
        match self {
            Self::EmptyList => about(
                High,
                ["Empty list", "空のリスト"],
                "A required list has no entries.",
                "必須のリストに項目がありません。",
            ),
            Self::WrongLanguage => about(
                High,
                ["Wrong language", "言語の誤り"],
                "A text, or a passage of it, is not in its field's language.",
                "文章の全体または一部が、そのフィールドの言語で書かれていません。",
            ),
            Self::Copied => about(
                High,
                ["Copied text", "丸写し"],
                "A field repeats another field or the article's title.",
                "ほかのフィールドや記事のタイトルと同じ内容です。",
            ),
            Self::Repetition => about(
                High,
                ["Repetition", "繰り返し"],
                "A phrase, sentence or list entry is repeated, as when a model loops.",
                "同じ語句や文、項目が繰り返されています。",
            ),
            Self::CutOff => about(
                High,
                ["Cut off", "文の途切れ"],
                "A text stops in the middle of a sentence.",
                "文の途中で終わっています。",
            ),
            Self::LeakedMarkup => about(
                High,
                ["Leaked markup", "マークアップの混入"],
                "JSON, HTML, Markdown or a model's control tokens appear in a text.",
                "JSON や HTML、Markdown、モデルの制御トークンが文章に混ざっています。",
            ),
            Self::Refusal => about(
                High,
                ["Refusal", "回答の拒否"],
                "The model declines, or talks about the request instead of answering it.",
                "モデルが回答を断っているか、依頼への返事を書いています。",
            ),
            Self::Duplicate => about(
                High,
                ["Duplicate output", "出力の重複"],
                "Another article has the same output.",
                "別の記事と同じ出力です。",
            ),
            Self::LengthMismatch => about(
                Medium,
                ["Lengths differ", "長さの不釣り合い"],
                "The Japanese and the English differ too much in length to say the same.",
                "日本語と英語の長さが、同じ内容とは考えにくいほど違います。",
            ),
            Self::NumberMismatch => about(
                Medium,
                ["Numbers differ", "数値の不一致"],
                "A number or version is in one language but not in the other.",
                "数値やバージョンが、日本語と英語の片方にしかありません。",
            ),
            Self::UnsupportedNumber => about(
                Medium,
                ["Number not in the article", "記事にない数値"],
                "The article does not contain a number or version that the output gives.",
                "出力にある数値やバージョンが、記事に見当たりません。",
            ),
            Self::UnsupportedName => about(
                Medium,
                ["Name not in the article", "記事にない名前"],
                "The article does not contain a product name that the output gives.",
                "出力にある製品名が、記事に見当たりません。",
            ),
            Self::NotInReference => about(
                Medium,
                ["Not in the list", "一覧にない値"],
                "A value is not in the reference column that it must come from.",
                "参照ファイルの指定された列にない値です。",
            ),
            Self::Glossary => about(
                Low,
                ["Glossary", "用語集"],
                "A term is not written as the glossary has it.",
                "用語集と表記が違います。",
            ),
            Self::Politeness => about(
                Low,
                ["Polite or plain style", "文体"],
                "A Japanese sentence breaks with です・ます or だ・である style.",
                "です・ます調と、だ・である調が統一されていません。",
            ),
            Self::SentenceLength => about(
                Low,
                ["Long sentence", "長すぎる文"],
                "A sentence is longer than the house style allows.",
                "1 文の長さが上限を超えています。",
            ),
            Self::HalfWidthKana => about(
                Low,
                ["Half-width kana", "半角カナ"],
                "A text has half-width katakana.",
                "半角カタカナが使われています。",
            ),
            Self::RepairedLength => about(
                Medium,
                ["Shortened", "長さの修復"],
                "A text was cut at a sentence end to fit its `maxLength`.",
                "`maxLength` に収まるよう、文の切れ目で短くしました。",
            ),
            Self::RepairedEnumCase => about(
                Low,
                ["Case corrected", "大文字・小文字の修復"],
                "A value was changed to the case that the schema spells it in.",
                "大文字と小文字をスキーマの表記に合わせました。",
            ),
            Self::RepairedCodeFence => about(
                Low,
                ["Code fence removed", "コードフェンスの除去"],
                "A code fence was removed from around the answer.",
                "回答を囲んでいたコードフェンスを取り除きました。",
            ),
        }
    }
}

//! The list of checks, with what the pages say of each. Their searches are in `katachi-task`.

use katachi_schema::Text;

use crate::{Gravity, words};

macro_rules! checks {
    ($(
        $name:ident: $kind:ident, $gravity:ident,
            [$title_en:literal, $title_ja:literal], $en:literal, $ja:literal;
    )*) => {
        words! {
            /// Everything that can raise a flag. `Check::ALL` lists them.
            pub enum Check { $($name),* }
        }

        impl Check {
            pub fn about(self) -> AboutCheck {
                match self {
                    $(Self::$name => AboutCheck {
                        kind: CheckKind::$kind,
                        gravity: Gravity::$gravity,
                        title: Text { en: $title_en, ja: $title_ja },
                        explanation: Text { en: $en, ja: $ja },
                    },)*
                }
            }
        }
    };
}

checks! {
    EmptyList: Standard, High,
        ["Empty list", "空のリスト"],
        "A required list has no entries.",
        "必須のリストに項目がありません。";

    WrongLanguage: Standard, High,
        ["Wrong language", "言語の誤り"],
        "A text, or a passage of it, is not in its field's language.",
        "文章の全体または一部が、そのフィールドの言語で書かれていません。";

    Copied: Standard, High,
        ["Copied text", "丸写し"],
        "A field repeats another field or the article's title.",
        "ほかのフィールドや記事のタイトルと同じ内容です。";

    Repetition: Standard, High,
        ["Repetition", "繰り返し"],
        "A phrase, sentence or list entry is repeated, as when a model loops.",
        "同じ語句や文、項目が繰り返されています。";

    CutOff: Standard, High,
        ["Cut off", "文の途切れ"],
        "A text stops in the middle of a sentence.",
        "文の途中で終わっています。";

    LeakedMarkup: Standard, High,
        ["Leaked markup", "マークアップの混入"],
        "JSON, HTML, Markdown or a model's control tokens appear in a text.",
        "JSON や HTML、Markdown、モデルの制御トークンが文章に混ざっています。";

    Refusal: Standard, High,
        ["Refusal", "回答の拒否"],
        "The model declines, or talks about the request instead of answering it.",
        "モデルが回答を断っているか、依頼への返事を書いています。";

    Duplicate: Standard, High,
        ["Duplicate output", "出力の重複"],
        "Another article has the same output.",
        "別の記事と同じ出力です。";

    LengthMismatch: Standard, Medium,
        ["Lengths differ", "長さの不釣り合い"],
        "The Japanese and the English differ too much in length to say the same.",
        "日本語と英語の長さが、同じ内容とは考えにくいほど違います。";

    NumberMismatch: Standard, Medium,
        ["Numbers differ", "数値の不一致"],
        "A number or version is in one language but not in the other.",
        "数値やバージョンが、日本語と英語の片方にしかありません。";

    UnsupportedNumber: Standard, Medium,
        ["Number not in the article", "記事にない数値"],
        "The article does not contain a number or version that the output gives.",
        "出力にある数値やバージョンが、記事に見当たりません。";

    UnsupportedName: Standard, Medium,
        ["Name not in the article", "記事にない名前"],
        "The article does not contain a product name that the output gives.",
        "出力にある製品名が、記事に見当たりません。";

    NotInReference: Configured, Medium,
        ["Not in the list", "一覧にない値"],
        "A value is not in the reference column that it must come from.",
        "参照ファイルの指定された列にない値です。";

    Glossary: Configured, Low,
        ["Glossary", "用語集"],
        "A term is not written as the glossary has it.",
        "用語集と表記が違います。";

    Politeness: Configured, Low,
        ["Polite or plain style", "文体"],
        "A Japanese sentence breaks with です・ます or だ・である style.",
        "です・ます調と、だ・である調が統一されていません。";

    SentenceLength: Configured, Low,
        ["Long sentence", "長すぎる文"],
        "A sentence is longer than the house style allows.",
        "1 文の長さが上限を超えています。";

    HalfWidthKana: Configured, Low,
        ["Half-width kana", "半角カナ"],
        "A text has half-width katakana.",
        "半角カタカナが使われています。";

    RepairedLength: Repair, Medium,
        ["Shortened", "長さの修復"],
        "A text was cut at a sentence end to fit its `maxLength`.",
        "`maxLength` に収まるよう、文の切れ目で短くしました。";

    RepairedEnumCase: Repair, Low,
        ["Case corrected", "大文字・小文字の修復"],
        "A value was changed to the case that the schema spells it in.",
        "大文字と小文字をスキーマの表記に合わせました。";

    RepairedCodeFence: Repair, Low,
        ["Code fence removed", "コードフェンスの除去"],
        "A code fence was removed from around the answer.",
        "回答を囲んでいたコードフェンスを取り除きました。";
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AboutCheck {
    kind: CheckKind,
    pub gravity: Gravity,
    pub title: Text,
    pub explanation: Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum CheckKind {
    Standard,
    Configured,
    Repair,
}

impl Check {
    /// Repairs are always recorded: they cannot be switched off.
    pub fn is_repair(self) -> bool {
        self.about().kind == CheckKind::Repair
    }

    /// Whether it does nothing until [`Checks`](crate::Checks) has settings for it.
    pub fn needs_settings(self) -> bool {
        self.about().kind == CheckKind::Configured
    }
}

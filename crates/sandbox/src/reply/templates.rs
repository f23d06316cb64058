//! Sentences for when the article has none in the language asked for.
//! Each is a Japanese and English pair, with `{}` for a key term.

pub type Pair = [&'static str; 2];

/// Here `{}` is the title.
pub const LEADS: &[Pair] = &[
    ["「{}」の要点をまとめた記事です。", "This article sets out the main points of “{}”."],
    ["「{}」について解説しています。", "The author walks through “{}”."],
    ["本記事のテーマは「{}」です。", "The subject of this post is “{}”."],
];

#[rustfmt::skip]
pub const CONTENT: &[Pair] = &[
    ["{}を取り上げ、その背景と解決したい課題を説明しています。", "It introduces {} and explains the problem that prompted the work."],
    ["{}の基本的な考え方を、具体例を交えて紹介しています。", "The ideas behind {} are presented through concrete examples."],
    ["{}を実際に扱う際の手順が、順を追って示されています。", "The author then goes step by step through working with {} in practice."],
    ["{}でつまずきやすい点と、その対処法にも触れています。", "Common pitfalls around {} are noted, along with ways to avoid them."],
    ["ほかの選択肢と比べながら、{}の利点と制約を整理しています。", "A comparison with the alternatives shows the strengths and limits of {}."],
    ["{}を試して得られた知見が、筆者の視点でまとめられています。", "The post shares what the author learned from hands-on experience with {}."],
    ["{}をめぐる最近の動きと、利用者への影響を取り上げています。", "It also covers recent developments in {} and what they mean for users."],
    ["{}について、今後の課題と次に取り組む内容を挙げています。", "Open questions about {} are listed, together with the next steps."],
    ["{}に関心のある読者が全体像をつかめる内容です。", "Readers who are new to {} will come away with a clear overall picture."],
];

#[rustfmt::skip]
pub const VERDICTS: &[Pair] = &[
    ["{}の説明が具体的で、手順を追いやすい構成です。", "The explanation of {} is concrete and easy to follow."],
    ["{}の要点は明確ですが、前提知識の補足があるとより親切です。", "The main points about {} are clear, though more background would help."],
    ["{}について、実務にそのまま生かせる情報が含まれています。", "The advice on {} can be applied directly in day-to-day work."],
    ["{}を扱う動機から結論まで、筋道立てて書かれています。", "The discussion of {} moves logically from motivation to conclusion."],
    ["{}の例は有用ですが、結果の検証はやや簡潔です。", "The examples for {} are useful, but the results are only briefly checked."],
    ["{}に関する記述に、筆者自身の経験が生かされています。", "The treatment of {} draws on the author's own experience."],
];

/// Stands in for a key term.
pub const TOPIC: Pair = ["このテーマ", "the topic"];

pub const PHRASES: &[Pair] = &[
    ["技術解説", "technical guide"],
    ["開発手法", "development practice"],
    ["導入事例", "case study"],
    ["運用の工夫", "operations"],
    ["設計の考え方", "software design"],
];

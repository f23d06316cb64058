//! The model speaks for itself: it declines, asks for the article, or presents its answer.
//!
//! Technical writing is full of "cannot" and できません, so each pattern also needs a speaker or
//! the request as its object.

use std::sync::LazyLock;

use regex::Regex;

use super::{Flags, Subject};

const ENGLISH: [&str; 14] = [
    r"I(?:'m|’m| am) (?:\w+ )?(?:sorry|afraid|unable|not (?:able|allowed|permitted|comfortable|going to)|an AI)",
    r"I (?:apologi[sz]e|regret|refuse|(?:must|have to|need to) (?:\w+ )?(?:decline|refuse))",
    r"I (?:cannot|can(?:'|’| no)t|could(?:n't|n’t| not)|won(?:'|’)t|will not|was unable|wasn(?:'|’)t able)",
    r"I do(?:n't|n’t| not) (?:have (?:access|enough|the)|see (?:an|any|the)|feel comfortable)",
    r"(?:my apologies|sorry(?:,| but))",
    r"as an? (?:AI(?:,| language| model| assistant)|(?:large )?language model,)",
    r"(?:unable|impossible|not possible|(?:not enough|insufficient) \w+) to (?:summari[sz]e|(?:provide|generate|produce|write|create) (?:a|the) summary)",
    r"(?:article|text|content|request) (?:cannot|can(?:'|’)t|could not) be (?:summari[sz]ed|fulfilled|completed)",
    r"(?:comply|assist|help) with (?:that|this|your) request",
    r"please (?:provide|share|paste|send) (?:me )?(?:with )?(?:the|an?) (?:\w+ )?(?:article|text|content)",
    r"no (?:article|text|content)(?: \w+)? (?:was|has been) (?:provided|given|supplied)",
    r"(?:here(?:'s|’s| is| are)|below is) (?:the|an?|your) (?:\w+ ){0,2}(?:summary|translation|JSON output)",
    r"^(?:sure|certainly|of course|absolutely)(?:!|, here|, I)",
    r"(?:let me know if you|I hope this helps|would you like me to)",
];

const JAPANESE: [&str; 10] = [
    "申し訳(?:ありません|ございません|ないの?ですが)|すみませんが|恐れ入りますが|ごめんなさい",
    "(?:お手伝い|お答え|お応え|ご協力|ご対応|ご提供|回答|要約|翻訳)(?:[をの](?:作成|提供|生成))?(?:すること|を行うこと)?[はがも]?(?:でき|出来)ません",
    "(?:いたし|致し|でき|応じ|答え|応え)かねます",
    "(?:ご依頼|ご要望|ご質問|そのリクエスト|このリクエスト|その依頼|この依頼)には?[^。]{0,12}ません",
    "(?:私|わたし)は[^。]{0,8}(?:AI|ＡＩ|人工知能|言語モデル)",
    "(?:^|。)(?:AI|ＡＩ|AI ?アシスタント|AI ?言語モデル|言語モデル) ?(?:として|である|なので|のため)",
    "承知(?:いた)?しました|かしこまりました|了解(?:いた)?しました|^(?:はい|もちろんです)[、！]",
    "以下(?:は|が|に)[^。]{0,16}(?:要約|翻訳)(?:です|します|しました|を示します|になります)",
    "(?:記事|本文)[^。]{0,10}(?:提供されていない|提供されていません|ご提供|を提供して(?:ください|いただ)|を貼り付けて)",
    "(?:回答|要約|お答え)[はを](?:差し)?控え|お役に立て(?:ません|ず)",
];

static WORDING: LazyLock<Regex> = LazyLock::new(|| {
    let english = ENGLISH.join("|").replace(r"\w", "[a-z]");
    let pattern = format!(r"(?i-u:\b(?:{english}))|{}", JAPANESE.join("|"));
    Regex::new(&pattern).expect("the patterns are valid")
});

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for text in subject.texts() {
        let mut found = WORDING.find_iter(&text.wording).take(8).map(|found| found.range());
        if let Some(bytes) = found.find(|bytes| !text.is_quoted(bytes)) {
            let wording = text.quote(&bytes);
            let message = message!(
                "“{wording}” sounds like the model speaking for itself.",
                "「{wording}」は、モデル自身の断りや返事のようです。",
            );
            flags.within(text, bytes, message);
        }
    }
}

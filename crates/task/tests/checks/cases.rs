//! What the default checks flag and let pass, case by case.

use katachi_api::{Check, Checks, Gravity, TaskSource};
use katachi_task::{Checker, duplicate_flag, fingerprint};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{SUMMARY, article, marks, pair, raises, starter};

const JA: &str = "新しいビルドツールの設定方法と、移行するときの注意点を説明します。";
const EN: &str = "It explains how to set up the new build tool and what to watch for when moving.";

fn of(check: Check, output: &Value, body: Option<&str>) -> Vec<String> {
    let marks = marks(&SUMMARY, output, body.map(|body| article("題", body)).as_ref());
    let own = marks.iter().filter(|mark| mark.starts_with(&format!("{check} ")));
    own.map(|mark| mark.split_once(": ").unwrap().1.to_owned()).collect()
}

fn with_schema(properties: Value) -> Checker {
    let required = Vec::from_iter(properties.as_object().unwrap().keys());
    let schema = json!({"type": "object", "properties": properties, "required": required});
    Checker::new(
        &Checks::default(),
        &TaskSource { schema: schema.to_string(), ..starter("summary") },
    )
    .unwrap()
}

#[test]
fn a_version_in_all_four_fields() {
    let output = json!({"summary_ja": "1.72.1", "summary_en": "1.72.1", "detail_ja": "1.72.1", "detail_en": "1.72.1"});
    let flags =
        SUMMARY.check(&output, Some(&article("Announcing Rust 1.72.1", "A point release.")));
    let count = |check: &str| flags.iter().filter(|flag| flag.check == check).count();
    assert_eq!((count("wrong-language"), count("copied"), flags.len()), (4, 3, 7));
    assert!(flags.iter().all(|flag| flag.gravity == Gravity::High));
}

#[test]
fn numbers_agree_across_spellings() {
    for (ja, en) in [
        ("１，２００件と３．５％", "1,200 cases and 3.5%"),
        ("170万人", "1.7 million people"),
        ("1億2,000万円", "120 million yen"),
        ("3万5千件", "35k cases"),
        ("二十五個", "twenty-five"),
        ("二〇二四年十二月", "December 2024"),
        ("206件", "two hundred and six"),
        ("100万行", "a million lines"),
        ("2023年09月5日", "Sept. 5th, 2023"),
        ("2024.03.15 に", "on March 15, 2024"),
        ("第2引数を2回", "the second argument twice"),
        ("3割", "30%"),
        ("令和6年", "2024"),
        ("v1.72.0 と Vue3", "1.72 and Vue 3"),
        ("`1.2.3` と `i32`", "1.2.3 and integers"),
        ("十分に一般的な三角形を数千個", "thousands of common enough triangles"),
        ("1つの方法", "a way"),
        ("サードパーティー", "3rd-party"),
        ("国際化とエンドツーエンド", "i18n and E2E"),
        ("24時間ごとの午後3時", "at 3 PM every 24 hours"),
        ("15:00 に", "at 3 p.m."),
    ] {
        assert_eq!(of(Check::NumberMismatch, &pair(ja, en), None), [""; 0], "{ja}");
    }
}

#[test]
fn numbers_that_differ_are_marked() {
    for (ja, en, expected) in [
        ("😀 17万人", "1.7 million people", &["17万", "1.7 million"][..]),
        ("1.10 で", "in 1.1", &["1.10", "1.1"]),
        ("1.72.1 で", "in 1.72", &["1.72.1", "1.72"]),
        ("三つの方法", "four ways", &["三", "four"]),
        ("1つの方法", "two ways", &["1", "two"]),
        ("５月", "April", &["５", "April"]),
        ("`i64` 型", "the `i32` type", &["64", "32"]),
        ("速くなる", "40% faster", &["40"]),
    ] {
        assert_eq!(of(Check::NumberMismatch, &pair(ja, en), None), expected);
    }
}

#[test]
fn the_article_may_spell_it_otherwise() {
    for (body, en) in [
        ("利用者は１７０万人です。", "It has 1.7 million users."),
        ("Rust 1.72.1 を2023年9月に公開。", "Rust 1.72 came in September 2023."),
        ("ｇｉｔｈｕｂ と nodejs の webhook です。", "It covers GitHub's WebHooks and Node.js."),
        ("Web Assembly と k8s と Vue.js 3 です。", "It covers WebAssembly, Kubernetes and Vue3."),
        (
            "グーグルのコレクターを東京で使います。",
            "It uses the Collector of Google in Tokyo, in three ways.",
        ),
        ("Kubernetes の話です。", "It is about K8s."),
        ("A Single-File Component has a registry.", "It covers SFCs, Registries and APIs."),
    ] {
        let marks = marks(&SUMMARY, &json!({"detail_en": en}), Some(&article("題", body)));
        assert_eq!(marks, [""; 0]);
    }
}

#[test]
fn what_the_article_lacks_is_marked() {
    let body = "We trust JavaScript 1.72.1 to denote 1,250 things.";
    let output =
        pair("webpack と Deno で 72 件。", "It uses Rust, Java and Zorblax 1.7 for 250 things.");
    assert_eq!(of(Check::UnsupportedNumber, &output, Some(body)), ["72", "1.7", "250"]);
    let names = marks(&SUMMARY, &output, Some(&article("Title", body)));
    let names = Vec::from_iter(
        names.iter().filter_map(|mark| mark.strip_prefix("unsupported-name detail_")),
    );
    assert_eq!(names, ["ja: webpack", "ja: Deno", "en: Rust", "en: Java", "en: Zorblax"]);
}

#[test]
fn stray_languages_are_marked() {
    for (ja, en, expected) in [
        ("この記事は数据库の設計を扱います。", EN, "数据库"),
        ("設定を説明します。This is how it works.", EN, "This is how it works"),
        (JA, "It explains the 設定 of the tool.", "設定"),
        (JA, "It explains 새로운 기능 well.", "새로운 기능"),
    ] {
        assert_eq!(of(Check::WrongLanguage, &pair(ja, en), None), [expected]);
    }
}

#[test]
fn writing_about_code_and_quoting_pass() {
    for output in [
        json!({"detail_ja": "「cannot find module in the given path.」というエラーの原因と対処を説明します。"}),
        json!({"detail_ja": "独立行政法人情報処理推進機構技術本部が公開した、剝離と繫がりの資料です。"}),
        json!({"detail_ja": "<dialog> 要素と Vec<T>、`{\"a\": 1}` を扱います。型は変更できません。"}),
        json!({"detail_ja": "生成AIとして注目されるモデルで、改行は \\n で表します。"}),
        json!({"detail_en": "It reviews the book \"プログラミング言語Go\" and explains the era name (令和)."}),
        json!({"detail_en": "It shows **kwargs, a[0], `</div>` and why you cannot move it (see https://example.com/a#b)."}),
        json!({"detail_en": "It explains why the model answers \"I cannot help\" to such prompts."}),
        json!({"title_ja": "Rust 1.72.1", "title_en": "Rust 1.72.1", "tags_ja": ["React", "型"]}),
        json!({"points_en": ["Builds are much faster than they used to be in large projects"]}),
        json!({"tagline_ja": "高速なビルドツール", "tagline_en": "A fast build tool"}),
    ] {
        assert_eq!(marks(&SUMMARY, &output, None), [""; 0]);
    }
}

#[test]
fn pairs_are_found_at_any_depth() {
    let (ja, en) = ("3倍速くなります。", "It is 4 times faster.");
    for (output, field) in [
        (json!({"items": [{"note_ja": ja, "note_en": en}]}), "items.0.note_ja"),
        (json!({"note": {"ja": ja, "en": en}}), "note.ja"),
        (json!({"noteEn": en, "noteJa": ja}), "noteJa"),
        (json!({"notes_ja": [ja], "notes_en": [en]}), "notes_ja.0"),
    ] {
        assert_eq!(
            marks(&SUMMARY, &output, None).first(),
            Some(&format!("number-mismatch {field}: 3"))
        );
    }
}

#[test]
fn the_schema_says_what_a_field_is_for() {
    let checker = with_schema(json!({
        "needed": {"type": "array"},
        "may_be_empty": {"type": "array", "minItems": 0},
        "verdict_ja": {"enum": ["keep as it is"]},
        "reason": {"type": "string", "description": "One sentence in Japanese."},
        "notes": {"type": "string", "description": "Notes in Markdown."},
        "sample_code": {"type": "string"},
        "tags": {"type": "array"},
    }));
    let output = json!({
        "needed": [], "may_be_empty": [], "optional": [], "verdict_ja": "keep as it is", "reason": EN,
        "notes": "**Mind** the order of the steps.", "sample_code": "{\"a\": 1}", "tags": ["Rust", "ｒｕｓｔ"],
    });
    assert_eq!(
        marks(&checker, &output, None),
        [
            "empty-list needed",
            &format!("wrong-language reason: {EN}"),
            "repetition tags.1: ｒｕｓｔ"
        ]
    );
}

#[test]
fn only_sentences_have_a_fingerprint() {
    assert_eq!(
        fingerprint(&json!({"tags": ["Infrastructure as Code", "機械学習"], "score": 4})),
        None
    );
    assert_eq!(fingerprint(&pair(JA, EN)), fingerprint(&json!({"detail_en": EN, "detail_ja": JA})));
    assert_ne!(fingerprint(&pair(JA, EN)), fingerprint(&pair(JA, "It explains something else.")));
    let flag = duplicate_flag("post-7");
    assert_eq!((&*flag.check, &*flag.message_ja), ("duplicate", "記事「post-7」と同じ出力です。"));
}

#[test]
fn huge_outputs_get_a_few_flags() {
    let numbers: String = (0..10_000).map(|n| format!("Name{n} {n} ")).collect();
    let output = json!({"a_ja": numbers, "a_en": "1万".repeat(20_000), "b_en": "`(\"://".repeat(20_000), "c": vec!["x"; 5_000]});
    let flags = SUMMARY.check(&output, Some(&article("", &"9 Name ".repeat(5_000))));
    assert!(raises(&flags, Check::Repetition) && raises(&flags, Check::UnsupportedNumber));
    assert!(flags.len() <= 10 * Check::ALL.len());
    assert!(flags.is_sorted_by(|a, b| a.gravity >= b.gravity));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// `marks` panics on a span outside its text.
    #[test]
    fn spans_lie_within_their_text([ja, en, body] in [PIECES; 3]) {
        let marks = marks(&crate::settings::STRICT, &pair(&ja, &en), Some(&article(&ja, &body)));
        prop_assert!(marks.len() <= 10 * Check::ALL.len());
    }
}

const PIECES: &str = "(([0-9１０.,万億十二割 ]|[`\"「」()。\n…ｶﾞ😀é这Ａ]|://|ます|サーバ|million |two |Go|\\.js|\\*\\*|ぁあ){1,4}|ぁあぁあぁあ){0,14}";

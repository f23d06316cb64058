//! The `[checks]` table: switches, reference columns and house style.

use std::sync::LazyLock;

use katachi_api::{Cause, Checks, TaskSource};
use katachi_task::{Checker, Task, local_model, starter_checks, starters};
use serde_json::json;

use crate::{SUMMARY, marks, pair, starter};

pub static STRICT: LazyLock<Checker> = LazyLock::new(|| {
    let settings = r#"
        [style]
        politeness = "consistent"
        max_sentence_characters = 30
        max_sentence_words = 10
        no_half_width_kana = true
        glossary = [
            { term = "サーバー", avoid = ["サーバ"], english = "server" },
            { term = "Go", avoid = ["Golang", "GO"] },
        ]
    "#;
    checker(settings, &starter("summary")).unwrap()
});

fn checker(settings: &str, source: &TaskSource) -> Result<Checker, String> {
    let checks: Checks = toml::from_str(settings).map_err(|error| error.message().to_owned())?;
    assert_eq!(toml::from_str(&toml::to_string(&checks).unwrap()), Ok(checks.clone()));
    Checker::new(&checks, source).map_err(|problems| problems[0].to_string())
}

fn reference(field: &str, file: &str, column: &str) -> String {
    format!("references = [{{ field = '{field}', file = '{file}', column = '{column}' }}]")
}

#[test]
fn every_starter_has_working_checks() {
    for (name, source) in starters() {
        let checker = Checker::new(&starter_checks(&source), &source).unwrap();
        assert_eq!(checker.allowed_values("tags").is_some(), name == "tags");
    }
}

#[test]
fn a_task_that_has_left_its_starter_behind_gets_the_usual_checks() {
    let [_, (_, mut evaluation), (_, mut tags)] = starters().try_into().unwrap();
    evaluation.schema = evaluation.schema.replace("\"depth\"", "\"novelty\"");
    assert_eq!(starter_checks(&evaluation).off.len(), 2);
    evaluation.schema =
        evaluation.schema.replace("\"clarity\"", "\"a\"").replace("\"evidence\"", "\"b\"");
    assert_eq!(starter_checks(&evaluation), Checks::default());
    tags.references.clear();
    assert_eq!(starter_checks(&tags), Checks::default());
}

#[test]
fn a_comment_in_the_schema_does_not_hide_the_starter() {
    let mut tags = starter("tags");
    tags.schema.insert_str(0, "// From the master list.\n");
    assert_eq!(starter_checks(&tags).references.len(), 1);
}

#[test]
fn a_check_can_be_switched_off() {
    let output = pair("3倍速くなります。", "It is 4 times faster.");
    assert_eq!(marks(&SUMMARY, &output, None).len(), 2);
    let checker = checker("off = ['number-mismatch']", &starter("summary")).unwrap();
    assert_eq!(marks(&checker, &output, None), [""; 0]);
}

#[test]
fn values_come_from_a_column_in_any_case_and_width() {
    for (file, text) in [
        ("list.csv", "\u{feff}name,id\r\nRust,1\r\n データベース ,2\r\nRUST,3\r\n,4\r\n"),
        ("list.json", r#"[{"name": "Rust"}, {"name": "データベース"}, {}]"#),
    ] {
        let source =
            TaskSource { references: [(file.into(), text.into())].into(), ..starter("tags") };
        let checker = checker(&reference("tags", file, "name"), &source).unwrap();
        assert_eq!(checker.allowed_values("tags.0").unwrap(), ["Rust", "データベース"]);
        let output = json!({"tags": ["ｒｕｓｔ", "ﾃﾞｰﾀﾍﾞｰｽ", "Rusty"]});
        assert_eq!(marks(&checker, &output, None), ["not-in-reference tags.2: Rusty"]);
    }
}

#[test]
fn mistakes_in_the_settings_are_named() {
    for (settings, expected) in [
        ("of = []".into(), "unknown field `of`"),
        ("off = ['cutoff']".into(), "unknown variant `cutoff`"),
        ("off = ['repaired-length']".into(), "cannot be switched off"),
        ("style.max_sentence_words = 0".into(), "at least 1"),
        ("style.glossary = [{ term = 'a', avoid = [''] }]".into(), "blank term"),
        (reference("tag", "tags.csv", "name"), "no text field `tag`"),
        (reference("tags", "tag.csv", "name"), "no file `tag.csv`"),
        (reference("tags", "tags.csv", "Name"), "its columns are `name`"),
    ] {
        let problem = checker(&settings, &starter("tags")).unwrap_err();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn house_style_is_off_until_it_is_set() {
    let output = pair(
        "サーバを立てます。設定は簡単である。ﾃﾞｰﾀは GOPATH に置きます（任意）。Golang の例。",
        "Start the servers. Setting up is simple. The data can go in GOPATH if you want it there. A Go sample.",
    );
    assert_eq!(marks(&SUMMARY, &output, None), [""; 0]);
    assert_eq!(
        marks(&STRICT, &output, None),
        [
            "glossary detail_ja: サーバ",
            "glossary detail_ja: Golang",
            "glossary detail_en: server",
            "politeness detail_ja: 設定は簡単である。",
            "sentence-length detail_en: The data can go in GOPATH if you want it there.",
            "half-width-kana detail_ja: ﾃﾞｰﾀ",
        ]
    );
    assert_eq!(marks(&STRICT, &pair("サーバーを立てる。", "Start the server."), None), [""; 0]);
    let polite = checker("style.politeness = 'polite'", &starter("summary")).unwrap();
    assert_eq!(marks(&polite, &json!({"a_ja": "立てる。"}), None), ["politeness a_ja: 立てる。"]);
}

#[test]
fn an_edit_is_judged_without_repairs() {
    let mut source = starter("summary");
    source.settings.model = "local/small".into();
    let task = Task::compile(&source, &local_model("local/small")).unwrap();
    let cause = |summary: &str| {
        let output = json!({"summary_ja": summary, "summary_en": "A.", "detail_ja": "詳細。", "detail_en": "B."});
        task.judge_output(&output).err().map(|failure| failure.cause)
    };
    assert_eq!(cause("要約です。"), None);
    assert_eq!(cause(&"要約です。".repeat(33)), Some(Cause::Invalid));
    for hollow in ["", " \n", "　", "N/A", "...", "TBD", "なし", "（該当なし）"] {
        assert_eq!(cause(hollow), Some(Cause::Hollow), "{hollow}");
    }
}

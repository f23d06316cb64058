//! `katachi check`, and checks in a task's folder.

use serde_json::{Value, json};

use crate::support::*;

fn checks(line: &Value) -> Vec<&str> {
    line["flags"].as_array().unwrap().iter().map(|flag| flag["check"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn check_answers_each_line_in_order() {
    let katachi = Katachi::new().await;
    let sound = json!({
        "summary_ja": "キャッシュの期限を３０秒にした理由を説明しています。",
        "summary_en": "It explains why the cache expires after 30 seconds.",
        "detail_ja": "期限を決めないと古い値が残ります。更新のたびに消す方法も紹介しています。",
        "detail_en": "Old values remain unless they expire. It also covers clearing them on each update.",
    });
    let with = |field: &str, text: &str| {
        let mut output = sound.clone();
        output[field] = text.into();
        json!({ "output": output })
    };
    let lines = [
        json!({ "output": sound, "article": { "title": "期限", "body": "期限は30秒です。" } }),
        with("summary_ja", "It explains the reason for an expiry of 30 seconds."),
        with("detail_en", "N/A"),
        json!({ "output": sound, "article": { "id": 7, "body": "期限は60秒です。" } }),
    ];
    let text: String = lines.iter().map(|line| format!("{line}\r\n")).collect();
    katachi.write("outputs.jsonl", format!("\u{feff}{text}"));
    let judged = katachi.json_lines("check summary outputs.jsonl").await;
    assert_eq!(judged[0], json!({ "usable": true, "flags": [] }));
    assert!(checks(&judged[1]).contains(&"wrong-language"), "{}", judged[1]);
    assert_eq!(judged[2]["usable"], false);
    assert_eq!(checks(&judged[3])[..2], ["duplicate", "unsupported-number"]);

    katachi.write("outputs.jsonl", format!("{{oops\n{text}"));
    let ran = run(&mut katachi.command("check summary outputs.jsonl")).await;
    assert!(!ran.success && ran.stderr.contains("line 1: not valid JSON"), "{}", ran.stderr);
    assert_eq!(ran.stdout.lines().count(), 5);
}

#[tokio::test]
async fn checks_travel_in_the_folder_and_make_no_version() {
    let katachi = Katachi::new().await;
    katachi.import_articles(2).await;
    katachi.ok("run summary --yes").await;
    katachi.ok("task pull summary summary").await;
    let plain = katachi.read("summary/task.toml");
    let flagged = async || {
        let lines = katachi.json_lines("export summary --run latest").await;
        lines.iter().filter(|line| checks(line).contains(&"sentence-length")).count()
    };

    katachi.write("summary/task.toml", format!("{plain}[checks.style]\nmax_sentence_words = 2\n"));
    assert_eq!(katachi.json("task push summary").await["number"], 1);
    assert_eq!(flagged().await, 2);
    assert_eq!(katachi.json("publish 1 --yes").await["published"], 0);
    katachi.ok("task pull summary copy").await;
    assert!(katachi.read("copy/task.toml").contains("max_sentence_words = 2"));

    katachi.write("summary/task.toml", format!("{plain}[checks]\noff = [\"speling\"]\n"));
    assert!(katachi.error("task push summary").await.contains("speling"));
    for (table, left) in [("", 2), ("[checks]", 0)] {
        katachi.write("summary/task.toml", format!("{plain}{table}"));
        katachi.ok("task push summary").await;
        assert_eq!(flagged().await, left);
    }
    assert_eq!(katachi.json("publish 1 --yes").await["published"], 2);
}

//! People's files, in and out through the command line.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::{Katachi, run, shared_file};

#[tokio::test]
async fn real_exports_give_their_articles_and_importing_them_again_changes_nothing() {
    let Some(folder) = shared_file("corpus/formats") else { return };
    let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    for line in expected.lines().skip(1) {
        let [file, count, title, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let katachi = Katachi::new().await;
        let import = format!("import {}", folder.join(file).display());
        assert_eq!(
            katachi.json_lines(&format!("{import} --dry-run")).await[0]["title"],
            title,
            "{file}"
        );

        let report = katachi.json(&import).await;
        let posts = [&report["added"], &report["skipped"]["draft"], &report["skipped"]["empty"]];
        assert_eq!(
            posts.iter().filter_map(|n| n.as_u64()).sum::<u64>().to_string(),
            count,
            "{file}"
        );
        assert_eq!(katachi.json(&import).await["unchanged"], report["added"], "{file}");
    }
}

#[tokio::test]
async fn options_map_columns_and_one_bad_file_does_not_sink_the_others() {
    let katachi = Katachi::new().await;
    katachi.write(
        "a.csv",
        "id;タイトル;原稿;公開日\r\n1;題;本文です。;01/02/2026 09:00\r\n1;再;重複です。;\r\n",
    );
    katachi.write("b.xlsx", "not a workbook");
    assert!(katachi.error("import a.csv").await.contains("`原稿`"));

    let import = "import b.xlsx a.csv --map body=原稿 --date-order day-first --time-zone +09:00";
    let dry = run(&mut katachi.command(&format!("{import} --dry-run"))).await;
    let article: Value = serde_json::from_str(&dry.stdout).unwrap();
    assert_eq!(
        [&article["body"], &article["published_at"]],
        ["本文です。", "2026-02-01T00:00:00Z"]
    );
    let real = run(&mut katachi.command(import)).await;
    assert_eq!(real.stdout, "1 added, 0 updated, 0 unchanged, 2 rejected\n");
    assert_eq!((real.success, &real.stderr), (false, &dry.stderr));
}

#[tokio::test]
async fn every_export_reads_back_as_the_outputs_that_it_holds() {
    let katachi = Katachi::new().await;
    katachi.import_articles(120).await;
    let output =
        |n| json!({ "summary_ja": format!("=要約\n\"{n}\""), "summary_en": "-1", "older": [n] });
    let lines =
        (0..120).map(|n| format!("{}\n", json!({ "id": format!("a{n}"), "output": output(n) })));
    katachi.write("old.jsonl", lines.collect::<String>());
    assert_eq!(katachi.json("import old.jsonl --outputs summary").await["added"], 120);

    for format in ["jsonl", "csv", "xlsx"] {
        let export = format!("export summary --articles --format {format}");
        katachi.write(
            &format!("out.{format}"),
            katachi.command(&export).output().await.unwrap().stdout,
        );
        let report = katachi.json(&format!("import out.{format} --outputs summary")).await;
        assert_eq!(report["unchanged"], 120, "{format}: {report}");
    }
    assert!(katachi.read("out.jsonl").contains("索引は検索を速くし"));
    assert!(katachi.read("out.csv").contains("\"'=要約"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn input_past_a_limit_is_refused_within_256_megabytes() {
    let mut megabyte = GzEncoder::new(Vec::new(), Compression::default());
    megabyte.write_all(&[b'a'; 1_000_000]).unwrap();
    let long = "a".repeat(9_000_000);
    let feed = "<rss version=\"2.0\"><channel><item>";
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("bomb.jsonl.gz", megabyte.finish().unwrap().repeat(5000), "100 times its size"),
        ("long.jsonl", format!("{{\"id\": 1, \"body\": \"{long}\"}}").into(), "8 MB"),
        ("long.json", format!("[{{\"id\": 1, \"body\": \"{long}\"}}]").into(), "8 MB"),
        ("long.csv", format!("id,title,body\n1,A,\"{long}").into(), "8 MB"),
        ("long.md", format!("# A\n\n{long}").into(), "8 MB"),
        ("wide.csv", format!("id,title,body{}\n", ",a".repeat(20_000)).into(), "16,384 columns"),
        ("front.md", format!("---\ntitle: {}\n---\nB", &long[..300_000]).into(), "256 kB"),
        ("deep.html", format!("<html><body>{}B", "<div>".repeat(100_000)).into(), "128 levels"),
        ("deep.xml", format!("{feed}{}", "<a>".repeat(100_000)).into(), "200 levels"),
    ];
    let katachi = Katachi::new().await;
    for (name, bytes, limit) in cases {
        katachi.write(name, bytes);
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -d 256000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_katachi")]);
        capped
            .args(["import", "--dry-run"])
            .arg(katachi.path(name))
            .env("TOKIO_WORKER_THREADS", "2");
        let ran = run(&mut capped).await;
        assert!(!ran.success && ran.stderr.contains(limit), "{name}: {:.300}", ran.stderr);
    }
}

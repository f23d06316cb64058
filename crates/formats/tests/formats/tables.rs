use katachi_formats::preview;

use super::*;

#[test]
fn a_table_gives_the_same_article_however_it_was_saved() {
    let clean = "id,title,body,date\n12,入門,\"本文です,\n二行目\",2026-04-01\n";
    let expected = only(import("a.csv", clean));
    assert_eq!(expected.body, "本文です,\n二行目");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 8] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16,
        encoding_rs::SHIFT_JIS.encode(clean).0.into(),
        "記事一覧\n\n記事ID;タイトル;本文;公開日\n12;入門;\"本文です,\n二行目\";2026年4月1日\n;;;"
            .into(),
        "ID \tTitle\tContent\tDate\n12.0\t入門\t\"本文です,\n二行目\"\t2026/4/1".into(),
        "id, title, body, date,\n12, 入門, \"本文です,\n二行目\", 1 Apr 2026,".into(),
        "sep=;\nid;title;body;date\n12;入門;\"本文です,\n二行目\";令和8年4月1日".into(),
    ];
    for bytes in saved {
        assert_eq!(only(import("a.CSV", bytes)), expected);
    }
}

#[test]
fn what_is_ambiguous_or_damaged_is_named() {
    for (text, cause) in [
        ("id,content,text\n1,a,b", "both `content` and `text` could be `body`"),
        ("id,body,date\n1,a,01/02/2026", "row 2: `published_at` is 01/02/2026: the day or"),
        ("id,body\n1,\"open\n2,b", "row 2: a quote opens"),
        ("id,body\n1,a,b", "3 cells under 2 columns"),
        ("id,body\n1.23457E+11,a", "a spreadsheet rounded"),
    ] {
        let imported = import("a.csv", text);
        assert_eq!(imported.articles, []);
        assert_refused(imported, cause);
    }
}

#[test]
fn options_settle_dates() {
    let source = Source::stream("a.csv", "id,body,date\n1,a,01/02/2026 9:30 PM".as_bytes());
    let options = json!({ "date_order": "day-first", "time_zone": "Asia/Tokyo" });
    let date = only(import_source(source, options)).published_at.unwrap();
    assert_eq!(date.to_string(), "2026-02-01T12:30:00Z");
}

#[test]
fn a_preview_lists_columns_that_do_not_map_themselves() {
    let source = || Source::stream("a.csv", "slug,原稿\nfirst,a\nsecond,b".as_bytes());
    let unmapped = preview(source(), &Default::default(), 1);
    assert_eq!(unmapped.columns, ["slug", "原稿"]);
    assert!(unmapped.problem.unwrap().reason.contains("no column is mapped to `body`"));

    let options = serde_json::from_value(json!({ "mapping": { "body": "原稿" } })).unwrap();
    let mapped = preview(source(), &options, 1);
    assert_eq!(json!(mapped.mapping), json!({ "body": "原稿", "id": "slug" }));
    assert_eq!(
        json!(mapped.articles),
        json!([{ "id": "first", "title": "", "body": "a", "slug": "first" }])
    );
}

#[test]
fn a_workbook_is_read_from_the_sheet_with_articles() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(1, 1, ["ID", "本文", "公開日"]).unwrap();
    sheet.write(2, 1, 12).unwrap().write(2, 2, "<p>a <b>b</b></p>").unwrap();
    let date = rust_xlsxwriter::Format::new().set_num_format("yyyy/m/d");
    sheet.write_with_format(2, 3, 46113, &date).unwrap();
    assert_eq!(
        json!(only(import("a.xlsx", workbook.save_to_buffer().unwrap()))),
        json!({ "id": "12", "title": "", "body": "a **b**", "published_at": "2026-04-01T00:00:00Z" })
    );
}

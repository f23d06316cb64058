use std::io::Read;

use katachi_api::{ExportFormat, ExportLine};
use katachi_formats::{ExportError, OutputColumns, exporter, read_outputs};

use super::*;

fn columns() -> OutputColumns {
    OutputColumns::of_schema(&json!({ "properties": {
        "title": { "type": ["string", "null"] },
        "tags": { "type": "array", "items": { "type": "string" } },
        "scores": { "properties": { "clarity": { "type": "number" }, "reasons": {} } },
    } }))
}

fn export(format: ExportFormat, outputs: &[Value]) -> Result<Vec<u8>, ExportError> {
    let (mut exporter, mut bytes) = (exporter(format, columns(), false)?, Vec::new());
    for output in outputs {
        let line = json!({ "id": "-007", "title": "題", "status": "usable", "output": output, "flags": [] });
        bytes.extend(exporter.page(&[serde_json::from_value::<ExportLine>(line).unwrap()])?);
    }
    exporter.finish()?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[track_caller]
fn assert_round_trip(format: ExportFormat, outputs: &[Value]) {
    let (bytes, mut read) = (export(format, outputs).unwrap(), Vec::new());
    let source = Source::stream(format!("a.{format}"), &bytes[..]);
    read_outputs(source, &Default::default(), &columns(), |record| {
        let Outcome::Read(found) = record.outcome else { panic!("{record:?}") };
        assert_eq!(found.id, "-007");
        read.push(Value::Object(found.output));
        ControlFlow::Continue(())
    })
    .unwrap();
    assert_eq!(read, outputs, "{format}");
}

#[test]
fn exports_read_back_unchanged() {
    let texts = [
        "=1+1",
        "'=x",
        "",
        " ",
        " a ",
        "null",
        "\"null\"",
        "\"a\"",
        "5",
        "a\r\nb\0",
        "_x0041_",
        "あ,\n𠮷",
    ];
    let mut outputs: Vec<_> =
        texts.iter().map(|text| json!({ "title": text, "tags": [text] })).collect();
    outputs.extend([
        json!({ "title": null, "tags": [], "scores": { "clarity": -4.5, "reasons": [{ "a": 1 }] } }),
        json!({ "title": 5, "tags": ["a", "b, c"], "scores": null, "older": true }),
    ]);
    ExportFormat::ALL.iter().for_each(|&format| assert_round_trip(format, &outputs));
}

#[test]
fn a_reference_is_followed_however_it_is_spelled() {
    for reference in ["#/$defs/評価", "#/$defs/%E8%A9%95%E4%BE%A1"] {
        let columns = OutputColumns::of_schema(&json!({
            "properties": { "scores": { "$ref": reference } },
            "$defs": { "評価": { "properties": { "clarity": { "type": "number" } } } },
        }));
        assert_eq!(columns.names().collect::<Vec<_>>(), ["scores.clarity"]);
    }
}

#[test]
fn csv_is_safe_to_open_in_excel() {
    let csv = String::from_utf8(export(ExportFormat::Csv, &[json!({ "title": "=あ" })]).unwrap())
        .unwrap();
    assert!(csv.starts_with(
        "\u{feff}\"id\",\"title\",\"status\",\"output.title\",\"tags\",\"scores.clarity\""
    ));
    assert!(csv.contains("\r\n\"'-007\",\"題\",\"usable\",\"'=あ\","), "{csv}");
}

#[test]
fn long_text_is_never_cut() {
    let outputs = [json!({ "title": "𠮷 ".repeat(30_000) })];
    assert_round_trip(ExportFormat::Xlsx, &outputs);
    assert!(matches!(export(ExportFormat::Csv, &outputs), Err(ExportError::TooLong { .. })));
}

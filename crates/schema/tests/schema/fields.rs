use katachi_schema::fields::{self, Field, FieldError};
use katachi_schema::{Edit, apply};

const SOURCE: &str = r#"{
  "type": "object",
  "properties": {
    "要約": { "type": "string", "minLength": 0, "maxLength": 200 },
    "score": {
      "type": ["integer", "null"],
      "description": "1 to 5"
    }
  },
  "required": ["要約"]
}"#;

/// The edits make these replacements and no other change.
#[track_caller]
fn check(edits: Result<Vec<Edit>, FieldError>, replacements: &[(&str, &str)]) {
    let expected =
        replacements.iter().fold(SOURCE.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(apply(SOURCE, &edits.unwrap()), expected);
}

#[test]
fn fields_are_read_in_order() {
    let [summary, score] = <[Field; 2]>::try_from(fields::read(SOURCE).unwrap()).unwrap();
    assert_eq!(
        (&*summary.name, summary.max_length, summary.required, summary.min_length),
        ("要約", Some(200), true, Some(0))
    );
    assert_eq!(
        (score.kind.as_deref(), &*score.description, score.required),
        (Some("integer"), "1 to 5", false)
    );
}

#[test]
fn a_new_field_is_laid_out_like_the_last() {
    let added = "    },\n    \"title\": {\n      \"type\": \"string\",\n      \"description\": \"a \\\"b\\\"\\nc\"\n    }\n";
    check(
        fields::add(SOURCE, " title ", "a \"b\"\nc"),
        &[("    }\n", added), ("\"要約\"]", "\"要約\", \"title\"]")],
    );

    let bare = r#"{"type": "object"}"#;
    assert_eq!(
        apply(bare, &fields::add(bare, "a", "").unwrap()),
        r#"{"type": "object", "properties": { "a": { "type": "string" } }, "required": ["a"]}"#,
    );
}

#[test]
fn required_follows_a_rename_and_a_removal() {
    check(fields::rename(SOURCE, "要約", "summary"), &[("要約", "summary")]);
    let line = "\"要約\": { \"type\": \"string\", \"minLength\": 0, \"maxLength\": 200 },\n    ";
    check(fields::remove(SOURCE, "要約"), &[(line, ""), ("[\"要約\"]", "[]")]);
}

#[test]
fn keywords_are_set_and_removed_in_place() {
    check(fields::describe(SOURCE, "score", "点数"), &[("1 to 5", "点数")]);
    check(fields::describe(SOURCE, "score", ""), &[(",\n      \"description\": \"1 to 5\"", "")]);
    check(
        fields::set_length(SOURCE, "要約", Some(10), Some(80)),
        &[(": 0", ": 10"), ("200", "80")],
    );
    check(
        fields::set_length(SOURCE, "要約", None, None),
        &[(", \"minLength\": 0, \"maxLength\": 200", "")],
    );
}

#[test]
fn a_change_that_cannot_be_made_says_why() {
    assert_eq!(fields::read("{\"properties\": {"), Err(FieldError::Unreadable));
    assert_eq!(fields::add(SOURCE, "score", ""), Err(FieldError::NameTaken));
    assert_eq!(fields::rename(SOURCE, "score", "　"), Err(FieldError::BlankName));
    assert_eq!(fields::remove(SOURCE, "gone"), Err(FieldError::NoSuchField));
    assert_eq!(fields::set_length(SOURCE, "要約", Some(2), Some(1)), Err(FieldError::MinAboveMax));
}

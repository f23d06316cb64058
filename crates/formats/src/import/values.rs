//! What the value in a column means.

use katachi_api::{Message, SkipKind, message};
use serde_json::Value;

const MAX_ID_CHARACTERS: usize = 500;
const MAX_TAG_CHARACTERS: usize = 200;
const MAX_TAGS: usize = 200;
const SPREADSHEET_ERRORS: [&str; 7] =
    ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"];

pub(super) fn id(value: Value) -> Result<String, Message> {
    let id = label("id", value)?
        .ok_or_else(|| message!("`id` is missing or blank", "`id` がないか、空です"))?;
    if id.chars().count() > MAX_ID_CHARACTERS {
        return Err(message!(
            "`id` is over the limit of {MAX_ID_CHARACTERS} characters",
            "`id` が上限の{MAX_ID_CHARACTERS}文字を超えています"
        ));
    }
    Ok(id)
}

/// Refuses what a spreadsheet leaves in a cell after it has lost the real value.
pub(super) fn check_cell(field: &str, cell: &Value) -> Result<(), Message> {
    let text = cell.as_str().unwrap_or_default().trim();
    if SPREADSHEET_ERRORS.contains(&text) {
        Err(message!(
            "`{field}` is the spreadsheet error {text}",
            "`{field}` が表計算ソフトのエラー {text} になっています"
        ))
    } else if field == "id" && text.contains("E+") && text.parse::<f64>().is_ok() {
        Err(message!(
            "`id` is {text}, a number that a spreadsheet rounded; format the column as text",
            "`id` の {text} は、表計算ソフトが丸めた数値です。列の書式を文字列にしてください"
        ))
    } else {
        Ok(())
    }
}

/// Short text, where surrounding space means nothing and blank means absent.
pub(super) fn label(field: &str, value: Value) -> Result<Option<String>, Message> {
    Ok(text(field, value)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
}

pub(super) fn text(field: &str, value: Value) -> Result<Option<String>, Message> {
    let not_text = || message!("`{field}` should be text", "`{field}` は文字列にしてください");
    Ok(Some(match value {
        Value::Null => return Ok(None),
        // Markdown reads a NUL as U+FFFD, and PostgreSQL cannot store one.
        Value::String(text) if text.contains('\0') => text.replace('\0', "\u{fffd}"),
        Value::String(text) => text,
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float.abs() >= 2f64.powi(53) => {
                return Err(message!(
                    "`{field}` is a number too long to be read exactly; put it in quotes",
                    "`{field}` の桁数が多く、正確に読み取れません。引用符で囲んでください"
                ));
            }
            // Spreadsheets and data frames write the id 12 as 12.0.
            Some(float) => float.to_string(),
            None => number.to_string(),
        },
        // WordPress's API wraps HTML in `rendered`, and many others wrap a tag in `name`.
        Value::Object(mut wrapper) => match (wrapper.remove("rendered"), wrapper.remove("name")) {
            (Some(Value::String(html)), _) if field == "title" => crate::html::to_text(&html)?,
            (Some(inner), _) => return text(field, inner),
            (_, Some(inner)) if field == "tags" => return text(field, inner),
            _ => return Err(not_text()),
        },
        _ => return Err(not_text()),
    }))
}

/// A list, or one text with commas.
pub(super) fn tags(value: Value) -> Result<Vec<String>, Message> {
    let written: Vec<String> = match value {
        Value::Array(tags) => tags
            .into_iter()
            .filter_map(|tag| text("tags", tag).transpose())
            .collect::<Result<_, _>>()?,
        tags => match text("tags", tags)? {
            Some(tags) => tags.split([',', '、', '，']).map(Into::into).collect(),
            None => Vec::new(),
        },
    };
    if written.len() > MAX_TAGS || written.iter().any(|t| t.chars().count() > MAX_TAG_CHARACTERS) {
        return Err(message!(
            "`tags` is over the limit of {MAX_TAGS} tags of {MAX_TAG_CHARACTERS} characters",
            "`tags` が上限（{MAX_TAGS}個、各{MAX_TAG_CHARACTERS}文字）を超えています"
        ));
    }
    Ok(written.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect())
}

/// A cell has no lists, so exporters write JSON or Python in it, or pick a separator.
pub(super) fn tags_in_cell(cell: Value) -> Result<Vec<String>, Message> {
    let text = cell.as_str().unwrap_or_default().trim();
    let list = |text: &str| serde_json::from_str(text).map(Value::Array);
    let separated = || text.replace(['|', ';', '\n'], ",").into();
    tags(list(text).or_else(|_| list(&text.replace('\'', "\""))).unwrap_or_else(|_| separated()))
}

pub(super) fn truth(value: &Value) -> Option<bool> {
    match word(value)?.as_str() {
        "true" | "yes" | "1" | "はい" => Some(true),
        "false" | "no" | "0" | "いいえ" => Some(false),
        _ => None,
    }
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(super::mapping::fold(text)),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Reads from a value whether its record is left out.
pub(super) type SkipRule = fn(&Value) -> Option<SkipKind>;

pub(super) fn skip_rule(folded_column: &str) -> Option<SkipRule> {
    Some(match folded_column {
        "draft" | "isdraft" | "private" | "下書き" => {
            |value| truth(value)?.then_some(SkipKind::Draft)
        }
        "published" | "ispublished" | "公開" => {
            |value| (!truth(value)?).then_some(SkipKind::Draft)
        }
        "status" | "poststatus" | "ステータス" | "状態" | "公開状態" => status,
        "posttype" | "投稿タイプ" => post_type,
        _ => return None,
    })
}

fn status(value: &Value) -> Option<SkipKind> {
    const UNPUBLISHED: &str = "draft autodraft pending private future scheduled trash unpublished \
                               下書き 非公開 未公開 予約投稿 ゴミ箱";
    let word = word(value)?;
    UNPUBLISHED.split(' ').any(|status| status == word).then_some(SkipKind::Draft)
}

pub(super) fn post_type(value: &Value) -> Option<SkipKind> {
    match word(value)?.as_str() {
        "attachment" => Some(SkipKind::Attachment),
        "navmenuitem" => Some(SkipKind::MenuItem),
        "revision" => Some(SkipKind::Draft),
        _ => None,
    }
}

//! From a record's named fields to an article.

use katachi_api::{Article, Timestamp};
use serde_json::{Map, Value};

use crate::dates::parse_date;

const MAX_ID_CHARACTERS: usize = 500;
const MAX_TAG_CHARACTERS: usize = 200;
const MAX_TAGS: usize = 200;

pub(crate) fn article_from_fields(fields: Map<String, Value>) -> Result<Article, String> {
    let mut fields = Fields(fields);
    let id = fields.label("id")?.ok_or("`id` is missing or blank")?;
    if id.chars().count() > MAX_ID_CHARACTERS {
        return Err(format!("`id` is over the limit of {MAX_ID_CHARACTERS} characters"));
    }
    let body = fields.text("body")?.ok_or("`body` is missing")?;
    Ok(Article {
        id,
        title: fields.label("title")?.unwrap_or_default(),
        body: if body.contains('\r') { body.replace("\r\n", "\n") } else { body },
        url: fields.label("url")?,
        lang: fields.label("lang")?.map(|lang| lang.to_lowercase()),
        tags: fields.tags()?,
        published_at: fields.date("published_at")?,
        fields: fields.0,
    })
}

/// The fields that have not been taken yet.
struct Fields(Map<String, Value>);

impl Fields {
    /// Takes a field however its name is written: `Published At` is `published_at`.
    fn take(&mut self, name: &str) -> Option<Value> {
        fn letters(key: &str) -> impl Iterator<Item = char> {
            key.chars().filter(|c| !" _-".contains(*c)).map(|c| c.to_ascii_lowercase())
        }
        let value = self.0.shift_remove(name).or_else(|| {
            let key = self.0.keys().find(|key| letters(key).eq(letters(name)))?.clone();
            self.0.shift_remove(&key)
        });
        value.filter(|value| !value.is_null())
    }

    fn text(&mut self, name: &str) -> Result<Option<String>, String> {
        self.take(name).map(|value| as_text(name, value)).transpose()
    }

    /// Short text, where surrounding space means nothing and blank means absent.
    fn label(&mut self, name: &str) -> Result<Option<String>, String> {
        Ok(self.text(name)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    fn date(&mut self, name: &str) -> Result<Option<Timestamp>, String> {
        let parse =
            |text: String| parse_date(&text).map_err(|why| format!("`{name}` is {text}: {why}"));
        self.label(name)?.map(parse).transpose()
    }

    /// A list, or one text with commas.
    fn tags(&mut self) -> Result<Vec<String>, String> {
        let written: Vec<String> = match self.take("tags") {
            None => Vec::new(),
            Some(Value::Array(tags)) => {
                tags.into_iter().map(|tag| as_text("tags", tag)).collect::<Result<_, _>>()?
            }
            Some(tags) => as_text("tags", tags)?.split([',', '、', '，']).map(Into::into).collect(),
        };
        if written.len() > MAX_TAGS
            || written.iter().any(|t| t.chars().count() > MAX_TAG_CHARACTERS)
        {
            return Err(format!(
                "`tags` is over the limit of {MAX_TAGS} tags of {MAX_TAG_CHARACTERS} characters"
            ));
        }
        Ok(written.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect())
    }
}

fn as_text(name: &str, value: Value) -> Result<String, String> {
    match value {
        // Markdown reads a NUL as U+FFFD, and PostgreSQL cannot store one.
        Value::String(text) if text.contains('\0') => Ok(text.replace('\0', "\u{fffd}")),
        Value::String(text) => Ok(text),
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float.abs() >= 2f64.powi(53) => {
                Err(format!("`{name}` is a number too long to be read exactly; put it in quotes"))
            }
            // Spreadsheets and data frames write the id 12 as 12.0.
            Some(float) => Ok(float.to_string()),
            None => Ok(number.to_string()),
        },
        _ => Err(format!("`{name}` should be text")),
    }
}

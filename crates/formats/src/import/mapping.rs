//! Which column holds which field.

use katachi_api::{ImportOptions, Message, message};
use unicode_normalization::UnicodeNormalization;

/// The usual names of a field, in the spelling of [`fold`]. A later group counts only when the
/// file has no name of an earlier one: `created_at` is no rival to `publish_date`.
fn usual_names(field: &str) -> &'static [&'static str] {
    match field {
        "id" => {
            &["articleid postid entryid contentid 記事id 投稿id 記事番号", "uuid guid 管理番号"]
        }
        "slug" => &["postname basename スラッグ"],
        "title" => &[
            "posttitle articletitle headline タイトル 記事タイトル 題名 表題 記事名",
            "subject heading 件名 見出し",
        ],
        "body" => &[
            "content contents text markdown bodymarkdown bodymd bodytext postcontent postbody \
             articlebody articletext 本文 記事本文 内容 記事内容 コンテンツ テキスト",
            "html bodyhtml contenthtml contentencoded renderedbody 本文html",
        ],
        "url" => {
            &["permalink articleurl posturl 記事url パーマリンク", "link リンク", "canonicalurl"]
        }
        "lang" => &["language languagecode 言語", "locale"],
        "tags" => &["tag posttags タグ", "topics", "keywords キーワード", "categories", CATEGORY],
        "published_at" => &[
            "publishdate publisheddate publishedon publicationdate datepublished pubdate postdate \
             postedat 公開日 公開日時 投稿日 投稿日時 掲載日",
            "date datetime 日付 日時",
            "createdat created 作成日 作成日時",
            "published",
        ],
        _ => &[],
    }
}

const CATEGORY: &str = "category カテゴリ カテゴリー";

/// A name without the differences that mean nothing: case, width, spaces and separators.
pub(super) fn fold(name: &str) -> String {
    let letters = name.nfkc().filter(|&c| !c.is_whitespace() && !"_-:\u{feff}".contains(c));
    letters.flat_map(char::to_lowercase).collect()
}

/// The columns of a table, or the keys of a record.
pub(super) struct Columns<'a> {
    names: &'a [String],
    folded: Vec<String>,
}

impl<'a> Columns<'a> {
    pub fn new(names: &'a [String]) -> Self {
        Self { names, folded: names.iter().map(|name| fold(name)).collect() }
    }

    /// The column that a person chose for an article's field, or else the one with its name or a
    /// usual one.
    pub fn of_field(&self, field: &str, options: &ImportOptions) -> Result<Option<usize>, Message> {
        if let Some(chosen) = options.mapping.get(field) {
            return self.named(chosen);
        }
        if let Some(exact) = self.named(field)? {
            return Ok(Some(exact));
        }
        let is_free = |name: &str| !options.mapping.values().any(|chosen| fold(chosen) == name);
        for group in usual_names(field) {
            let is_usual =
                |name: &str| group.split(' ').any(|usual| usual == name) && is_free(name);
            if let Some(found) = self.only(field, |index| is_usual(&self.folded[index]))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub fn named(&self, name: &str) -> Result<Option<usize>, Message> {
        let folded = fold(name);
        if folded.is_empty() {
            return Ok(None);
        }
        match self.only(name, |index| self.names[index] == name)? {
            None => self.only(name, |index| self.folded[index] == folded),
            exact => Ok(exact),
        }
    }

    pub fn folded(&self) -> impl Iterator<Item = &str> {
        self.folded.iter().map(String::as_str)
    }

    /// Refuses a mapping to a column that is not there.
    pub fn check_chosen(&self, options: &ImportOptions) -> Result<(), Message> {
        for (field, chosen) in &options.mapping {
            if !chosen.is_empty() && self.named(chosen)?.is_none() {
                let columns = self.listed();
                return Err(message!(
                    "`{field}` is mapped to `{chosen}`, but the columns are {columns}",
                    "`{field}` に対応付けた列 `{chosen}` がありません。ファイルの列は {columns} です"
                ));
            }
        }
        Ok(())
    }

    pub fn unmapped(&self, field: &str) -> Message {
        self.listed_after(message!(
            "no column is mapped to `{field}`",
            "`{field}` に対応する列がありません"
        ))
    }

    /// A problem, and then the columns that there are to choose from.
    pub fn listed_after(&self, Message { en, ja }: Message) -> Message {
        let columns = self.listed();
        message!("{en}; the columns are {columns}", "{ja}。ファイルの列は {columns} です")
    }

    fn listed(&self) -> String {
        quoted(self.names.iter().filter(|name| !name.is_empty()))
    }

    fn only(&self, field: &str, fits: impl Fn(usize) -> bool) -> Result<Option<usize>, Message> {
        let mut found = (0..self.names.len()).filter(|&index| fits(index));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let (first, second) = (&self.names[first], &self.names[second]);
                Err(message!(
                    "both `{first}` and `{second}` could be `{field}`; map it to one of them, or rename one",
                    "`{first}` と `{second}` のどちらが `{field}` か分かりません。対応する列を選ぶか、片方の列名を変えてください"
                ))
            }
            (first, _) => Ok(first),
        }
    }
}

/// Refuses a mapping of a field that does not exist.
pub(super) fn check_fields(options: &ImportOptions, fields: &[&str]) -> Result<(), Message> {
    match options.mapping.keys().find(|field| !fields.contains(&field.as_str())) {
        Some(field) => {
            let fields = quoted(fields);
            Err(message!(
                "`{field}` cannot be mapped; the fields are {fields}",
                "`{field}` には列を対応付けられません。フィールドは {fields} です"
            ))
        }
        None => Ok(()),
    }
}

/// A list for a message, kept short whatever the file holds.
pub(super) fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names = names.into_iter().take(30).map(|name| format!("`{:.40}`", name.as_ref()));
    names.collect::<Vec<_>>().join(", ")
}

use std::fmt;

use serde::{Deserialize, Serialize};

/// A sentence in both of the interface's languages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub en: String,
    pub ja: String,
}

impl Message {
    pub fn get(&self, language: Language) -> &str {
        language.pick(&self.en, &self.ja)
    }
}

/// The command line, the log and the model are told in English.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.en)
    }
}

impl std::error::Error for Message {}

impl From<Text> for Message {
    fn from(Text { en, ja }: Text) -> Self {
        Self { en: en.into(), ja: ja.into() }
    }
}

/// Fixed wording in both languages. Code is set in backticks, as in a [`Message`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Text {
    pub en: &'static str,
    pub ja: &'static str,
}

impl Text {
    pub fn get(&self, language: Language) -> &'static str {
        language.pick(self.en, self.ja)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Ja,
}

impl Language {
    fn pick<T>(self, en: T, ja: T) -> T {
        match self {
            Self::En => en,
            Self::Ja => ja,
        }
    }
}

/// Formats a [`Message`] from an English and a Japanese format string.
#[macro_export]
macro_rules! message {
    ($en:literal, $ja:literal $(,)?) => {
        $crate::Message { en: format!($en), ja: format!($ja) }
    };
}

/// Quotes the first few names for a message.
pub(crate) fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let mut names = names.into_iter();
    let mut shown: Vec<_> =
        names.by_ref().take(SHOWN).map(|name| format!("`{name:.80}`")).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

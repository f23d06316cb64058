//! The reader's language. Switching it reloads the page, so a translation is a plain string.

use katachi_schema::{Language, Message};
use leptos_i18n::Locale as _;

pub use self::generated::i18n::Locale;

// The build-script alternative compiles all of ICU's data tools, once for each half.
#[allow(deprecated)]
mod generated {
    leptos_i18n::load_locales!();
}

/// The text of a key in `locales/`: `t!(runs.title)`, or `t!(runs.number, run = 7)` to [`fill`] it.
macro_rules! t {
    ($($key:ident).+) => {
        leptos_i18n::td_string!($crate::text::locale(), $($key).+)
    };
    ($($key:ident).+, $($name:ident = $value:expr),+ $(,)?) => {
        $crate::text::fill(t!($($key).+), &[$((stringify!($name), &$value)),+])
    };
}

/// Remembers the language that the reader switched to.
pub const LANGUAGE_COOKIE: &str = "katachi_language";

/// The language that the reader switched to, or else the best match for `Accept-Language`.
pub fn choose_locale(switched_to: Option<&str>, accept_language: &str) -> Locale {
    let accepted = accept_language.split(',').filter_map(|range| range.split(';').next());
    let wanted: Vec<_> = switched_to.into_iter().chain(accepted).map(str::trim).collect();
    Locale::find_locale(&wanted)
}

#[cfg(feature = "ssr")]
pub fn locale() -> Locale {
    leptos::prelude::with_context(|visit: &crate::Visit| visit.locale).unwrap_or_default()
}

/// Asks the page rather than the context, which event handlers and spawned futures lack.
#[cfg(not(feature = "ssr"))]
pub fn locale() -> Locale {
    static LOCALE: std::sync::LazyLock<Locale> = std::sync::LazyLock::new(|| {
        let root = leptos::prelude::document().document_element();
        root.and_then(|root| root.get_attribute("lang")?.parse().ok()).unwrap_or_default()
    });
    *LOCALE
}

/// The reader's language, as the other crates name it.
pub fn language() -> Language {
    match locale() {
        Locale::en => Language::En,
        Locale::ja => Language::Ja,
    }
}

/// The reader's half of a message that was written in both languages.
pub fn localized(message: &Message) -> String {
    message.get(language()).to_owned()
}

/// The Japanese of a message that may have only its English, if the reader wants it.
pub fn in_japanese(japanese: &Option<String>) -> Option<String> {
    japanese.clone().filter(|_| locale() == Locale::ja)
}

/// Replaces `{name}` with its value, and `{name|one|many}` with the form that suits the value.
pub fn fill(template: &str, values: &[(&str, &dyn std::fmt::Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (slot, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let (name, forms) = slot.split_once('|').unwrap_or((slot, ""));
        let value = values.iter().find(|(known, _)| *known == name);
        debug_assert!(value.is_some(), "`{template}` was given no `{name}`");
        let value = value.map(|(_, value)| value.to_string()).unwrap_or_default();
        text += match forms.split_once('|') {
            Some((one, _)) if value == "1" => one,
            Some((_, many)) => many,
            None => &value,
        };
        text += rest;
    }
    text
}

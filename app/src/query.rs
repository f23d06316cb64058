//! Named values in the URL, which holds every view's state, or in a form.

use std::str::FromStr;

use katachi_api::{Error, Paging};
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use web_sys::{FormData, HtmlFormElement, UrlSearchParams};

/// An empty value is the same as none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query(Vec<(String, String)>);

/// The query of this page. It ignores the next page's, which arrives just before this one goes.
pub fn use_query() -> Memo<Query> {
    let location = use_location();
    let own_path = location.pathname.get_untracked();
    Memo::new(move |last: Option<&Query>| match last {
        Some(last) if location.pathname.get() != own_path => last.clone(),
        _ => Query::decode(&location.search.get()),
    })
}

/// Goes to another page or, given only a query, to another view of this one without scrolling.
pub fn use_go() -> Callback<String> {
    let (navigate, path) = (use_navigate(), use_location().pathname);
    Callback::new(move |href: String| {
        let same_page = href.starts_with('?');
        let href = if same_page { path.get_untracked() + &href } else { href };
        navigate(
            &href,
            NavigateOptions { resolve: false, scroll: !same_page, ..Default::default() },
        );
    })
}

/// Makes any text safe as one segment of a path, or as a value in a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Query {
    pub fn decode(search: &str) -> Self {
        let decode =
            |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into();
        let pairs =
            search.trim_start_matches('?').split('&').filter_map(|pair| pair.split_once('='));
        let pairs = pairs.filter(|(_, value)| !value.is_empty());
        Self(pairs.map(|(name, value)| (decode(name), decode(value))).collect())
    }

    pub fn of_form(form: &HtmlFormElement) -> Self {
        let fields = FormData::new_with_form(form)
            .and_then(|fields| UrlSearchParams::new_with_str_sequence_sequence(&fields));
        fields.map(|fields| Self::decode(&String::from(fields.to_string()))).unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The value exactly as it was typed, or an empty string.
    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    /// The trimmed value. If it does not parse, the error names it by `label`.
    pub fn read<T: FromStr>(&self, name: &str, label: &str) -> Result<Option<T>, Error> {
        let Some(text) = self.get(name).map(str::trim).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let value = text.parse().or_else(|_| as_half_width(text).parse());
        value.map(Some).map_err(|_| Error::invalid(label, t!(errors.unreadable, text = text)))
    }

    /// Like [`read`](Self::read), for a value that has no default.
    pub fn require<T: FromStr>(&self, name: &str, label: &str) -> Result<T, Error> {
        self.read(name, label)?.ok_or_else(|| Error::invalid(label, t!(errors.required)))
    }

    /// Like [`read`](Self::read), where a bad value may safely count as none.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.read(name, name).ok().flatten()
    }

    pub fn paging(&self) -> Paging {
        Paging { cursor: self.parsed("cursor"), limit: None }
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut query = self.without(name);
        query.0.extend(Some((name.to_owned(), value.to_string())).filter(|(_, v)| !v.is_empty()));
        query
    }

    pub fn without(&self, name: &str) -> Self {
        Self(self.0.iter().filter(|(known, _)| known != name).cloned().collect())
    }

    /// A link to the current page with this query.
    pub fn href(&self) -> String {
        let pairs =
            self.0.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value)));
        format!("?{}", pairs.collect::<Vec<_>>().join("&"))
    }
}

/// A Japanese keyboard types １００ for 100.
pub fn as_half_width(text: &str) -> String {
    text.chars().map(half_width).collect()
}

pub fn half_width(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((letter as u32 - 0xFEE0) as u8),
        _ => letter,
    }
}

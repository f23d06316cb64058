//! Reads a JSON body, and words what is wrong with it the way Claude's server does.

use std::fmt::Display;

use serde_json::Value;

/// A value and the path to it. `null` counts as absent.
pub struct Field<'a> {
    pub value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.value.get(key).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    pub fn required(&self, key: &str) -> Result<Self, String> {
        self.get(key).ok_or_else(|| self.child(key, self.value).error("Field required"))
    }

    /// Reads a member if it is there.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl Fn(&Self) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// Insists on an object that has no members but these.
    pub fn only(&self, allowed: &[&str]) -> Result<&Self, String> {
        let members = self.object()?.as_object().into_iter().flatten();
        match members.into_iter().find(|(key, _)| !allowed.contains(&key.as_str())) {
            Some((key, value)) => {
                Err(self.child(key, value).error("Extra inputs are not permitted"))
            }
            None => Ok(self),
        }
    }

    pub fn object(&self) -> Result<&'a Value, String> {
        Some(self.value)
            .filter(|value| value.is_object())
            .ok_or_else(|| self.error("Input should be a valid dictionary"))
    }

    pub fn items(&self) -> Result<Vec<Self>, String> {
        let items =
            self.value.as_array().ok_or_else(|| self.error("Input should be a valid list"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, item)| self.child(&index.to_string(), item))
            .collect())
    }

    /// The items of a list that may be absent.
    pub fn list(&self, key: &str) -> Result<Vec<Self>, String> {
        Ok(self.optional(key, Self::items)?.unwrap_or_default())
    }

    pub fn string(&self) -> Result<&'a str, String> {
        self.value.as_str().ok_or_else(|| self.error("Input should be a valid string"))
    }

    /// The text of a content block, which may not be blank.
    pub fn text(&self) -> Result<&'a str, String> {
        let text = self.string()?;
        if text.trim_start().is_empty() {
            Err(self.error("text content blocks must be non-empty"))
        } else {
            Ok(text)
        }
    }

    pub fn integer(&self) -> Result<u64, String> {
        self.value.as_u64().ok_or_else(|| self.error("Input should be a valid integer"))
    }

    pub fn number(&self) -> Result<f64, String> {
        self.value.as_f64().ok_or_else(|| self.error("Input should be a valid number"))
    }

    pub fn boolean(&self) -> Result<bool, String> {
        self.value.as_bool().ok_or_else(|| self.error("Input should be a valid boolean"))
    }

    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, String> {
        let chosen =
            choices.iter().find(|(name, _)| self.value == name).map(|(_, meaning)| *meaning);
        chosen.ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.error(format!("Input should be '{}'", names.join("' or '")))
        })
    }

    /// Insists that a member is this one string.
    pub fn tagged(&self, key: &str, expected: &str) -> Result<(), String> {
        self.required(key)?.one_of(&[(expected, ())])
    }

    pub fn error(&self, message: impl Display) -> String {
        if self.path.is_empty() { message.to_string() } else { format!("{}: {message}", self.path) }
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let path =
            if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) };
        Self { value, path }
    }
}

//! A JSON tree that remembers where everything was written, and survives mistakes.

mod parser;
mod scanner;

use std::fmt::Write;
use std::ops::Range;

use serde_json::{Number, Value};

use crate::keyword::Keyword;

pub(crate) struct Document {
    pub root: Node,
    pub slips: Vec<Slip>,
}

/// A place where the text departs from JSON.
pub(crate) struct Slip {
    pub kind: SlipKind,
    pub range: Range<usize>,
    /// What to write there instead, when the intent is plain.
    pub repair: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SlipKind {
    Comment,
    TrailingComma,
    CodeFence,
    Python,
    FullWidth,
    DuplicateKey,
    OverLimit,
    ExpectedValue,
    ExpectedComma,
    ExpectedColon,
    Unquoted,
    UnclosedString,
    UnclosedBracket,
    BadEscape,
    StrayText,
}

pub(crate) struct Node {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub(crate) enum Kind {
    /// A value that is not typed yet, or could not be read.
    Missing,
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Node>),
    Object(Object),
}

pub(crate) struct Object {
    members: Vec<Member>,
    /// Indexes into `members` in order of key, so that a huge object is not searched linearly.
    by_key: Vec<usize>,
}

pub(crate) struct Member {
    pub key: String,
    pub key_range: Range<usize>,
    /// What the key means if this object is a schema. Looked up once, since every rule asks.
    pub keyword: Option<Keyword>,
    pub value: Node,
}

impl Member {
    pub fn range(&self) -> Range<usize> {
        self.key_range.start..self.value.range.end
    }
}

impl Node {
    /// Tells this node from all others in its document.
    pub fn id(&self) -> usize {
        self.range.start
    }

    pub fn members(&self) -> &[Member] {
        match &self.kind {
            Kind::Object(object) => &object.members,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::Array(items) => items,
            _ => &[],
        }
    }

    /// The items of an array, or else the node alone.
    pub fn one_or_many(&self) -> &[Node] {
        if self.is_array() { self.items() } else { std::slice::from_ref(self) }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        let Kind::Object(Object { members, by_key }) = &self.kind else { return None };
        if members.len() <= 16 {
            return members.iter().find(|member| member.key == key);
        }
        let found = by_key.binary_search_by(|&index| members[index].key.as_str().cmp(key)).ok()?;
        Some(&members[by_key[found]])
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.member(key).is_some()
    }

    /// The members with any of these keys.
    pub fn members_among<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = &'a Member> {
        self.members().iter().filter(|member| keys.contains(&member.key.as_str()))
    }

    /// The members of the object under `key`.
    pub fn members_of(&self, key: &str) -> &[Member] {
        self.get(key).map_or(&[], Node::members)
    }

    /// The items of the array under `key`.
    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match &self.kind {
            Kind::Number(number) => number.as_f64(),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.kind {
            Kind::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_false(&self) -> bool {
        self.as_bool() == Some(false)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    pub fn is_container(&self) -> bool {
        self.is_object() || self.is_array()
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.kind, Kind::Missing)
    }

    /// Where an object's member or an array's item is written.
    pub fn entry(&self, index: usize) -> Option<Range<usize>> {
        let item = || self.items().get(index).map(|item| item.range.clone());
        self.members().get(index).map(Member::range).or_else(item)
    }

    pub fn last_entry(&self) -> Option<Range<usize>> {
        self.entry((self.members().len() + self.items().len()).checked_sub(1)?)
    }

    /// The index of the last entry that starts at or before `offset`.
    pub fn entry_index(&self, offset: usize) -> usize {
        let members = self.members().partition_point(|member| member.key_range.start <= offset);
        let items = self.items().partition_point(|item| item.range.start <= offset);
        (members + items).saturating_sub(1)
    }

    /// The text between a container's brackets, which may be full-width or left open.
    pub fn inside(&self, source: &str) -> Range<usize> {
        let mut text = source[self.range.clone()].chars();
        let start = self.range.start + text.next().map_or(0, char::len_utf8);
        start
            ..start
                + text.as_str().strip_suffix(['}', ']', '｝', '］']).unwrap_or(text.as_str()).len()
    }

    /// The JSON pointer from this node down to `target`.
    pub fn pointer_to(&self, target: &Node) -> String {
        self.pointer_with(target, |_, key| key)
    }

    /// The same, with `rename` choosing the spelling of each key on the way.
    pub fn pointer_with(
        &self,
        target: &Node,
        rename: impl for<'a> Fn(&Node, &'a str) -> &'a str,
    ) -> String {
        let mut pointer = String::new();
        let mut node = self;
        while node.id() < target.id() {
            let index = node.entry_index(target.id());
            if let Some(member) = node.members().get(index) {
                pointer.push('/');
                for character in rename(node, &member.key).chars() {
                    match character {
                        '~' => pointer.push_str("~0"),
                        '/' => pointer.push_str("~1"),
                        _ => pointer.push(character),
                    }
                }
                node = &member.value;
            } else if let Some(item) = node.items().get(index) {
                let _ = write!(pointer, "/{index}");
                node = item;
            } else {
                break;
            }
        }
        pointer
    }

    /// The node that a JSON pointer leads to from here.
    pub fn at(&self, pointer: &str) -> Option<&Node> {
        pointer.split('/').skip(1).try_fold(self, |node, step| match &node.kind {
            Kind::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => node.get(&step.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// The innermost object that is written around `offset`.
    pub fn object_around(&self, offset: usize) -> &Node {
        let path = std::iter::successors(Some(self), |node| {
            let index = node.entry_index(offset);
            let child = node
                .members()
                .get(index)
                .map(|member| &member.value)
                .or(node.items().get(index))?;
            child.range.contains(&offset).then_some(child)
        });
        path.filter(|node| node.is_object()).last().unwrap_or(self)
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Missing | Kind::Null => Value::Null,
            Kind::Bool(value) => Value::Bool(*value),
            Kind::Number(number) => Value::Number(number.clone()),
            Kind::String(text) => Value::String(text.clone()),
            Kind::Array(items) => items.iter().map(Node::to_value).collect(),
            Kind::Object(object) => {
                object.members.iter().map(|it| (&it.key, it.value.to_value())).collect()
            }
        }
    }
}

/// Writes text as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

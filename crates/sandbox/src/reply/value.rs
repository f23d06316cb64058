//! Writes a JSON value that follows a schema.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value};

use super::article::Language;
use super::prose::{Prose, Purpose};
use super::tags::Choice;
use super::{hints, pattern};
use crate::dice::Dice;
use crate::faults::FaultKind;
use crate::subset::resolve;

// A schema in a prompt or a lax tool is unchecked: it may recurse, or ask for absurd sizes.
const MAX_NODES: usize = 12_000;
const MAX_DEPTH: usize = 110;
const MAX_CHARACTERS: usize = 200_000;
/// Below this depth, whatever can be left out is.
const LAVISH_DEPTH: usize = 10;
const MAX_COMPARED: usize = 32;
const USUAL_ITEMS: usize = 3;
const USUAL_TAGS: usize = 5;

pub struct Writer<'a> {
    root: &'a Value,
    prose: Prose<'a>,
    tags: &'a dyn Fn() -> Option<Choice>,
    dice: Dice,
    flaw: Option<FaultKind>,
    possible_flaws: Vec<FaultKind>,
    /// The tag that the next string should be.
    next_tag: Option<String>,
    nodes_left: usize,
    characters_left: usize,
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The nearest property name, in lower case.
    field: &'a str,
    language: Language,
    depth: usize,
}

impl<'a> Writer<'a> {
    pub fn new(
        root: &'a Value,
        prose: Prose<'a>,
        tags: &'a dyn Fn() -> Option<Choice>,
        dice: Dice,
        flaw: Option<FaultKind>,
    ) -> Self {
        Self {
            root,
            prose,
            tags,
            dice,
            flaw,
            possible_flaws: vec![FaultKind::InvalidJson],
            next_tag: None,
            nodes_left: MAX_NODES,
            characters_left: MAX_CHARACTERS,
        }
    }

    /// The value, and the flaws that this schema leaves room for.
    pub fn write(mut self) -> (Value, Vec<FaultKind>) {
        let place = Place { field: "", language: self.prose.article_language(), depth: 0 };
        let mut value = self.value(self.root, place);
        if let Some(member) = value.as_object_mut().and_then(|object| object.values_mut().next())
            && self.flawed(FaultKind::SchemaViolation)
        {
            *member = if member.is_object() {
                "unexpected".into()
            } else {
                serde_json::json!({ "unexpected": true })
            };
        }
        (value, self.possible_flaws)
    }

    /// Notes a chance for `flaw`, and says whether to take it.
    fn flawed(&mut self, flaw: FaultKind) -> bool {
        if !self.possible_flaws.contains(&flaw) {
            self.possible_flaws.push(flaw);
        }
        self.flaw == Some(flaw)
    }

    fn value(&mut self, node: &Value, place: Place) -> Value {
        self.nodes_left = self.nodes_left.saturating_sub(1);
        if self.nodes_left == 0 || place.depth > MAX_DEPTH {
            return Value::Null;
        }
        let place = Place { depth: place.depth + 1, ..place };
        if let Some(flat) = self.flatten(node, place) {
            return self.value(&flat, place);
        }
        if let Some(constant) = node.get("const") {
            return constant.clone();
        }
        if let Some(members) = node["enum"].as_array() {
            return self.member(members);
        }
        let kind = match &node["type"] {
            Value::Array(kinds) => kinds
                .iter()
                .filter_map(Value::as_str)
                .find(|kind| *kind != "null")
                .unwrap_or("null"),
            Value::String(kind) => kind,
            _ if node.get("properties").is_some() => "object",
            _ if node.get("items").is_some() => "array",
            _ => "string",
        };
        let worded = || Place {
            language: hints::language(place.field, node).unwrap_or(place.language),
            ..place
        };
        match kind {
            "object" if place.field.is_empty() => self.object(node, place),
            "object" => self.object(node, worded()),
            "array" => self.array(node, worded()),
            "string" => self.string(node, worded()).into(),
            "integer" | "number" => self.number(node, kind == "integer"),
            "boolean" => self.dice.random_bool(0.5).into(),
            _ => Value::Null,
        }
    }

    /// The node with one reference or combinator merged into it, if it has any.
    fn flatten(&mut self, node: &Value, place: Place) -> Option<Value> {
        let keywords = node.as_object()?;
        let (keyword, operand) = keywords
            .iter()
            .find(|(key, _)| matches!(key.as_str(), "$ref" | "allOf" | "anyOf" | "oneOf"))?;
        let branches = operand.as_array().into_iter().flatten();
        let sources: Vec<&Value> = match keyword.as_str() {
            "$ref" => operand
                .as_str()
                .and_then(|reference| resolve(self.root, reference))
                .into_iter()
                .collect(),
            "allOf" => branches.collect(),
            _ => {
                let (null, other): (Vec<_>, Vec<_>) =
                    branches.partition(|branch| branch["type"] == "null");
                let gives_up = other.is_empty() || place.depth > LAVISH_DEPTH && !null.is_empty();
                (if gives_up { null } else { other })
                    .choose(&mut self.dice)
                    .copied()
                    .into_iter()
                    .collect()
            }
        };
        let own = keywords.iter().filter(|(key, _)| *key != keyword);
        let mut merged = Map::new();
        for (key, value) in sources.into_iter().filter_map(Value::as_object).flatten().chain(own) {
            match (key.as_str(), merged.get_mut(key), value) {
                ("$defs" | "definitions", ..) => {}
                ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                    known.extend(more.clone())
                }
                ("required", Some(Value::Array(known)), Value::Array(more)) => {
                    known.extend(more.clone())
                }
                ("description", Some(Value::String(known)), Value::String(outer)) => {
                    *known = format!("{outer} {known}")
                }
                _ => drop(merged.insert(key.clone(), value.clone())),
            }
        }
        Some(merged.into())
    }

    /// Required properties come first, as Claude writes them.
    fn object(&mut self, node: &Value, place: Place) -> Value {
        let required = node["required"].as_array().map(Vec::as_slice).unwrap_or_default();
        let (first, mut rest): (Vec<_>, Vec<_>) =
            (node["properties"].as_object().into_iter().flatten())
                .partition(|(name, _)| required.iter().any(|entry| entry == *name));
        if place.depth > LAVISH_DEPTH {
            rest.clear();
        }
        let mut object = Map::new();
        for (name, property) in first.into_iter().chain(rest) {
            object.insert(
                name.clone(),
                self.value(property, Place { field: &name.to_lowercase(), ..place }),
            );
        }
        object.into()
    }

    fn array(&mut self, node: &Value, place: Place) -> Value {
        if self.flawed(FaultKind::Hollow) {
            return Value::Array(Vec::new());
        }
        let is_tags = ["tag", "categor", "label", "topic", "タグ"]
            .iter()
            .any(|word| place.field.contains(word));
        let choice = is_tags.then(self.tags).flatten();
        let leading = node["prefixItems"].as_array().map(Vec::as_slice).unwrap_or_default();
        let usual = match &choice {
            Some(choice) => choice.natural_count.min(choice.tags.len()).min(USUAL_TAGS),
            None if !leading.is_empty() => leading.len(),
            None if place.depth > LAVISH_DEPTH => 0,
            None => USUAL_ITEMS,
        };
        let fewest = hints::count(node, "minItems").unwrap_or(0).min(self.nodes_left);
        let wanted = usual.min(hints::count(node, "maxItems").unwrap_or(usize::MAX)).max(fewest);
        let mut tags = choice.into_iter().flat_map(|choice| choice.tags);
        let mut items = Vec::new();
        // Repeats are dropped while there are tries to spare, since lists are often sets.
        for tries_left in (0..wanted * 4).rev() {
            if items.len() == wanted || self.nodes_left == 0 {
                break;
            }
            self.next_tag = tags.next();
            let item = self.value(leading.get(items.len()).unwrap_or(&node["items"]), place);
            if items.len() + tries_left < fewest
                || items.len() < leading.len()
                || !items.iter().rev().take(MAX_COMPARED).any(|earlier| *earlier == item)
            {
                items.push(item);
            }
        }
        self.next_tag = None;
        items.into()
    }

    fn member(&mut self, members: &[Value]) -> Value {
        let tag =
            self.next_tag.as_deref().and_then(|tag| members.iter().find(|member| *member == tag));
        let present: Vec<&Value> = members.iter().filter(|member| !member.is_null()).collect();
        let member =
            tag.or_else(|| present.choose(&mut self.dice).copied()).cloned().unwrap_or_default();
        let recased = member
            .as_str()
            .map(|text| [text.to_uppercase(), text.to_lowercase()])
            .into_iter()
            .flatten();
        match recased.map(Value::from).find(|recased| !members.contains(recased)) {
            Some(recased) if self.flawed(FaultKind::EnumCase) => recased,
            _ => member,
        }
    }

    fn string(&mut self, node: &Value, place: Place) -> String {
        let formatted =
            node["format"].as_str().and_then(|format| pattern::formatted(format, &mut self.dice));
        let matching = || pattern::matching(node["pattern"].as_str()?, &mut self.dice);
        if let Some(text) = formatted.or_else(matching).or_else(|| self.next_tag.take()) {
            return text;
        }
        if self.flawed(FaultKind::Hollow) {
            return String::new();
        }
        let (shortest, longest) = match hints::count(node, "maxLength") {
            Some(limit) if limit < self.characters_left && self.flawed(FaultKind::Overlong) => {
                (limit + 1, usize::MAX)
            }
            limit => (hints::count(node, "minLength").unwrap_or(0), limit.unwrap_or(usize::MAX)),
        };
        let length = shortest.min(self.characters_left)..=longest;
        let stem = place.field.strip_suffix("_ja").or(place.field.strip_suffix("_en"));
        let half = stem.and_then(|stem| self.prose.write_half(stem, place.language, &length));
        let text = half
            .unwrap_or_else(|| self.prose.write(place.language, Purpose::of(place.field), length));
        self.characters_left = self.characters_left.saturating_sub(text.len());
        text
    }

    /// Leans to the upper part of the range, as scores do.
    fn number(&mut self, node: &Value, whole: bool) -> Value {
        let step = hints::bound(node, "multipleOf")
            .filter(|step| *step > 0.0)
            .unwrap_or(if whole { 1.0 } else { 0.01 });
        let in_steps = |keyword| hints::bound(node, keyword).map(|bound| bound / step);
        let low = in_steps("exclusiveMinimum")
            .map(|low| low.floor() + 1.0)
            .or(in_steps("minimum").map(f64::ceil));
        let high = in_steps("exclusiveMaximum")
            .map(|high| high.ceil() - 1.0)
            .or(in_steps("maximum").map(f64::floor));
        let span = (4.0 / step).ceil();
        let low = low.unwrap_or_else(|| high.map_or(1.0, |high| (high - span).min(1.0)));
        let high = high.unwrap_or(low + span).max(low);
        let number = (low + (high - low) * self.dice.random_range(0.4..=1.0)).round() * step;
        if whole { (number as i64).into() } else { ((number * 1e6).round() / 1e6).into() }
    }
}

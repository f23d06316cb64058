//! The subset of JSON Schema that Bedrock compiles to a grammar, and its budgets.

use std::collections::HashMap;
use std::num::Saturating;
use std::ops::AddAssign;

use regex_syntax::hir::{Hir, HirKind, Look};
use serde_json::{Map, Value};

const MAX_UNIONS: u64 = 16;
const MAX_OPTIONAL: u64 = 12;
/// The real limits on size, depth and repetition are undisclosed; these stand in for them.
const MAX_NODES: u64 = 10_000;
const MAX_DEPTH: usize = 100;
const MAX_REPETITION: u32 = 1_000;

const TOO_COMPLEX: &str = "Schema is too complex.";
const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
const FORMATS: [&str; 10] =
    ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// Checks a request's strict schemas, each under the label that its errors carry.
/// The budgets are shared between them.
pub fn check(schemas: &[(String, &Value)]) -> Result<(), String> {
    let mut total = Cost::default();
    for (label, root) in schemas {
        let mut walk = Walk { root, open: Vec::new(), known: HashMap::new() };
        total += walk.schema().map_err(|message| format!("{label}: {message}"))?;
    }
    let (unions, optional, nodes) = (total.unions.0, total.optional.0, total.nodes.0);
    if unions > MAX_UNIONS {
        Err(format!(
            "Schemas contains too many parameters with union types ({unions} parameters with type arrays or anyOf). \
             This causes exponential compilation cost. Reduce the number of nullable or union-typed parameters \
             (limit: {MAX_UNIONS} parameters with unions)."
        ))
    } else if optional > MAX_OPTIONAL {
        Err(format!("compilation exceeded limits: {TOO_COMPLEX}"))
    } else if nodes > MAX_NODES {
        Err("The compiled grammar is too large, which would cause performance issues. \
             Simplify your tool schemas or reduce the number of strict tools."
            .to_owned())
    } else {
        Ok(())
    }
}

/// The node that an internal reference names.
pub fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(
        &percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?,
    )
}

/// What a schema spends once its references are expanded.
#[derive(Clone, Copy, Default)]
struct Cost {
    unions: Saturating<u64>,
    optional: Saturating<u64>,
    nodes: Saturating<u64>,
    /// It spends a union only where it is used as a property or an item.
    is_union: bool,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.unions += other.unions;
        self.optional += other.optional;
        self.nodes += other.nodes;
    }
}

struct Walk<'a> {
    root: &'a Value,
    /// The references being followed.
    open: Vec<&'a str>,
    known: HashMap<&'a str, Cost>,
}

impl<'a> Walk<'a> {
    fn schema(&mut self) -> Result<Cost, String> {
        let root = self.root;
        let cost = self.node(root, 0)?;
        // Unused definitions cost nothing, but must still be in the subset.
        for definition in
            DEFINITIONS.iter().filter_map(|key| root[key].as_object()).flat_map(Map::values)
        {
            self.node(definition, 0)?;
        }
        Ok(cost)
    }

    fn node(&mut self, node: &'a Value, depth: usize) -> Result<Cost, String> {
        if depth > MAX_DEPTH {
            return Err(TOO_COMPLEX.to_owned());
        }
        let keywords = node.as_object().ok_or("Invalid schema: Each schema must be an object.")?;
        let types = types(node)?;
        supported_keywords(keywords, &types)?;
        constraints(node, &types)?;

        let is_union = node["type"].is_array() || keywords.contains_key("anyOf");
        let mut cost = Cost { nodes: Saturating(1), is_union, ..Cost::default() };
        if let Some(reference) = keywords.get("$ref") {
            let target = self.reference(reference.as_str().unwrap_or_default(), depth)?;
            cost += target;
            cost.is_union |= target.is_union;
        }
        for combinator in ["anyOf", "allOf"] {
            let Some(branches) = keywords.get(combinator) else { continue };
            let branches = branches.as_array().filter(|branches| !branches.is_empty());
            for branch in branches
                .ok_or_else(|| format!("Invalid schema: '{combinator}' must list schemas."))?
            {
                if combinator == "allOf" && branch.get("$ref").is_some() {
                    return Err("Invalid schema: 'allOf' with '$ref' is not supported".to_owned());
                }
                cost += self.node(branch, depth + 1)?;
            }
        }
        let required = node["required"].as_array().map(Vec::as_slice).unwrap_or_default();
        for (name, property) in node["properties"].as_object().into_iter().flatten() {
            cost += self.member(property, depth)?;
            cost.optional += u64::from(!required.iter().any(|entry| entry == name));
        }
        if let Some(items) = keywords.get("items") {
            cost += self.member(items, depth)?;
        }
        Ok(cost)
    }

    fn member(&mut self, node: &'a Value, depth: usize) -> Result<Cost, String> {
        let mut cost = self.node(node, depth + 1)?;
        cost.unions += u64::from(cost.is_union);
        Ok(cost)
    }

    fn reference(&mut self, reference: &'a str, depth: usize) -> Result<Cost, String> {
        if let Some(cost) = self.known.get(reference) {
            return Ok(*cost);
        }
        if reference == "#" || self.open.contains(&reference) {
            let start = self.open.iter().position(|open| *open == reference).unwrap_or(0);
            let cycle = self.open[start..]
                .iter()
                .chain([&reference])
                .filter_map(|step| step.rsplit('/').next());
            let cycle = cycle.collect::<Vec<_>>().join(" -> ");
            return Err(format!(
                "Invalid schema: Circular reference detected in schema definitions: {cycle}."
            ));
        }
        let is_top_level = matches!(
            reference.split('/').collect::<Vec<_>>()[..],
            ["#", "$defs" | "definitions", _]
        );
        let target = resolve(self.root, reference).filter(|_| is_top_level).ok_or_else(|| {
            format!("Invalid schema: Reference to non-existent definition: {reference}")
        })?;
        self.open.push(reference);
        let cost = self.node(target, depth + 1)?;
        self.open.pop();
        self.known.insert(reference, cost);
        Ok(cost)
    }
}

fn types(node: &Value) -> Result<Vec<&str>, String> {
    let declared = match node.get("type") {
        None => &[],
        Some(Value::Array(types)) => types.as_slice(),
        Some(only) => std::slice::from_ref(only),
    };
    declared
        .iter()
        .map(|name| {
            name.as_str()
                .filter(|name| TYPES.contains(name))
                .ok_or_else(|| format!("Invalid schema: Unknown type {name}"))
        })
        .collect()
}

fn supported_keywords(keywords: &Map<String, Value>, types: &[&str]) -> Result<(), String> {
    if keywords.contains_key("oneOf") {
        return Err("Schema type 'oneOf' is not supported".to_owned());
    }
    let is_any_of = keywords.contains_key("anyOf");
    let is_supported = |keyword: &str| match keyword {
        "anyOf" | "description" | "title" | "default" | "examples" | "$schema" => true,
        "type"
        | "properties"
        | "required"
        | "additionalProperties"
        | "items"
        | "minItems"
        | "enum"
        | "const"
        | "allOf"
        | "$ref"
        | "$defs"
        | "definitions"
        | "format"
        | "pattern"
        | "minLength"
        | "maxLength" => !is_any_of,
        _ => false,
    };
    let mut refused: Vec<&str> =
        keywords.keys().map(String::as_str).filter(|key| !is_supported(key)).collect();
    refused.sort_unstable();
    let kind = if is_any_of { "anyOf" } else { types.first().copied().unwrap_or("schema") };
    match refused[..] {
        [] if types.is_empty()
            && !["anyOf", "allOf", "$ref", "enum", "const"]
                .iter()
                .any(|k| keywords.contains_key(*k)) =>
        {
            Err("Invalid schema: Schema type is missing".to_owned())
        }
        [] => Ok(()),
        [keyword] => Err(format!("For '{kind}' type, property '{keyword}' is not supported")),
        _ => Err(format!("For '{kind}' type, properties {} are not supported", refused.join(", "))),
    }
}

fn constraints(node: &Value, types: &[&str]) -> Result<(), String> {
    if (types.contains(&"object") || node.get("properties").is_some())
        && node["additionalProperties"] != false
    {
        return Err(
            "For 'object' type, 'additionalProperties' must be explicitly set to false".to_owned()
        );
    }
    if let Some(count) =
        node.get("minItems").filter(|count| !matches!(count.as_f64(), Some(0.0 | 1.0)))
    {
        return Err(format!(
            "For 'array' type, 'minItems' values other than 0 or 1 are not supported (got: [{count}])"
        ));
    }
    if let Some(format) =
        node.get("format").filter(|format| !FORMATS.iter().any(|known| *format == known))
    {
        return Err(format!(
            "For '{}' type, format {format} is not supported",
            types.first().unwrap_or(&"string")
        ));
    }
    if let Some(pattern) = node.get("pattern") {
        let parsed = pattern.as_str().and_then(|pattern| regex_syntax::parse(pattern).ok());
        if !is_simple(&parsed.ok_or("Invalid regex in pattern field.")?) {
            return Err(
                "Unsupported regex feature in pattern field: pattern is too complex for structured output".to_owned()
            );
        }
    }
    let members = node["enum"].as_array().map(Vec::as_slice).unwrap_or_default();
    if members.iter().chain(node.get("const")).any(|value| value.is_object() || value.is_array()) {
        return Err(
            "Invalid schema: Enum and const values must be strings, numbers, booleans or null"
                .to_owned(),
        );
    }
    let misfit = match (&node["type"], types) {
        (Value::Array(_), _) => {
            members.first().map(|value| (value, format!("['{}']", types.join("', '"))))
        }
        (_, [only]) => members
            .iter()
            .find(|value| !has_type(value, only))
            .map(|value| (value, (*only).to_owned())),
        _ => None,
    };
    misfit.map_or(Ok(()), |(value, declared)| {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Err(format!(
            "Invalid schema: Enum value '{value}' does not match declared type '{declared}'"
        ))
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number"
                || name == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0)
        }
        _ => name == "string",
    }
}

fn is_simple(pattern: &Hir) -> bool {
    let supported = match pattern.kind() {
        HirKind::Look(look) => matches!(look, Look::Start | Look::End),
        HirKind::Repetition(repetition) => {
            repetition.max.unwrap_or(repetition.min) <= MAX_REPETITION
        }
        _ => true,
    };
    supported && pattern.kind().subs().iter().all(is_simple)
}

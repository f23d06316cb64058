//! What each keyword of drafts 4 to 2020-12 holds, and what it says about a value.

use crate::json::{Member, Node};

pub(crate) const TYPES: [&str; 7] =
    ["object", "array", "string", "number", "integer", "boolean", "null"];
pub(crate) const FORMATS: [&str; 10] =
    ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];
pub(crate) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
pub(crate) const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
pub(crate) const UNIONS: [&str; 2] = ["anyOf", "oneOf"];
pub(crate) const BOUNDS: [&str; 5] =
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
/// Keywords that name a schema or its draft.
pub(crate) const IDENTIFIERS: [&str; 7] =
    ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary"];

#[derive(Clone, Copy)]
pub(crate) struct Keyword {
    pub holds: Holds,
    pub role: Role,
    /// The one type of value that it constrains, if it has one. `number` covers `integer`.
    pub subject: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    Anything,
    Text,
    Flag,
    Count,
    Number,
    PositiveNumber,
    /// A number, or in draft 4 a flag on the bound beside it.
    ExclusiveBound,
    List,
    Names,
    Types,
    Pattern,
    Schema,
    Schemas,
    SchemaOrSchemas,
    NamedSchemas,
    /// For each property, the names or the schema that it brings with it.
    Dependencies,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Constrains nothing.
    Annotation,
    /// Holds schemas for references to name.
    Definitions,
    /// Brings in other schemas for the same value.
    Combinator,
    /// Lowering builds the shape of the reply from it.
    Shape,
    /// Bedrock does not enforce it, so it is hinted and then checked on the reply.
    Checked,
}

impl Keyword {
    pub fn named(name: &str) -> Option<Self> {
        use Holds::*;
        use Role::*;
        let (object, array, string, number) =
            (Some("object"), Some("array"), Some("string"), Some("number"));
        let (holds, role, subject) = match name {
            "type" => (Types, Shape, None),
            "description" | "title" | "$comment" | "contentEncoding" | "contentMediaType" => {
                (Text, Annotation, None)
            }
            "minLength" | "maxLength" => (Count, Checked, string),
            "properties" | "patternProperties" => (NamedSchemas, Shape, object),
            "required" => (Names, Shape, object),
            "additionalProperties" | "unevaluatedProperties" => (Schema, Shape, object),
            "enum" => (List, Shape, None),
            "const" => (Anything, Shape, None),
            "items" => (SchemaOrSchemas, Shape, array),
            "prefixItems" => (Schemas, Shape, array),
            "additionalItems" => (Schema, Shape, array),
            "minItems" => (Count, Shape, array),
            "format" => (Text, Shape, string),
            "pattern" => (Pattern, Shape, string),
            "anyOf" | "oneOf" | "allOf" => (Schemas, Combinator, None),
            "$ref" | "$dynamicRef" | "$recursiveRef" => (Text, Combinator, None),
            "$defs" | "definitions" => (NamedSchemas, Definitions, None),
            "minimum" | "maximum" => (Number, Checked, number),
            "exclusiveMinimum" | "exclusiveMaximum" => (ExclusiveBound, Checked, number),
            "multipleOf" => (PositiveNumber, Checked, number),
            "maxItems" | "minContains" | "maxContains" => (Count, Checked, array),
            "uniqueItems" => (Flag, Checked, array),
            "contains" | "unevaluatedItems" => (Schema, Checked, array),
            "minProperties" | "maxProperties" => (Count, Checked, object),
            "propertyNames" => (Schema, Checked, object),
            "dependentSchemas" => (NamedSchemas, Checked, object),
            "dependencies" | "dependentRequired" => (Dependencies, Checked, object),
            "not" | "if" | "then" | "else" => (Schema, Checked, None),
            "examples" => (List, Annotation, None),
            "deprecated" | "readOnly" | "writeOnly" => (Flag, Annotation, None),
            "default" | "contentSchema" => (Anything, Annotation, None),
            _ if IDENTIFIERS.contains(&name) => (Anything, Annotation, None),
            _ => return None,
        };
        Some(Self { holds, role, subject })
    }

    /// The schemas inside this keyword's value.
    pub fn subschemas(self, value: &Node) -> impl Iterator<Item = &Node> {
        let (listed, named): (&[Node], &[Member]) = match self.holds {
            Holds::Schema | Holds::Schemas | Holds::SchemaOrSchemas => (value.one_or_many(), &[]),
            Holds::NamedSchemas | Holds::Dependencies => (&[], value.members()),
            _ => (&[], &[]),
        };
        listed.iter().chain(named.iter().map(|member| &member.value)).filter(|node| is_schema(node))
    }
}

/// The members of a schema that are keywords.
pub(crate) fn keywords(schema: &Node) -> impl Iterator<Item = (&Member, Keyword)> {
    schema.members().iter().filter_map(|member| Some((member, member.keyword?)))
}

pub(crate) fn is_schema(node: &Node) -> bool {
    node.is_object() || node.as_bool().is_some()
}

/// Whether a schema says anything of its own, apart from the schemas that it brings in.
pub(crate) fn constrains(schema: &Node) -> bool {
    schema.is_false()
        || keywords(schema).any(|(_, keyword)| matches!(keyword.role, Role::Shape | Role::Checked))
}

/// Whether a schema is `true`, `{}` or as good as that.
pub(crate) fn allows_anything(schema: &Node) -> bool {
    !constrains(schema) && keywords(schema).all(|(_, keyword)| keyword.role != Role::Combinator)
}

/// Whether a schema is `false`, or `{"not": {}}` as Zod writes `undefined`.
pub(crate) fn allows_nothing(schema: &Node) -> bool {
    schema.is_false() || schema.get("not").is_some_and(allows_anything)
}

/// Whether a name needs no escaping anywhere, and can be a tool's parameter.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

pub(crate) fn reference(schema: &Node) -> Option<&Member> {
    schema.members_among(&REFERENCES).next()
}

/// The valid names under `type`.
pub(crate) fn types(schema: &Node) -> impl Iterator<Item = &'static str> {
    let written = schema.get("type").map_or(&[][..], Node::one_or_many);
    written
        .iter()
        .take(TYPES.len())
        .filter_map(|name| TYPES.into_iter().find(|known| name.as_str() == Some(known)))
}

pub(crate) fn has_type(schema: &Node, name: &str) -> bool {
    types(schema).any(|declared| declared == name)
}

/// The type that a schema's keywords suggest.
pub(crate) fn implied_type(schema: &Node) -> Option<&'static str> {
    keywords(schema).find_map(|(_, keyword)| keyword.subject)
}

pub(crate) fn is_of_type(value: &Node, name: &str) -> bool {
    match name {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.as_str().is_some(),
        "number" => value.as_f64().is_some(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.as_bool().is_some(),
        _ => matches!(value.kind, crate::json::Kind::Null),
    }
}

pub(crate) fn required(schema: &Node) -> impl Iterator<Item = &str> {
    schema.items_of("required").iter().filter_map(Node::as_str)
}

/// The values that an `enum` or `const` member lists.
pub(crate) fn listed_values(member: &Member) -> &[Node] {
    if member.key == "enum" { member.value.items() } else { std::slice::from_ref(&member.value) }
}

/// The member that gives an array's items by position, in either spelling.
pub(crate) fn tuple(schema: &Node) -> Option<&Member> {
    schema.members_among(&["prefixItems", "items"]).find(|member| member.value.is_array())
}

/// Whether this is draft 4's `"exclusiveMinimum": true`, which only qualifies `minimum`.
pub(crate) fn is_exclusive_flag(member: &Member) -> bool {
    member.keyword.is_some_and(|it| it.holds == Holds::ExclusiveBound)
        && member.value.as_bool().is_some()
}

/// What draft 2020-12 calls a keyword of this schema.
pub(crate) fn current_name<'a>(schema: &Node, key: &'a str) -> &'a str {
    let is_set = |flag| schema.get(flag).and_then(Node::as_bool) == Some(true);
    let lists_items = || schema.get("items").is_some_and(Node::is_array);
    match key {
        "minimum" if is_set("exclusiveMinimum") => "exclusiveMinimum",
        "maximum" if is_set("exclusiveMaximum") => "exclusiveMaximum",
        "items" if lists_items() => "prefixItems",
        "additionalItems" if lists_items() => "items",
        _ => key,
    }
}

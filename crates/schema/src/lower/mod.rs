//! Derives the schema that Bedrock receives.
//!
//! The unit of work is a conjunction: all the schemas, or *parts*, that one value has to satisfy.
//! That one idea covers `allOf`, `$ref` with siblings and keywords beside `anyOf`. Lowering always
//! runs to the end, leaving a gap at each obstacle, so that all of them are reported at once.

mod array;
mod hints;
mod object;
mod scalar;
mod union;

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value};

pub use self::hints::Constraint;
pub(crate) use self::object::describes_other_keys;
pub(crate) use self::scalar::small_range;
use crate::budget::Cost;
use crate::graph::Graph;
use crate::json::{Member, Node};
use crate::keyword::{self, UNIONS};
use crate::outline::Outline;
use crate::{MAX_BYTES, MAX_DEPTH};

pub(crate) struct Lowering<'a> {
    pub schema: Value,
    pub cost: Cost,
    pub checked_afterwards: Vec<Constraint>,
    /// By the id of the node where each was met.
    pub obstacles: BTreeMap<(usize, Obstacle), &'a Node>,
    /// For each part, by id, whether it always described its value all by itself.
    pub alone: HashMap<usize, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    Map,
    FreeForm,
    /// `required` names a property that nothing declares. Met at the name.
    Undeclared,
    Unsatisfiable,
    Recursion,
    TooLarge,
}

impl<'a> Lowering<'a> {
    pub fn of(outline: &'a Outline<'a>, graph: &'a Graph) -> Self {
        let mut lowerer = Lowerer {
            outline,
            graph,
            definitions: HashMap::new(),
            keeps_references: true,
            depth: 0,
            fuel: MAX_BYTES,
            checked: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            alone: HashMap::new(),
        };
        let root = lowerer.inline(&[outline.root], &Inherited::default());
        let Shape { mut schema, cost, .. } = lowerer.or_gap(root);
        for container in outline.root.members_among(&keyword::DEFINITIONS) {
            let used = container.value.members().iter().filter_map(|member| {
                let shape = lowerer.definitions.remove(&member.value.id())?.ok()?;
                Some((member.key.clone(), Value::Object(shape.schema)))
            });
            let used = Map::from_iter(used);
            if !used.is_empty() {
                schema.insert(container.key.clone(), used.into());
            }
        }
        let schema = Value::from(schema);
        if nesting(&schema) > MAX_DEPTH {
            lowerer.obstruct(Obstacle::TooLarge, outline.root);
        }
        let Lowerer { checked, obstacles, alone, .. } = lowerer;
        Self { schema, cost, checked_afterwards: checked.into_values().collect(), obstacles, alone }
    }
}

struct Lowerer<'a> {
    outline: &'a Outline<'a>,
    graph: &'a Graph,
    /// The definitions that stay definitions, each lowered once.
    definitions: HashMap<usize, Lowered<'a>>,
    keeps_references: bool,
    /// How many schemas are being lowered around the current one.
    depth: usize,
    /// Roughly how many more bytes may be read and written. Merging can multiply both.
    fuel: usize,
    /// By position in the text.
    checked: BTreeMap<usize, Constraint>,
    obstacles: BTreeMap<(usize, Obstacle), &'a Node>,
    alone: HashMap<usize, bool>,
}

/// One lowered schema.
#[derive(Default)]
struct Shape {
    schema: Map<String, Value>,
    cost: Cost,
    is_union: bool,
    /// What is still to be written at the end of its description.
    hints: Vec<String>,
}

/// No value satisfies this schema. In a union, that only costs a branch.
#[derive(Clone, Copy)]
struct Never<'a>(&'a Node);

type Lowered<'a> = Result<Shape, Never<'a>>;

/// What the branches of a union take over from around it.
#[derive(Default)]
struct Inherited<'a> {
    parts: Vec<&'a Node>,
    /// Other unions over the same value, each with the schema that holds it.
    unions: Vec<(&'a Node, &'a Member)>,
}

impl Shape {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.schema.insert(key.to_owned(), value.into());
    }

    /// Takes on the cost of a property's or an item's schema, and hands that schema back.
    fn adopt(&mut self, child: Shape) -> Value {
        self.cost.add(child.cost);
        self.cost.add(Cost { unions: child.is_union.into(), ..Cost::default() });
        child.schema.into()
    }

    fn set_branches(&mut self, branches: Vec<Shape>) {
        let branches =
            branches.into_iter().map(|branch| self.adopt(Shape { is_union: false, ..branch }));
        let branches = Value::from_iter(branches);
        self.set("anyOf", branches);
        self.is_union = true;
    }
}

impl<'a> Lowerer<'a> {
    /// Lowers a value that has to satisfy all of `schemas`, of which there is at least one.
    fn lower(&mut self, schemas: &[&'a Node], inherited: &Inherited<'a>) -> Lowered<'a> {
        if let ([holder], [], []) = (schemas, &inherited.parts[..], &inherited.unions[..])
            && let Some(kept) = self.keep_reference(holder)
        {
            return kept;
        }
        self.inline(schemas, inherited)
    }

    /// Keeps a bare reference to a plainly named definition, because a copy costs input tokens.
    fn keep_reference(&mut self, holder: &'a Node) -> Option<Lowered<'a>> {
        let is_bare = self.keeps_references
            && holder.members().len() == 1
            && self.graph.cycle(holder).is_none();
        let target = self.outline.target(holder).filter(|_| is_bare)?;
        let (container, Member { key: name, .. }) = self.outline.definition(target)?;
        if !keyword::is_plain_name(name) {
            return None;
        }
        if !self.definitions.contains_key(&target.id()) {
            let lowered = self.inline(&[target], &Inherited::default());
            self.definitions.insert(target.id(), lowered);
        }
        self.spend(name.len() + 24);
        Some(self.definitions[&target.id()].as_ref().map_err(|never| *never).map(|definition| {
            let mut shape =
                Shape { cost: definition.cost, is_union: definition.is_union, ..Shape::default() };
            shape.set("$ref", format!("#/{container}/{name}"));
            shape
        }))
    }

    fn inline(&mut self, schemas: &[&'a Node], inherited: &Inherited<'a>) -> Lowered<'a> {
        if self.fuel == 0 || self.depth == MAX_DEPTH {
            self.obstruct(Obstacle::TooLarge, self.outline.root);
            return Ok(Shape::default());
        }
        let own = self.outline.conjunction(schemas);
        self.spend(own.iter().chain(&inherited.parts).map(|part| weight(part)).sum());
        if let Some(holder) = own.iter().find(|part| self.graph.cycle(part).is_some()) {
            self.obstruct(Obstacle::Recursion, holder);
            return Ok(Shape::default());
        }
        if own.iter().any(|part| self.is_broken(part)) {
            return Ok(Shape::default());
        }
        if let Some(part) = own.iter().find(|part| keyword::allows_nothing(part)) {
            return Err(Never(part));
        }

        let constraining = own.iter().copied().filter(|part| keyword::constrains(part));
        let unions = own
            .iter()
            .flat_map(|&part| part.members_among(&UNIONS).map(move |union| (part, union)));
        let all = Inherited {
            parts: inherited.parts.iter().copied().chain(constraining).collect(),
            unions: inherited.unions.iter().copied().chain(unions).collect(),
        };
        self.spend(all.unions.len());

        let mut shape = Shape::default();
        self.depth += 1;
        let outcome = self.union_or_value(&mut shape, schemas[0], all);
        self.depth -= 1;
        shape.annotate(&own);
        outcome.map(|()| shape)
    }

    /// Lowers a value that is not a union.
    fn value(
        &mut self,
        shape: &mut Shape,
        at: &'a Node,
        parts: &[&'a Node],
    ) -> Result<(), Never<'a>> {
        self.note_company(parts, parts.len() == 1);
        let declared = scalar::common_types(parts);
        let types = match (self.enumeration(shape, at, parts, declared.as_deref())?, declared) {
            (Some(types_of_values), _) => types_of_values,
            (None, Some(types)) if types.is_empty() => return Err(Never(at)),
            (None, declared) => {
                let implied = || {
                    parts.iter().find_map(|part| keyword::implied_type(part)).map(|name| vec![name])
                };
                let Some(types) = declared.or_else(implied) else {
                    self.obstruct(Obstacle::FreeForm, at);
                    return Ok(());
                };
                self.typed(shape, at, parts, &types)?;
                types
            }
        };
        if types.contains(&"string") && !shape.schema.contains_key("anyOf") {
            self.string(shape, parts);
        }
        self.check_the_rest(shape, parts, &types);
        Ok(())
    }

    fn typed(
        &mut self,
        shape: &mut Shape,
        at: &'a Node,
        parts: &[&'a Node],
        types: &[&str],
    ) -> Result<(), Never<'a>> {
        let written_as_list =
            matches!(parts, [only] if only.get("type").is_some_and(Node::is_array));
        shape.is_union = types.len() > 1 || written_as_list;
        shape.set("type", if shape.is_union { Value::from(types) } else { Value::from(types[0]) });
        if types.contains(&"object") {
            self.object(shape, at, parts)?;
        }
        if types.contains(&"array") {
            self.array(shape, at, parts);
        }
        if types == ["integer"]
            && !shape.is_union
            && let Some(values) = small_range(parts)
        {
            shape.set("enum", values);
        }
        Ok(())
    }

    /// Whether another rule has already said why this part cannot be read.
    fn is_broken(&self, part: &Node) -> bool {
        !keyword::is_schema(part)
            || (keyword::reference(part).is_some() && self.outline.target(part).is_none())
            || (part.has("type") && keyword::types(part).next().is_none())
    }

    fn note_company(&mut self, parts: &[&Node], alone: bool) {
        for part in parts {
            *self.alone.entry(part.id()).or_insert(true) &= alone;
        }
    }

    fn or_gap(&mut self, lowered: Lowered<'a>) -> Shape {
        lowered.unwrap_or_else(|Never(node)| {
            self.obstruct(Obstacle::Unsatisfiable, node);
            Shape::default()
        })
    }

    fn obstruct(&mut self, obstacle: Obstacle, node: &'a Node) {
        self.obstacles.insert((node.id(), obstacle), node);
    }

    fn spend(&mut self, bytes: usize) {
        self.fuel = self.fuel.saturating_sub(bytes);
        if self.fuel == 0 {
            self.obstruct(Obstacle::TooLarge, self.outline.root);
        }
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

/// The work of lowering a part, leaving out its subschemas, which pay for themselves.
fn weight(part: &Node) -> usize {
    let weigh = |member: &Member| match member.key.as_str() {
        "properties" => member.value.members().iter().map(|property| property.key.len() + 1).sum(),
        "anyOf" | "oneOf" | "allOf" | "items" | "$defs" | "definitions" => {
            member.value.items().len() + 1
        }
        _ => member.range().len(),
    };
    8 + part.members().iter().map(weigh).sum::<usize>()
}

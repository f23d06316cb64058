//! What the rules are shown.

use std::collections::HashSet;
use std::ops::Deref;

use crate::Target;
use crate::graph::Graph;
use crate::json::{Member, Node};
use crate::keyword;
use crate::lower::{Lowering, Obstacle};
use crate::outline::Outline;

#[derive(Clone, Copy)]
pub(crate) struct Schema<'a> {
    pub source: &'a str,
    pub outline: &'a Outline<'a>,
    pub graph: &'a Graph,
}

/// A schema that Bedrock is to compile, with what came of lowering it.
pub(crate) struct Subset<'a> {
    schema: Schema<'a>,
    pub target: Target,
    pub lowering: &'a Lowering<'a>,
    /// Whether a reference sits below a keyword like `not`, where lowering does not follow it.
    has_hidden_uses: bool,
}

impl<'a> Subset<'a> {
    pub fn new(schema: Schema<'a>, target: Target, lowering: &'a Lowering<'a>) -> Self {
        let mut hidden = schema.outline.sites.iter().filter(|site| !site.in_subset);
        let has_hidden_uses = hidden.any(|site| schema.outline.target(site.node).is_some());
        Self { schema, target, lowering, has_hidden_uses }
    }

    /// The schemas that Bedrock would look at one by one.
    pub fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.outline.sites.iter().filter(|site| site.in_subset).map(|site| site.node)
    }

    /// The required properties of exactly this type, at any depth.
    pub fn required_properties(&self, kind: &str) -> impl Iterator<Item = &'a Member> {
        self.nodes().filter(|node| node.has("properties")).flat_map(move |object| {
            let required: HashSet<_> = keyword::required(object).collect();
            object.members_of("properties").iter().filter(move |property| {
                property.value.get("type").and_then(Node::as_str) == Some(kind)
                    && required.contains(&*property.key)
            })
        })
    }

    pub fn obstructed(&self, obstacle: Obstacle) -> impl Iterator<Item = &'a Node> {
        self.lowering
            .obstacles
            .iter()
            .filter(move |((_, met), _)| *met == obstacle)
            .map(|(_, node)| *node)
    }

    pub fn is_obstructed(&self, node: &Node, obstacle: Obstacle) -> bool {
        self.lowering.obstacles.contains_key(&(node.id(), obstacle))
    }

    /// Whether what lowering adds to this node can be written into it without affecting another.
    pub fn stands_alone(&self, node: &Node) -> bool {
        self.lowering.alone.get(&node.id()) == Some(&true) && !self.has_hidden_uses
    }
}

impl<'a> Deref for Subset<'a> {
    type Target = Schema<'a>;

    fn deref(&self) -> &Schema<'a> {
        &self.schema
    }
}

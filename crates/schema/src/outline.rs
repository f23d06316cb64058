//! Which nodes of a document are schemas, and where their references lead.
//!
//! Going by position is what keeps a field named `minimum`, or an example that looks like a
//! schema, from being taken for one.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use crate::json::{Member, Node};
use crate::keyword::{self, DEFINITIONS, Role, keywords};

pub(crate) struct Outline<'a> {
    pub root: &'a Node,
    /// Every schema in the document.
    pub sites: Vec<Site<'a>>,
    pub references: Vec<Reference<'a>>,
    seen: HashSet<usize>,
    targets: HashMap<usize, &'a Node>,
    /// Schemas by their `$id`, or by `#` and their anchor.
    named: HashMap<String, &'a Node>,
}

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub node: &'a Node,
    /// False below a keyword that Bedrock refuses whole, such as `not`.
    pub in_subset: bool,
    /// The nearest schema with an `$id`, which fragments are relative to.
    resource: &'a Node,
}

pub(crate) struct Reference<'a> {
    pub holder: &'a Node,
    pub member: &'a Member,
    pub uri: &'a str,
    pub target: Result<&'a Node, Unresolved>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unresolved {
    Dangling,
    External,
}

impl<'a> Outline<'a> {
    pub fn of(root: &'a Node) -> Self {
        let mut outline = Self {
            root,
            sites: Vec::new(),
            references: Vec::new(),
            seen: HashSet::new(),
            targets: HashMap::new(),
            named: HashMap::new(),
        };
        outline.visit(Site { node: root, in_subset: true, resource: root });
        // A reference can make a schema of any node, which adds to the sites still to be resolved.
        let mut next = 0;
        while let Some(&site) = outline.sites.get(next) {
            outline.follow_reference(site);
            next += 1;
        }
        outline
    }

    pub fn is_schema(&self, node: &Node) -> bool {
        self.seen.contains(&node.id())
    }

    pub fn target(&self, holder: &Node) -> Option<&'a Node> {
        self.targets.get(&holder.id()).copied()
    }

    /// The container and the entry, if `node` is one of the root's own definitions.
    pub fn definition(&self, node: &Node) -> Option<(&'static str, &'a Member)> {
        DEFINITIONS.into_iter().find_map(|name| {
            let container = self.root.get(name)?;
            let member = container.members().get(container.entry_index(node.id()))?;
            (member.value.id() == node.id()).then_some((name, member))
        })
    }

    /// These schemas and all that they bring in through `$ref` and `allOf`, each once.
    pub fn conjunction(&self, schemas: &[&'a Node]) -> Vec<&'a Node> {
        let mut parts = Vec::new();
        let mut brought_in = HashSet::new();
        let mut waiting = Vec::from_iter(schemas.iter().rev().copied());
        while let Some(part) = waiting.pop() {
            parts.push(part);
            let others = part.items_of("allOf").iter().rev().chain(self.target(part));
            waiting.extend(others.filter(|other| brought_in.insert(other.id())));
        }
        parts
    }

    fn visit(&mut self, mut site: Site<'a>) {
        let node = site.node;
        if !keyword::is_schema(node) || !self.seen.insert(node.id()) {
            return;
        }
        for member in node.members_among(&["$id", "id", "$anchor", "$dynamicAnchor"]) {
            let Some(name) = member.value.as_str() else { continue };
            let name = if member.key.ends_with("id") {
                name.trim_end_matches('#').into()
            } else {
                format!("#{name}")
            };
            if !name.is_empty() && !name.starts_with('#') {
                site.resource = node;
            }
            self.named.entry(name).or_insert(node);
        }
        self.sites.push(site);
        for (member, keyword) in keywords(node) {
            let is_map_value = keyword.subject == Some("object") && member.key != "properties";
            let in_subset = site.in_subset && keyword.role != Role::Checked && !is_map_value;
            for node in keyword.subschemas(&member.value) {
                let ends_list = keyword.subject == Some("array") && node.is_false();
                self.visit(Site { node, in_subset: in_subset && !ends_list, ..site });
            }
        }
    }

    fn follow_reference(&mut self, site: Site<'a>) {
        let Some(member) = keyword::reference(site.node) else { return };
        let Some(uri) = member.value.as_str() else { return };
        let target = self.resolve(uri, site.resource);
        if let Ok(node) = target {
            self.targets.insert(site.node.id(), node);
            self.visit(Site { node, ..site });
        }
        self.references.push(Reference { holder: site.node, member, uri, target });
    }

    fn resolve(&self, uri: &str, resource: &'a Node) -> Result<&'a Node, Unresolved> {
        let (document, fragment) = uri.split_once('#').unwrap_or((uri, ""));
        let resource = match document {
            "" => resource,
            _ => self.named.get(document).ok_or(Unresolved::External)?,
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = if fragment.is_empty() || fragment.starts_with('/') {
            // Generators put an `$id` on every node and still write pointers from the root.
            resource.at(&fragment).or_else(|| self.root.at(&fragment))
        } else {
            self.named.get(&format!("#{fragment}")).copied()
        };
        found.filter(|node| keyword::is_schema(node)).ok_or(Unresolved::Dangling)
    }
}

//! What following the references would lead to, worked out without expanding any of them.

use std::collections::{BTreeSet, HashMap};

use crate::json::Node;
use crate::keyword::{Role, keywords};
use crate::outline::Outline;
use crate::{MAX_EXPANDED_DEPTH, MAX_EXPANDED_NODES};

pub(crate) struct Graph {
    /// For each schema whose reference leads back to it, a number that its whole cycle shares.
    cycles: HashMap<usize, usize>,
    /// Those among them that come back without stepping into the value, so no validator ends.
    endless: HashMap<usize, usize>,
    used: BTreeSet<usize>,
    pub blows_up: bool,
}

impl Graph {
    pub fn of(outline: &Outline) -> Self {
        let mut all = Search::new(outline, |_, _| true);
        let mut in_place =
            Search::new(outline, |key, subject| subject.is_none() || key.starts_with("depend"));
        let mut used = BTreeSet::new();
        if !outline.references.is_empty() {
            all.visit(outline.root, 0);
            used.extend(all.visits.keys());
            for site in &outline.sites {
                all.visit(site.node, 0);
                in_place.visit(site.node, 0);
            }
        }
        let blows_up = all.over_limit || in_place.over_limit;
        Self { cycles: all.cycles(), endless: in_place.cycles(), used, blows_up }
    }

    pub fn cycle(&self, holder: &Node) -> Option<usize> {
        self.cycles.get(&holder.id()).copied()
    }

    pub fn is_endless(&self, holder: &Node) -> bool {
        self.endless.contains_key(&holder.id())
    }

    /// Whether references lead from the root to this definition, or to anything inside it.
    pub fn is_used(&self, definition: &Node) -> bool {
        self.used.range(definition.range.clone()).next().is_some()
    }
}

/// Tarjan's search for strongly connected components, which also adds up sizes on the way back.
struct Search<'a> {
    outline: &'a Outline<'a>,
    /// Chooses the keywords to descend into, by name and subject.
    follows: fn(&str, Option<&str>) -> bool,
    visits: HashMap<usize, Visit>,
    open: Vec<usize>,
    over_limit: bool,
}

#[derive(Clone, Copy)]
struct Visit {
    /// The earliest visit that this one leads back to. Once closed, its component's number.
    earliest: usize,
    closed: bool,
    size: usize,
    height: usize,
}

impl<'a> Search<'a> {
    fn new(outline: &'a Outline<'a>, follows: fn(&str, Option<&str>) -> bool) -> Self {
        Self { outline, follows, visits: HashMap::new(), open: Vec::new(), over_limit: false }
    }

    fn visit(&mut self, node: &Node, depth: usize) -> Visit {
        if let Some(&known) = self.visits.get(&node.id()) {
            return known;
        }
        let (order, opened) = (self.visits.len(), self.open.len());
        let mut visit = Visit { earliest: order, closed: false, size: 1, height: 1 };
        if depth > MAX_EXPANDED_DEPTH {
            self.over_limit = true;
            return visit;
        }
        self.visits.insert(node.id(), visit);
        self.open.push(node.id());

        let follows = self.follows;
        let children = keywords(node)
            .filter(|(member, keyword)| {
                keyword.role != Role::Definitions && follows(&member.key, keyword.subject)
            })
            .flat_map(|(member, keyword)| {
                keyword.subschemas(&member.value).map(|child| (child, false))
            });
        for (next, by_reference) in
            children.chain(self.outline.target(node).map(|target| (target, true)))
        {
            let next = self.visit(next, depth + 1);
            if !next.closed {
                visit.earliest = visit.earliest.min(next.earliest);
            }
            // A reference on a cycle has no size to copy.
            if next.closed || !by_reference {
                visit.size = visit.size.saturating_add(next.size);
                visit.height = visit.height.max(next.height + 1);
            }
        }

        self.over_limit |= visit.size > MAX_EXPANDED_NODES || visit.height > MAX_EXPANDED_DEPTH;
        visit.closed = visit.earliest == order;
        if visit.closed {
            for member in self.open.drain(opened..) {
                self.visits
                    .entry(member)
                    .and_modify(|it| *it = Visit { earliest: order, closed: true, ..*it });
            }
        }
        self.visits.insert(node.id(), visit);
        visit
    }

    fn cycles(&self) -> HashMap<usize, usize> {
        let component = |node: &Node| self.visits.get(&node.id()).map(|visit| visit.earliest);
        let on_cycle = self.outline.references.iter().filter_map(|reference| {
            let own = component(reference.holder)?;
            (own == component(reference.target.ok()?)?).then_some((reference.holder.id(), own))
        });
        on_cycle.collect()
    }
}

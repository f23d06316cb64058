//! How a rule reports, and the wording that several rules share.

use std::ops::Range;

use super::{Rule, Schema, Subset};
use crate::json::{Document, Member, Node, Slip, SlipKind};
use crate::keyword::{Keyword, keywords};
use crate::message;
use crate::message::quoted;
use crate::{Edit, Finding, Fix, MAX_FINDINGS_PER_RULE, Message, Severity};

/// Collects one rule's findings.
pub(crate) struct Findings<'a> {
    rule: &'a Rule,
    root: &'a Node,
    all: &'a mut Vec<Finding>,
    /// By severity, so that a flood of warnings cannot crowd out an error.
    counts: [usize; 3],
}

impl<'a> Findings<'a> {
    pub fn new(rule: &'a Rule, root: &'a Node, all: &'a mut Vec<Finding>) -> Self {
        Self { rule, root, all, counts: [0; 3] }
    }

    pub fn report(&mut self, node: &Node, range: Range<usize>, message: Message, fix: Option<Fix>) {
        self.report_as(self.rule.severity, node, range, message, fix);
    }

    pub fn report_as(
        &mut self,
        severity: Severity,
        node: &Node,
        range: Range<usize>,
        message: Message,
        fix: Option<Fix>,
    ) {
        let count = &mut self.counts[severity as usize];
        *count += 1;
        if *count <= MAX_FINDINGS_PER_RULE {
            let (rule, pointer) = (self.rule.name.to_owned(), self.root.pointer_to(node));
            self.all.push(Finding { rule, severity, pointer, range, message, fix });
        }
    }

    pub fn report_on_whole(&mut self, schema: &Schema, message: Message) {
        self.report(schema.outline.root, head(schema.outline.root), message, None);
    }

    /// Reports, node by node, the keywords that Bedrock refuses and lowering takes out.
    pub fn report_keywords(&mut self, schema: &Subset, is_refused: fn(&Member, Keyword) -> bool) {
        for node in schema.nodes() {
            let refused = keywords(node).filter(|&(member, keyword)| is_refused(member, keyword));
            self.report_taken_out(node, &Vec::from_iter(refused.map(|(member, _)| member)));
        }
    }

    /// There is no fix: deleting the keywords would also end the check on the reply.
    pub fn report_taken_out(&mut self, node: &Node, members: &[&Member]) {
        let Some(first) = members.first() else { return };
        let names = quoted(members.iter().map(|member| member.key.as_str()));
        let message = message!(
            "Bedrock refuses {names} as written. Lowering leaves that to a check on the reply.",
            "Bedrock はこの {names} を受け付けません。変換時に取り除き、応答で検証します。",
        );
        self.report(node, first.key_range.clone(), message, None);
    }

    /// Reports each slip that `describe` has a message for.
    pub fn report_slips(
        &mut self,
        document: &Document,
        describe: impl Fn(&Slip) -> Option<Message>,
    ) {
        let described = document.slips.iter().filter_map(|slip| Some((slip, describe(slip)?)));
        for (slip, message) in described.take(MAX_FINDINGS_PER_RULE) {
            let fix = slip.repair.as_deref().map(|text| {
                let title = match text {
                    "" => message!("Remove it", "削除する"),
                    _ => message!("Write `{text}`", "`{text}` と書く"),
                };
                Fix::safe(title, [Edit::replace(&slip.range, text)])
            });
            self.report(
                self.root.object_around(slip.range.start),
                slip.range.clone(),
                message,
                fix,
            );
        }
    }

    /// Reports slips that have one cause as one finding, with one fix for them all.
    pub fn report_habit(
        &mut self,
        document: &Document,
        kinds: &[SlipKind],
        message: Message,
        title: Message,
    ) {
        let slips = document.slips.iter().filter(|slip| kinds.contains(&slip.kind));
        let Some(first) = slips.clone().min_by_key(|slip| slip.range.start) else { return };
        let edits: Option<Vec<_>> =
            slips.map(|slip| Some(Edit::replace(&slip.range, slip.repair.as_ref()?))).collect();
        let fix = edits.map(|edits| Fix::safe(title, edits));
        self.report(self.root.object_around(first.range.start), first.range.clone(), message, fix);
    }
}

/// What to underline for a whole node: its `type`, or else its first key.
pub(super) fn head(node: &Node) -> Range<usize> {
    let first_key = || node.members().first().map(|member| member.key_range.clone());
    node.member("type").map(Member::range).or_else(first_key).unwrap_or(node.range.clone())
}

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::graph::Graph;
use crate::json::Document;
use crate::lower::Lowering;
use crate::outline::Outline;
use crate::rules::{self, Check, Schema, Subset};
use crate::{Budgets, Constraint, Finding, Severity};

/// Says what Bedrock will refuse in a schema, what it will not enforce, and what it will be sent.
pub fn lint(source: &str, target: Target) -> Report {
    Analysis::of(source, Some(target)).into_report().1
}

/// For a schema that goes into the prompt: Bedrock's subset does not apply, and nothing is lowered.
pub fn lint_for_prompt(source: &str) -> Report {
    Report { lowered: None, ..Analysis::of(source, None).into_report().1 }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Whether Bedrock would take the schema as it is written.
    pub accepted: bool,
    /// In order of position.
    pub findings: Vec<Finding>,
    /// What Bedrock receives. Absent when any finding is an error.
    pub lowered: Option<Value>,
    /// What the lowered schema spends, or as much of it as could be lowered.
    pub budgets: Budgets,
    /// What Bedrock will not enforce, and is checked on the reply.
    pub checked_afterwards: Vec<Constraint>,
}

/// The place in a request where the schema goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    OutputFormat,
    Tool,
}

/// The outcome of running the rules, stage by stage, as far as the text allows.
pub(crate) struct Analysis {
    document: Document,
    pub text_findings: Vec<Finding>,
    pub schema_findings: Vec<Finding>,
    lowered: Option<(Value, Budgets, Vec<Constraint>)>,
}

impl Analysis {
    /// Without a target, Bedrock's subset does not apply and nothing is lowered.
    pub fn of(source: &str, target: Option<Target>) -> Self {
        let document = Document::parse(source);
        let root = &document.root;
        let text_findings = rules::run(root, |check, findings| {
            if let Check::Text(check) = check {
                check(source, &document, findings);
            }
        });

        let outline = Outline::of(rules::unwrapped(root));
        let graph = Graph::of(&outline);
        let schema = Schema { source, outline: &outline, graph: &graph };
        let target = target.filter(|_| !graph.blows_up);
        let lowering = target.map(|target| (target, Lowering::of(&outline, &graph)));
        let subset =
            lowering.as_ref().map(|(target, lowering)| Subset::new(schema, *target, lowering));
        let schema_findings = rules::run(root, |check, findings| match (check, &subset) {
            (Check::Schema(check), _) => check(&schema, findings),
            (Check::Subset(check), Some(subset)) => check(subset, findings),
            _ => {}
        });

        let lowered = lowering.map(|(_, it)| (it.schema, it.cost.budgets(), it.checked_afterwards));
        Self { document, text_findings, schema_findings, lowered }
    }

    pub fn into_report(self) -> (Document, Report) {
        let mut findings = self.text_findings;
        findings.extend(self.schema_findings);
        findings.sort_by_key(|finding| (finding.range.start, finding.severity));
        let (lowered, budgets, checked_afterwards) = self.lowered.unwrap_or_default();
        let report = Report {
            accepted: findings.iter().all(|finding| finding.severity == Severity::Warning),
            lowered: (!findings.iter().any(Finding::is_error)).then_some(lowered),
            findings,
            budgets,
            checked_afterwards,
        };
        (self.document, report)
    }
}

use crate::edit::in_order;
use crate::lint::Analysis;
use crate::{Edit, Finding, Target, apply};

/// Applies the fixes of all findings until none is left to apply.
///
/// No fix, safe or not, drops a constraint that lowering would have had checked on the reply.
pub fn fix(source: &str, target: Target, include_unsafe: bool) -> String {
    /// A bound on work. An ordinary schema settles in two or three.
    const MAX_ROUNDS: usize = 32;

    let mut source = source.to_owned();
    for _ in 0..MAX_ROUNDS {
        let analysis = Analysis::of(&source, Some(target));
        // Until the text is sound, the tree is a guess, and so is any fix that is built on it.
        let mut edits = compatible_edits(&analysis.text_findings, include_unsafe);
        if edits.is_empty() && !analysis.text_findings.iter().any(Finding::is_error) {
            edits = compatible_edits(&analysis.schema_findings, include_unsafe);
        }
        if edits.is_empty() {
            break;
        }
        source = apply(&source, &edits);
    }
    source
}

/// The edits of as many fixes as do not touch each other. The rest wait for the next round.
pub fn compatible_edits<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    include_unsafe: bool,
) -> Vec<Edit> {
    let mut chosen: Vec<Edit> = Vec::new();
    let fixes = findings.into_iter().filter_map(|finding| finding.fix.as_ref());
    for fix in fixes.filter(|fix| fix.safe || include_unsafe) {
        let touches_chosen = |edit: &Edit| {
            let next = chosen.partition_point(|other| other.range.end < edit.range.start);
            chosen.get(next).is_some_and(|other| other.range.start <= edit.range.end)
        };
        if !fix.edits.iter().any(touches_chosen) {
            chosen = in_order(chosen.into_iter().chain(fix.edits.iter().cloned()));
        }
    }
    chosen
}

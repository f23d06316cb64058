//! The rules' own documentation, and the page that is generated from it.

use std::collections::HashSet;
use std::path::Path;

use katachi_schema::{Basis, Rule, Severity, Target, lint, rules};

const INTRODUCTION: &str = include_str!("introduction.md");

#[test]
fn each_rule_reports_its_before_and_not_its_after() {
    for rule in rules() {
        let target =
            if rule.name.starts_with("tool-") { Target::Tool } else { Target::OutputFormat };
        let (before, after) = (lint(rule.before, target), lint(rule.after, target));
        let finding = before
            .findings
            .iter()
            .find(|it| it.rule == rule.name)
            .unwrap_or_else(|| panic!("{}", rule.name));
        assert_eq!(finding.severity, rule.severity, "{}", rule.name);
        assert_eq!(before.lowered.is_some(), rule.severity != Severity::Error, "{}", rule.name);
        assert!(
            is_japanese(&finding.message.ja) && !is_japanese(&finding.message.en),
            "{}",
            rule.name
        );
        assert!(
            after.accepted && after.findings.iter().all(|it| it.rule != rule.name),
            "{}",
            rule.name
        );
    }
}

#[test]
fn each_rule_file_is_listed_and_explained_in_both_languages() {
    let folder =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rules")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let rule_files =
        files.filter(|path| std::fs::read_to_string(path).unwrap().contains("const RULE: Rule"));
    let written: HashSet<_> = rule_files
        .map(|path| path.file_stem().unwrap().to_string_lossy().replace('_', "-"))
        .collect();
    assert_eq!(written, rules().iter().map(|rule| rule.name.to_owned()).collect());
    for Rule { name, title, explanation, .. } in rules() {
        assert!(!title.en.is_empty() && !title.ja.is_empty(), "{name}");
        assert!(explanation.en.ends_with('.') && is_japanese(explanation.ja), "{name}");
    }
}

#[test]
fn the_page_is_up_to_date() {
    let rows = String::from_iter(rules().iter().map(row));
    let sections = String::from_iter(rules().iter().map(section));
    let page = format!(
        "{INTRODUCTION}\n| Rule | Severity | Basis | Finds |\n|---|---|---|---|\n{rows}{sections}"
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/schema-rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test -p katachi-schema`"
    );
}

fn row(rule: &Rule) -> String {
    let severity = match rule.severity {
        Severity::Error => "error",
        Severity::Lowered => "lowered",
        Severity::Warning => "warning",
    };
    let basis = match rule.basis {
        Basis::Documented => "documented",
        Basis::Observed => "observed",
    };
    format!("| [`{0}`](#{0}) | {severity} | {basis} | {1} |\n", rule.name, rule.title.en)
}

fn section(Rule { name, explanation, before, after, .. }: &Rule) -> String {
    let example = |text| format!("```text\n{text}\n```");
    let (en, ja) = (explanation.en, explanation.ja);
    format!(
        "\n### {name}\n\n{en}\n\n{ja}\n\nBefore:\n\n{}\n\nAfter:\n\n{}\n",
        example(before),
        example(after)
    )
}

fn is_japanese(text: &str) -> bool {
    text.contains('。')
}

use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{Diagnosis, DoctorCheck, Outcome, PolicyPurpose};

use super::{Context, exit_code};

pub(super) async fn run(cx: &Context) -> Result<ExitCode> {
    let diagnosis = cx.engine.doctor(&cx.actor).await?;
    cx.out.print(&diagnosis, describe)?;
    Ok(exit_code(diagnosis.is_healthy()))
}

fn describe(diagnosis: &Diagnosis) -> String {
    let mut lines = Vec::new();
    for DoctorCheck { topic, subject, outcome, message, detail } in &diagnosis.checks {
        let mark = match outcome {
            Outcome::Passed => '✓',
            Outcome::Failed => '✗',
            Outcome::Skipped => '–',
        };
        lines.push(format!("{mark} {topic} {subject}\n  {}", message.en));
        lines.extend(detail.iter().map(|detail| format!("  {detail}")));
    }
    for policy in &diagnosis.policies {
        let heading = match policy.purpose {
            PolicyPurpose::Caller => "Policy for the identity that Katachi runs as",
            PolicyPurpose::BatchRole => "Policy for the role that Bedrock assumes",
            PolicyPurpose::BatchRoleTrust => "Trust policy of that role",
        };
        lines.push(format!("\n{heading}:\n{:#}", policy.document));
    }
    lines.join("\n")
}

//! How this installation reaches models, and the doctor that checks it.

use katachi_api::{Connection, Diagnosis, DoctorCheck, IamPolicy, Outcome, PolicyPurpose, Topic};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsHeader;
use crate::CallError;
use crate::text::localized;
use crate::ui::{self, Button, Column, Command, Look, Notice, Section, Tone};

#[server(endpoint = "console/connection", input = Json)]
async fn read_connection() -> Result<Connection, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.connection(&actor).await?)
}

#[server(endpoint = "console/doctor", input = Json)]
async fn run_doctor() -> Result<Diagnosis, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.doctor(&actor).await?)
}

#[component]
pub fn ConnectionPage() -> AnyView {
    let connection = Resource::new(|| (), |()| read_connection());
    let content = |connection| ui::group("page", parts![facts(connection), view! { <Doctor /> }]);
    view! { <SettingsHeader /> {ui::loaded(connection, content)} }.into_any()
}

fn facts(connection: Connection) -> AnyView {
    let setting = |value: Option<String>, variable| match value {
        Some(value) => ui::span("mono", value),
        None => ui::span("muted", t!(settings.not_set, variable = variable)),
    };
    let facts = ui::facts(vec![
        (t!(settings.region), setting(connection.region, "AWS_REGION")),
        (t!(runs.endpoint), setting(connection.endpoint, "AWS_REGION")),
        (t!(settings.bucket), setting(connection.s3_uri, "KATACHI_S3_URI")),
        (t!(settings.role), setting(connection.role_arn, "KATACHI_ROLE_ARN")),
        (t!(settings.local_models), setting(connection.local_model_url, "KATACHI_LOCAL_MODEL_URL")),
    ]);
    view! { <Section title=t!(settings.connection) note=t!(settings.connection_note)>{facts}</Section> }
        .into_any()
}

#[component]
fn Doctor() -> AnyView {
    let (command, found) = (Command::default(), RwSignal::new(None));
    let check = move || {
        command.run(async move {
            found.try_set(None);
            found.try_set(Some(run_doctor().await?));
            Ok(())
        });
    };
    let outcome =
        move || command.busy.get().then(ui::skeleton).or_else(|| found.get().map(diagnosis));
    view! {
        <Section title=t!(settings.doctor) note=t!(settings.doctor_note)>
            <div class="actions">
                <Button label=t!(settings.check) look=Look::Primary disabled=command.busy on_click=check />
            </div>
            {command.refusal()}
            {outcome}
        </Section>
    }
    .into_any()
}

fn diagnosis(diagnosis: Diagnosis) -> AnyView {
    let (tone, title) = match diagnosis.is_healthy() {
        true => (Tone::Good, t!(settings.healthy)),
        false => (Tone::Bad, t!(settings.unhealthy)),
    };
    let columns = [
        Column::Text(t!(settings.checked)),
        Column::Text(t!(settings.outcome)),
        Column::Main(t!(runs.details)),
    ];
    let checks = diagnosis.checks.into_iter().map(check).collect();
    let mut parts =
        parts![view! { <Notice tone title /> }, ui::table(t!(settings.doctor), &columns, checks)];
    parts.extend(diagnosis.policies.into_iter().map(policy));
    ui::group("stack", parts)
}

fn check(check: DoctorCheck) -> Vec<AnyView> {
    let topic = match check.topic {
        Topic::Credentials => t!(settings.credentials),
        Topic::Region => t!(settings.region),
        Topic::Model => t!(runs.model),
        Topic::Bucket => t!(settings.bucket),
        Topic::Role => t!(settings.role),
    };
    let outcome = match check.outcome {
        Outcome::Passed => ui::badge(Tone::Good, t!(settings.passed)),
        Outcome::Failed => ui::badge(Tone::Bad, t!(settings.failed)),
        Outcome::Skipped => ui::badge(Tone::Neutral, t!(settings.skipped)),
    };
    let subject = ui::group("meta", vec![ui::span("mono", check.subject)]);
    parts![topic, outcome, parts![localized(&check.message), subject, check.detail.map(ui::hint)]]
}

fn policy(IamPolicy { purpose, document }: IamPolicy) -> AnyView {
    let purpose = match purpose {
        PolicyPurpose::Caller => t!(settings.policy.caller),
        PolicyPurpose::BatchRole => t!(settings.policy.batch_role),
        PolicyPurpose::BatchRoleTrust => t!(settings.policy.batch_role_trust),
    };
    ui::fold(purpose, ui::code_block(format!("{document:#}")))
}

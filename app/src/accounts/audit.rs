use std::time::Duration;

use katachi_api::{AuditAction, AuditEntry, AuditFilter, Page, Paging, Timestamp};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::details;
use crate::CallError;
use crate::query::{Query, use_query};
use crate::settings::SettingsHeader;
use crate::ui::{self, Column, Empty, Field, QueryForm, Section, words};

#[server(endpoint = "console/audit", input = Json)]
async fn list_audit_log(
    filter: AuditFilter,
    paging: Paging,
) -> Result<Page<AuditEntry>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.audit_log(&actor, &filter, &paging).await?)
}

#[component]
pub fn AuditPage() -> AnyView {
    let query = use_query();
    let entries = Resource::new(
        move || query.with(|query| (filter(query), query.paging())),
        |(filter, paging)| list_audit_log(filter, paging),
    );
    let list = ui::loaded(entries, move |page| {
        if page.items.is_empty() {
            return view! { <Empty title=t!(accounts.no_entries) /> }.into_any();
        }
        let query = query.get_untracked();
        let columns = [
            Column::Text(t!(accounts.when)),
            Column::Text(t!(accounts.who)),
            Column::Text(t!(accounts.action)),
            Column::Main(t!(accounts.subject)),
        ];
        let rows = page.items.into_iter().map(row).collect();
        (ui::table(t!(accounts.audit), &columns, rows), ui::pager(&query, page.next_cursor))
            .into_any()
    });
    view! {
        <SettingsHeader />
        <Section title=t!(accounts.audit) note=t!(accounts.audit_text)>
            {move || filters(query.get())} {list}
        </Section>
    }
    .into_any()
}

fn filter(query: &Query) -> AuditFilter {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    AuditFilter {
        actor: query.parsed::<String>("actor").map(|shown| words::actor_on_record(&shown)),
        action: query.parsed("action"),
        q: query.parsed("q"),
        since: query.parsed("from"),
        before: query.parsed("to").map(|last_day: Timestamp| last_day + DAY),
    }
}

fn filters(query: Query) -> AnyView {
    let actions =
        ui::filter(t!(accounts.action), "action", &query, ui::options(AuditAction::ALL, action));
    view! {
        <QueryForm class="filters">
            <Field label=t!(accounts.search) name="q" kind="search" value=query.text("q") />
            <Field label=t!(accounts.who) name="actor" value=query.text("actor") />
            {actions}
            <Field label=t!(accounts.from) name="from" kind="date" value=query.text("from") />
            <Field label=t!(accounts.to) name="to" kind="date" value=query.text("to") />
        </QueryForm>
    }
    .into_any()
}

fn row(entry: AuditEntry) -> Vec<AnyView> {
    let mut said = vec![subject(&entry)];
    let details = details::describe(entry.action, &entry.detail);
    said.extend(details.into_iter().map(|detail| ui::span("hint", detail)));
    parts![
        ui::time(entry.at),
        words::actor(&entry.actor),
        action(entry.action),
        ui::group("audit-subject", said)
    ]
}

/// The action is asked too, since a person or a file can have any name.
fn subject(AuditEntry { action, subject, .. }: &AuditEntry) -> AnyView {
    use AuditAction::*;
    match (action, subject.split_once(' ')) {
        (Launch | Steer | Dismiss | Publish | Unpublish, Some(("run", n))) => {
            ui::link(format!("/runs/{n}"), t!(runs.numbered, run = n))
        }
        (Launch | Steer, Some(("experiment", n))) => {
            ui::link(format!("/experiments/{n}"), format!("{} {n}", t!(experiments.experiment)))
        }
        (Review | UndoReview, Some(("output", n))) => {
            ui::link(format!("/review?output={n}"), format!("{} {n}", t!(review.output)))
        }
        (Import, _) => ui::span("", many_files(subject).unwrap_or_else(|| subject.clone())),
        _ => ui::span("", subject),
    }
}

/// An import of many files is on record by the first of them and a count.
fn many_files(subject: &str) -> Option<String> {
    let (first, rest) = subject.strip_suffix(" more")?.rsplit_once(" and ")?;
    let rest: u64 = rest.parse().ok()?;
    Some(t!(accounts.detail.and_more, first = first, n = ui::count(rest)))
}

fn action(action: AuditAction) -> &'static str {
    match action {
        AuditAction::Import => t!(accounts.did.import),
        AuditAction::Withdraw => t!(accounts.did.withdraw),
        AuditAction::Automate => t!(accounts.did.automate),
        AuditAction::Backup => t!(accounts.did.backup),
        AuditAction::Prune => t!(accounts.did.prune),
        AuditAction::SaveVersion => t!(accounts.did.save_version),
        AuditAction::SaveModel => t!(accounts.did.save_model),
        AuditAction::SubmitDraft => t!(accounts.did.submit_draft),
        AuditAction::ReturnDraft => t!(accounts.did.return_draft),
        AuditAction::SetBudget => t!(accounts.did.set_budget),
        AuditAction::Launch => t!(accounts.did.launch),
        AuditAction::Steer => t!(accounts.did.steer),
        AuditAction::SaveChecks => t!(accounts.did.save_checks),
        AuditAction::Review => t!(accounts.did.review),
        AuditAction::UndoReview => t!(accounts.did.undo_review),
        AuditAction::Dismiss => t!(accounts.did.dismiss),
        AuditAction::Publish => t!(accounts.did.publish),
        AuditAction::Unpublish => t!(accounts.did.unpublish),
        AuditAction::AddUser => t!(accounts.did.add_user),
        AuditAction::SetRole => t!(accounts.did.set_role),
        AuditAction::ResetUser => t!(accounts.did.reset_user),
        AuditAction::DisableUser => t!(accounts.did.disable_user),
        AuditAction::EnableUser => t!(accounts.did.enable_user),
        AuditAction::SetPassword => t!(accounts.did.set_password),
        AuditAction::SignIn => t!(accounts.did.sign_in),
        AuditAction::CreateToken => t!(accounts.did.create_token),
        AuditAction::RevokeToken => t!(accounts.did.revoke_token),
    }
}

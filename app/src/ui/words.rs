//! The vocabulary that several pages share, in the reader's language.

use katachi_api::{Actor, Counted, Error, Kind, Role, Route, RunState, TaskProblem, Unavailable};

use super::count;
use crate::text::{Locale, in_japanese, locale, localized};

/// A sentence, and any details that come in someone else's words.
pub fn error(error: &Error) -> (String, Vec<String>) {
    let alone = |sentence: String| (sentence, vec![]);
    match error {
        Error::Unauthenticated => alone(t!(errors.unauthenticated).into()),
        Error::Forbidden { permission } => {
            let least = Role::ALL.iter().find(|role| role.may(*permission));
            alone(t!(errors.forbidden, role = role(*least.unwrap_or(&Role::Admin))))
        }
        Error::WrongPassword => alone(t!(errors.wrong_password).into()),
        Error::TooManyTries => alone(t!(errors.too_many_tries).into()),
        Error::WeakPassword => alone(t!(errors.weak_password).into()),
        Error::PasswordsDiffer => alone(t!(errors.passwords_differ).into()),
        Error::LinkExpired => alone(t!(errors.link_expired).into()),
        Error::InvalidName => alone(t!(errors.invalid_name).into()),
        Error::NameTaken => alone(t!(errors.name_taken).into()),
        Error::LastAdmin => alone(t!(errors.last_admin).into()),
        Error::CrossSite => alone(t!(errors.cross_site).into()),
        Error::WrongMethod => alone(t!(errors.wrong_method).into()),
        Error::NotFound { kind: what, name } => {
            alone(t!(errors.not_found, kind = kind(*what), name = name))
        }
        Error::Invalid { field, reason, message_ja } => match in_japanese(message_ja) {
            Some(message) => (t!(errors.not_accepted).into(), vec![message]),
            None => (t!(errors.invalid, field = field), vec![reason.clone()]),
        },
        Error::TooMany { what, limit } => alone(too_many(*what, count(*limit as u64))),
        Error::TooLarge { what, limit } => {
            // `what` comes in English alone, and the sentence stands without it.
            let details = if locale() == Locale::en { vec![what.clone()] } else { vec![] };
            (t!(errors.too_large, limit = limit), details)
        }
        Error::InvalidTask { problems } => {
            (t!(errors.invalid_task).into(), problems.iter().map(task_problem).collect())
        }
        Error::VersionConflict { task, latest, author } => {
            alone(t!(errors.version_conflict, task = task, latest = latest, author = actor(author)))
        }
        Error::TaskExists { task } => alone(t!(errors.task_exists, task = task)),
        Error::Claimed { reviewer } => alone(t!(errors.claimed, reviewer = reviewer)),
        Error::AlreadyDecided { reviewer } => {
            alone(t!(errors.already_decided, reviewer = reviewer))
        }
        Error::NotRegenerable => alone(t!(errors.not_regenerable).into()),
        Error::DraftChanged => alone(t!(errors.draft_changed).into()),
        Error::BudgetSpent { needed_usd, budget } => alone(t!(
            errors.budget_spent,
            needed = needed_usd,
            left = budget.left(),
            daily = budget.daily_usd
        )),
        Error::Unpriced { model } => alone(t!(errors.unpriced, model = model)),
        Error::NothingDue { task } => alone(t!(errors.nothing_due, task = task)),
        Error::RouteUnavailable { route: which, reason } => {
            (t!(errors.route_unavailable, route = route(*which)), vec![unavailable(reason)])
        }
        Error::WrongState { run, state } => {
            alone(t!(errors.wrong_state, run = run, state = run_state(*state)))
        }
        Error::OtherEndpoint { run, launched, current } => {
            alone(t!(errors.other_endpoint, run = run, launched = launched, current = current))
        }
        Error::NoProvider { reason } => (
            t!(errors.no_provider).into(),
            vec![t!(errors.no_provider_text).into(), reason.clone()],
        ),
        Error::Unreachable { endpoint, reason } => {
            (t!(errors.unreachable, endpoint = endpoint), vec![reason.clone()])
        }
        Error::Provider { reason } => (t!(errors.provider).into(), vec![reason.clone()]),
        Error::StorageFull => alone(t!(errors.storage_full).into()),
        Error::DatabaseUnavailable => alone(t!(errors.database_unavailable).into()),
        Error::Internal => alone(t!(errors.internal).into()),
    }
}

fn too_many(what: Counted, n: String) -> String {
    match what {
        Counted::ArticlesInAnExperiment => t!(errors.too_many.articles, n = n),
        Counted::CharactersInANote => t!(errors.too_many.characters, n = n),
        Counted::DraftsPerPerson => t!(errors.too_many.drafts, n = n),
        Counted::TokensPerPerson => t!(errors.too_many.tokens, n = n),
    }
}

pub fn task_problem(problem: &TaskProblem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", problem.file, localized(&problem.message))
}

fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Article => t!(errors.kind.article),
        Kind::Decision => t!(errors.kind.decision),
        Kind::Output => t!(errors.kind.output),
        Kind::Draft => t!(errors.kind.draft),
        Kind::ArticleSet => t!(experiments.article_set),
        Kind::Experiment => t!(experiments.kind),
        Kind::Item => t!(errors.kind.item),
        Kind::Model => t!(errors.kind.model),
        Kind::Path => t!(errors.kind.path),
        Kind::Run => t!(errors.kind.run),
        Kind::Task => t!(errors.kind.task),
        Kind::Token => t!(errors.kind.token),
        Kind::User => t!(errors.kind.user),
        Kind::Version => t!(errors.kind.version),
    }
}

/// Who did something. A person's name stays as it is.
pub fn actor(name: &str) -> String {
    stand_ins().into_iter().find(|it| it.0 == name).map_or(name, |it| it.1).to_owned()
}

/// The reverse of [`actor`], for a name that is searched for.
pub fn actor_on_record(shown: &str) -> String {
    stand_ins().into_iter().find(|it| it.1 == shown).map_or(shown, |it| it.0).to_owned()
}

/// The actors that are not people, on record and as shown.
fn stand_ins() -> [(&'static str, &'static str); 2] {
    [(Actor::COMMAND_LINE, t!(common.command_line)), (Actor::AUTOMATIC, t!(common.automatic))]
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::Editor => t!(common.roles.editor),
        Role::Engineer => t!(common.roles.engineer),
        Role::Admin => t!(common.roles.admin),
    }
}

pub fn route(route: Route) -> &'static str {
    match route {
        Route::Batch => t!(common.routes.batch),
        Route::OnDemand => t!(common.routes.on_demand),
        Route::Cached => t!(common.routes.cached),
    }
}

pub fn run_state(state: RunState) -> &'static str {
    match state {
        RunState::Running => t!(common.states.running),
        RunState::Paused => t!(common.states.paused),
        RunState::Cancelling => t!(common.states.cancelling),
        RunState::Finished => t!(common.states.finished),
        RunState::Cancelled => t!(common.states.cancelled),
    }
}

pub fn unavailable(reason: &Unavailable) -> String {
    match *reason {
        Unavailable::NoBatch => t!(errors.unavailable.no_batch).into(),
        Unavailable::NoBucket => t!(errors.unavailable.no_bucket).into(),
        Unavailable::TooFewItems { minimum } => {
            t!(errors.unavailable.too_few_items, minimum = count(minimum))
        }
        Unavailable::ToolsInBatch => t!(errors.unavailable.tools_in_batch).into(),
        Unavailable::NoCaching => t!(errors.unavailable.no_caching).into(),
        Unavailable::PrefixTooShort { tokens, minimum } => {
            t!(
                errors.unavailable.prefix_too_short,
                tokens = count(tokens),
                minimum = count(minimum)
            )
        }
    }
}

use serde::{Deserialize, Serialize};

use crate::{
    Budget, Message, Money, Permission, Route, RunId, RunState, TaskProblem, Unavailable, words,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused: a stable code with parameters, which the pages word in the
/// reader's language. The `Display` text is what the CLI and the REST API say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Error {
    #[error("sign in first")]
    Unauthenticated,

    #[error("your role lacks the `{permission}` permission")]
    Forbidden { permission: Permission },

    #[error("the name or the password is wrong")]
    WrongPassword,

    #[error("too many wrong passwords; try again in 15 minutes")]
    TooManyTries,

    #[error("a password needs 12 to 256 characters, of which at least 5 are different")]
    WeakPassword,

    #[error("the two passwords differ")]
    PasswordsDiffer,

    #[error("this link has expired or was already used; an admin can make a new one")]
    LinkExpired,

    #[error(
        "a name starts with a letter or digit, goes on with those, spaces or . _ - + @, \
         and has at most 64 characters"
    )]
    InvalidName,

    #[error("someone already has that name")]
    NameTaken,

    #[error("that would leave no admin who can sign in")]
    LastAdmin,

    #[error("this request came from another site")]
    CrossSite,

    #[error("this path does not take that method; the Allow header lists those that it takes")]
    WrongMethod,

    #[error("there is no {kind} `{name}`")]
    NotFound { kind: Kind, name: String },

    #[error("{field}: {reason}")]
    Invalid {
        field: String,
        reason: String,
        /// The whole of it in Japanese, for a mistake that can be made on a page.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message_ja: Option<String>,
    },
    #[error("there can be at most {limit} {}", .what.to_string().replace('-', " "))]
    TooMany { what: Counted, limit: usize },

    #[error("{what} is over the limit of {limit}")]
    TooLarge { what: String, limit: String },

    #[error("the task cannot be used:{}", list(.problems))]
    InvalidTask { problems: Vec<TaskProblem> },

    #[error("version {latest} of `{task}` was saved by {author} while you were editing")]
    VersionConflict { task: String, latest: u32, author: String },

    #[error("the draft was changed elsewhere after you read it")]
    DraftChanged,

    #[error("a task or a draft of yours is already named `{task}`")]
    TaskExists { task: String },

    #[error("`{model}` is not in the list of models, or has no price there; an admin can add it")]
    Unpriced { model: String },

    #[error(
        "this could cost up to {needed_usd}, but {} of your daily {} is left until {}",
        .budget.left(), .budget.daily_usd, .budget.resets_at
    )]
    BudgetSpent { needed_usd: Money, budget: Budget },

    #[error("{reviewer} is reviewing this output")]
    Claimed { reviewer: String },

    #[error("{reviewer} has already decided on this article's output")]
    AlreadyDecided { reviewer: String },

    #[error("the article cannot be sent now: a run is working on it, or it is empty or too long")]
    NotRegenerable,

    #[error("no selected article is due for `{task}`")]
    NothingDue { task: String },

    #[error("the {route} route is unavailable: {reason}")]
    RouteUnavailable { route: Route, reason: Unavailable },

    #[error("run {run} is {state}")]
    WrongState { run: RunId, state: RunState },

    #[error("run {run} was launched against {launched}, but this process uses {current}")]
    OtherEndpoint { run: RunId, launched: String, current: String },

    #[error("{reason}")]
    NoProvider { reason: String },

    #[error("cannot reach {endpoint}: {reason}")]
    Unreachable { endpoint: String, reason: String },

    /// The provider answered with an error, kept in its own words.
    #[error("the provider refused: {reason}")]
    Provider { reason: String },

    #[error(
        "the disk is full, or has reached a limit; make room, and unfinished runs can go on from \
         where they stopped"
    )]
    StorageFull,

    #[error("the database does not answer; try again in a moment")]
    DatabaseUnavailable,

    /// The cause is in the log, and never sent to a client.
    #[error("something went wrong inside Katachi; the log has the cause")]
    Internal,
}

words! {
    /// A kind of thing that can be looked up by name.
    pub enum Kind {
        Article,
        ArticleSet,
        Decision,
        Draft,
        Experiment,
        Item,
        Model,
        Output,
        Path,
        Run,
        Task,
        Token,
        User,
        Version,
    }
}

words! {
    /// What a person can ask for too many of.
    pub enum Counted {
        ArticlesInAnExperiment,
        CharactersInANote,
        DraftsPerPerson,
        TokensPerPerson,
    }
}

impl Error {
    pub fn not_found(kind: Kind, name: impl ToString) -> Self {
        Self::NotFound { kind, name: name.to_string() }
    }

    pub fn invalid(field: impl Into<String>, reason: impl ToString) -> Self {
        Self::Invalid { field: field.into(), reason: reason.to_string(), message_ja: None }
    }

    /// [`invalid`](Self::invalid) in both languages. The Japanese is shown without `field`.
    pub fn mistaken(field: impl Into<String>, Message { en, ja }: Message) -> Self {
        Self::Invalid { field: field.into(), reason: en, message_ja: Some(ja) }
    }
}

fn list(problems: &[TaskProblem]) -> String {
    problems.iter().map(|problem| format!("\n  {problem}")).collect()
}

//! Every page, server function, stream and route, against anonymous and each role.

use std::collections::BTreeSet;
use std::path::Path;

use leptos::server_fn::axum::server_fn_paths;
use serde_json::{Value, json};

use self::Who::*;
use crate::support::console::{Caller, Console, location};
use crate::support::{Katachi, article};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Who {
    Anyone,
    Editor,
    Engineer,
    Admin,
    /// The route exists only in the demo.
    NoOne,
}

/// The least role that gets in, the route as it is declared, and a body. In the body, `$NAME`
/// stands for one of [`samples`].
#[rustfmt::skip]
const TABLE: &[(Who, &str, &str)] = &[
    // Pages
    (Anyone,   "GET /sign-in", ""),
    (Anyone,   "GET /welcome", ""),
    (Editor,   "GET /", ""),
    (Editor,   "GET /articles", ""),
    (Editor,   "GET /articles/{*id}", ""),
    (Editor,   "GET /studio", ""),
    (Editor,   "GET /studio/{task}", ""),
    (Admin,    "GET /import", ""),
    (Editor,   "GET /runs", ""),
    (Editor,   "GET /runs/new", ""),
    (Editor,   "GET /runs/{id}", ""),
    (Editor,   "GET /review", ""),
    (Editor,   "GET /review/outputs", ""),
    (Editor,   "GET /review/feedback", ""),
    (Editor,   "GET /review/checks", ""),
    (Editor,   "GET /experiments", ""),
    (Editor,   "GET /experiments/new", ""),
    (Editor,   "GET /experiments/{id}", ""),
    (Editor,   "GET /experiments/{id}/blind", ""),
    (Admin,    "GET /settings", ""),
    (Editor,   "GET /settings/models", ""),
    (Editor,   "GET /settings/automation", ""),
    (Admin,    "GET /settings/people", ""),
    (Editor,   "GET /settings/tokens", ""),
    (Admin,    "GET /settings/audit", ""),
    (Editor,   "GET /settings/password", ""),

    // Server functions
    (Editor,   "POST /api/console/overview", "{}"),
    (Editor,   "POST /api/console/articles", r#"{"filter": {}, "paging": {}}"#),
    (Editor,   "POST /api/console/has-articles", "{}"),
    (Editor,   "POST /api/console/article", r#"{"id": "1"}"#),
    (Admin,    "POST /api/console/withdraw", r#"{"id": "1", "withdrawn": false}"#),
    (Admin,    "POST /api/console/import-targets", "{}"),
    (Editor,   "POST /api/console/automations", "{}"),
    (Admin,    "POST /api/console/change-automation", r#"{"task": "summary", "change": {}}"#),
    (Editor,   "POST /api/console/tasks", "{}"),
    (Editor,   "POST /api/console/studio", "{}"),
    (Editor,   "POST /api/console/task", r#"{"task": "summary"}"#),
    (Editor,   "POST /api/console/start-task", r#"{"start": {"task": "new", "starter": "tags"}}"#),
    (Editor,   "POST /api/console/save-draft", r#"{"task": "summary", "save": {"source": $SOURCE, "based_on": 1}}"#),
    (Editor,   "POST /api/console/draft-step", r#"{"task": "summary", "step": "Submit", "note": "", "keep_outputs_current": false}"#),
    (Editor,   "POST /api/console/diff", r#"{"task": "summary", "compare": {"Versions": {"from": 0, "to": 1}}}"#),
    (Editor,   "POST /api/console/preview", r#"{"ask": {"source": $SOURCE}}"#),
    (Admin,    "POST /api/console/set-budget", r#"{"set": {"daily_usd": 9}}"#),
    (Editor,   "POST /api/console/plan", r#"{"task": "summary", "selection": {"all": true}}"#),
    (Admin,    "POST /api/console/launch", r#"{"launch": $LAUNCH}"#),
    (Editor,   "POST /api/console/runs", r#"{"paging": {}}"#),
    (Editor,   "POST /api/console/run", r#"{"run": 1}"#),
    (Editor,   "POST /api/console/due", r#"{"task": "summary"}"#),
    (Editor,   "POST /api/console/items", r#"{"run": 1, "filter": {}, "paging": {}}"#),
    (Editor,   "POST /api/console/attempts", r#"{"item": 1}"#),
    (Admin,    "POST /api/console/steer", r#"{"run": 1, "steer": {"action": "pause"}}"#),
    (Admin,    "POST /api/console/publish", r#"{"run": 1}"#),
    (Admin,    "POST /api/console/unpublish", r#"{"run": 1}"#),
    (Editor,   "POST /api/console/review-options", "{}"),
    (Editor,   "POST /api/console/survey", r#"{"filter": {}}"#),
    (Editor,   "POST /api/console/claim", r#"{"claim": {}}"#),
    (Editor,   "POST /api/console/claim-output", r#"{"output": 1}"#),
    (Editor,   "POST /api/console/release", r#"{"release": {"outputs": [1]}}"#),
    (Editor,   "POST /api/console/shape", r#"{"task": "summary"}"#),
    (Editor,   "POST /api/console/try-edit", r#"{"output": 1, "value": {}}"#),
    (Editor,   "POST /api/console/output-diff", r#"{"output": 1}"#),
    (Editor,   "POST /api/console/decide", r#"{"output": 999, "decide": {"action": {"kind": "approve"}}}"#),
    (Editor,   "POST /api/console/undo-decision", r#"{"decision": 1}"#),
    (Editor,   "POST /api/console/outputs", r#"{"filter": {}, "paging": {}}"#),
    (Editor,   "POST /api/console/feedback", r#"{"paging": {}}"#),
    (Editor,   "POST /api/console/checks", "{}"),
    (Engineer, "POST /api/console/save-checks", r#"{"task": "summary", "checks": {}}"#),
    (Admin,    "POST /api/console/set-sample-target", r#"{"task": "summary", "target": 0.01}"#),
    (Editor,   "POST /api/console/sign-off", r#"{"run": 1}"#),
    (Editor,   "POST /api/console/dismiss", r#"{"run": 1, "dismiss": {"check": "cut-off", "dismissed": true}}"#),
    (Editor,   "POST /api/console/waiting", "{}"),
    (Editor,   "POST /api/console/trends", "{}"),
    (Editor,   "POST /api/console/experiments", r#"{"paging": {}}"#),
    (Editor,   "POST /api/console/experiment", r#"{"experiment": 1}"#),
    (Editor,   "POST /api/console/experiment-choices", "{}"),
    (Editor,   "POST /api/console/plan-experiment", r#"{"compare": {"task": "summary", "baseline": {"version": 1}, "candidate": {"version": 1}}}"#),
    (Engineer, "POST /api/console/launch-experiment", r#"{"compare": {"task": "summary", "baseline": {"version": 1}, "candidate": {"version": 1}}}"#),
    (Engineer, "POST /api/console/stop-experiment", r#"{"experiment": 1}"#),
    (Editor,   "POST /api/console/blind-pair", r#"{"experiment": 1}"#),
    (Editor,   "POST /api/console/vote", r#"{"experiment": 1, "vote": {"article": "1", "choice": "tie"}}"#),
    (Editor,   "POST /api/console/latest-verdict", r#"{"task": "summary", "version": 1}"#),
    (Editor,   "POST /api/console/models", "{}"),
    (Admin,    "POST /api/console/save-model", r#"{"model": $MODEL}"#),
    (Editor,   "POST /api/console/profiles", "{}"),
    (Admin,    "POST /api/console/connection", "{}"),
    (Admin,    "POST /api/console/doctor", "{}"),
    (Editor,   "POST /api/console/welcome", r#"{"code": "x"}"#),
    (Admin,    "POST /api/console/users", "{}"),
    (Admin,    "POST /api/console/add-user", r#"{"user": {"name": "new", "role": "admin"}}"#),
    (Admin,    "POST /api/console/change-user", r#"{"name": "spare", "change": {"role": "admin"}}"#),
    (Admin,    "POST /api/console/reset-user", r#"{"name": "spare"}"#),
    (Editor,   "POST /api/console/tokens", "{}"),
    (Editor,   "POST /api/console/create-token", r#"{"token": {}}"#),
    (Editor,   "POST /api/console/revoke-token", r#"{"id": 1}"#),
    (Admin,    "POST /api/console/audit", r#"{"filter": {}, "paging": {}}"#),

    // The REST API and its streams
    (Editor,   "GET /api/v1/overview", ""),
    (Editor,   "GET /api/v1/articles", ""),
    (Editor,   "GET /api/v1/articles/{id}", ""),
    (Editor,   "GET /api/v1/articles/import", ""),
    (Admin,    "POST /api/v1/articles/import", r#"{"id": "new", "title": "A", "body": "B"}"#),
    (Admin,    "POST /api/v1/articles/import/preview", r#"{"id": "new", "title": "A", "body": "B"}"#),
    (Admin,    "DELETE /api/v1/articles/{id}", ""),
    (Admin,    "PUT /api/v1/articles/{id}", r#"{"title": "A", "body": "B"}"#),
    (Admin,    "PUT /api/v1/articles/import", r#"{"title": "A", "body": "B"}"#),
    (Admin,    "DELETE /api/v1/articles/import", ""),
    (Editor,   "GET /api/v1/tasks", ""),
    (Editor,   "GET /api/v1/tasks/{task}", ""),
    (Editor,   "GET /api/v1/tasks/{task}/versions", ""),
    (Engineer, "POST /api/v1/tasks/{task}/versions", r#"{"source": $SOURCE}"#),
    (Editor,   "GET /api/v1/tasks/{task}/versions/{number}", ""),
    (Editor,   "POST /api/v1/tasks/{task}/plan", r#"{"all": true}"#),
    (Editor,   "GET /api/v1/tasks/{task}/export", ""),
    (Editor,   "GET /api/v1/drafts", ""),
    (Editor,   "POST /api/v1/drafts", r#"{"task": "new", "starter": "tags"}"#),
    (Editor,   "PUT /api/v1/tasks/{task}/draft", r#"{"source": $SOURCE, "based_on": 1}"#),
    (Editor,   "POST /api/v1/tasks/{task}/draft/submit", "$STEP"),
    (Editor,   "POST /api/v1/tasks/{task}/draft/merge", "$STEP"),
    (Editor,   "POST /api/v1/tasks/{task}/draft/discard", "$STEP"),
    (Editor,   "GET /api/v1/tasks/{task}/drafts/{author}", ""),
    (Editor,   "GET /api/v1/tasks/{task}/drafts/{author}/diff", ""),
    (Engineer, "POST /api/v1/tasks/{task}/drafts/{author}/accept", "$STEP"),
    (Engineer, "POST /api/v1/tasks/{task}/drafts/{author}/return", "$STEP"),
    (Editor,   "GET /api/v1/tasks/{task}/versions/{number}/diff", ""),
    (Editor,   "POST /api/v1/tasks/{task}/versions/{number}/restore", "{}"),
    (Editor,   "POST /api/v1/preview", r#"{"source": $SOURCE}"#),
    (Editor,   "POST /api/v1/try-outs", r#"{"source": $SOURCE, "articles": ["1"]}"#),
    (Editor,   "GET /api/v1/budget", ""),
    (Admin,    "PUT /api/v1/budget", r#"{"daily_usd": 9}"#),
    (Editor,   "GET /api/v1/tasks/{task}/changes", ""),
    (Editor,   "GET /api/v1/tasks/{task}/automation", ""),
    (Admin,    "PATCH /api/v1/tasks/{task}/automation", "{}"),
    (Editor,   "GET /api/v1/runs", ""),
    (Admin,    "POST /api/v1/runs", "$LAUNCH"),
    (Editor,   "GET /api/v1/runs/{run}", ""),
    (Editor,   "GET /api/v1/runs/{run}/events", ""),
    (Admin,    "POST /api/v1/runs/{run}/steer", r#"{"action": "pause"}"#),
    (Admin,    "POST /api/v1/runs/{run}/publish", ""),
    (Admin,    "POST /api/v1/runs/{run}/unpublish", ""),
    (Editor,   "GET /api/v1/runs/{run}/items", ""),
    (Editor,   "GET /api/v1/items/{item}/attempts", ""),
    (Editor,   "GET /api/v1/queue", ""),
    (Editor,   "POST /api/v1/queue/claim", "{}"),
    (Editor,   "POST /api/v1/queue/release", r#"{"outputs": [1]}"#),
    (Editor,   "GET /api/v1/outputs", ""),
    (Editor,   "POST /api/v1/outputs/{output}/claim", ""),
    (Editor,   "GET /api/v1/outputs/{output}/diff", ""),
    (Editor,   "POST /api/v1/outputs/{output}/decisions", r#"{"action": {"kind": "approve"}}"#),
    (Editor,   "POST /api/v1/decisions/{decision}/undo", ""),
    (Editor,   "GET /api/v1/runs/{run}/sign-off", ""),
    (Editor,   "POST /api/v1/runs/{run}/dismiss", r#"{"check": "cut-off", "dismissed": true}"#),
    (Editor,   "GET /api/v1/tasks/{task}/checks", ""),
    (Engineer, "PUT /api/v1/tasks/{task}/checks", "{}"),
    (Editor,   "GET /api/v1/tasks/{task}/sample", ""),
    (Admin,    "PUT /api/v1/tasks/{task}/sample", r#"{"target": 0.01}"#),
    (Editor,   "GET /api/v1/tasks/{task}/feedback", ""),
    (Editor,   "GET /api/v1/tasks/{task}/versions/{number}/feedback", ""),
    (Editor,   "GET /api/v1/overview/waiting", ""),
    (Editor,   "GET /api/v1/overview/trends", ""),
    (Editor,   "GET /api/v1/experiments", ""),
    (Engineer, "POST /api/v1/experiments", r#"{"task": "summary", "baseline": {"version": 1}, "candidate": {"version": 1}}"#),
    (Editor,   "POST /api/v1/experiment-plans", r#"{"task": "summary", "baseline": {"version": 1}, "candidate": {"version": 1}}"#),
    (Editor,   "GET /api/v1/experiments/{experiment}", ""),
    (Engineer, "POST /api/v1/experiments/{experiment}/stop", ""),
    (Editor,   "GET /api/v1/experiments/{experiment}/pair", ""),
    (Editor,   "POST /api/v1/experiments/{experiment}/votes", r#"{"article": "1", "choice": "tie"}"#),
    (Editor,   "GET /api/v1/tasks/{task}/versions/{number}/verdict", ""),
    (Editor,   "GET /api/v1/article-sets", ""),
    (Editor,   "GET /api/v1/models", ""),
    (Admin,    "POST /api/v1/models", "$MODEL"),
    (Editor,   "GET /api/v1/profiles", ""),
    (Admin,    "GET /api/v1/connection", ""),
    (Admin,    "POST /api/v1/doctor", ""),
    (Editor,   "GET /api/v1/me", ""),
    (Admin,    "GET /api/v1/users", ""),
    (Admin,    "POST /api/v1/users", r#"{"name": "new", "role": "admin"}"#),
    (Admin,    "PATCH /api/v1/users/{name}", r#"{"role": "editor"}"#),
    (Admin,    "POST /api/v1/users/{name}/reset", ""),
    (Editor,   "GET /api/v1/tokens", ""),
    (Editor,   "POST /api/v1/tokens", "{}"),
    (Editor,   "DELETE /api/v1/tokens/{id}", ""),
    (Admin,    "GET /api/v1/audit", ""),

    // The rest. Signing out comes last, since it ends the sessions.
    (Anyone,   "GET /healthz", ""),
    (Anyone,   "GET /readyz", ""),
    (Editor,   "GET /metrics", ""),
    (Anyone,   "GET /assets/{*file}", ""),
    (Anyone,   "GET /api/openapi.json", ""),
    (Anyone,   "GET /api/docs", ""),
    (Anyone,   "GET /api/docs.css", ""),
    (Anyone,   "POST /session", "name=unknown&password=x"),
    (Anyone,   "POST /session/welcome", "code=x&password=x&again=x"),
    (NoOne,    "POST /session/demo", "role=admin"),
    (Editor,   "POST /session/password", "current=x&password=x&again=y"),
    (Anyone,   "POST /session/end", ""),
];

/// Refusals that an operation gives only after it has let the caller in.
const PAST_THE_CHECK: [&str; 4] = ["name-taken", "not-found", "nothing-due", "wrong-state"];

#[derive(Debug, PartialEq)]
enum Outcome {
    LetIn,
    AskedToSignIn,
    Forbidden,
    NoSuchRoute,
    Other(u16, String),
}

#[tokio::test]
async fn each_role_gets_in_where_the_table_says_and_nowhere_else() {
    let katachi = Katachi::new().await;
    let mut first = article(0);
    first["id"] = "1".into();
    katachi.write("articles.jsonl", first.to_string());
    katachi.ok("import articles.jsonl").await;
    katachi.ok("run summary --yes").await;
    katachi.ok("compare summary 1 1 --yes").await;
    katachi.ok("user add spare").await;
    let console = Console::start(katachi, "").await;

    let mut callers =
        vec![(Anyone, Caller::Anonymous), (Anyone, Caller::Token("katachi_0".into()))];
    for (who, role) in [(Editor, "editor"), (Engineer, "engineer"), (Admin, "admin")] {
        callers.extend([(who, console.person(role).await), (who, console.token(role).await)]);
    }
    let samples = samples(&console, &callers[callers.len() - 1].1).await;

    let mut wrong = Vec::new();
    for &(least, route, body) in TABLE {
        let body =
            samples.iter().fold(body.to_owned(), |body, (name, value)| body.replace(name, value));
        let line =
            samples.iter().fold(route.to_owned(), |line, (name, value)| line.replace(name, value));
        let for_scripts = route.contains(" /api/") || route == "GET /metrics";
        for (who, caller) in &callers {
            let who =
                if matches!(caller, Caller::Token(_)) && !for_scripts { Anyone } else { *who };
            let expected = match (least, who) {
                (NoOne, _) => Outcome::NoSuchRoute,
                _ if who >= least => Outcome::LetIn,
                (_, Anyone) => Outcome::AskedToSignIn,
                _ => Outcome::Forbidden,
            };
            let outcome = attempt(&console, caller, &line, &body).await;
            if outcome != expected {
                wrong.push(format!(
                    "{route} as {who:?} by {caller:?}: {outcome:?}, not {expected:?}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn every_route_has_a_row() {
    let console = Console::new().await;
    let document = console.json(&Caller::Anonymous, "GET /api/openapi.json", Value::Null).await;
    let rest = document["paths"].as_object().unwrap().iter().flat_map(|(path, operations)| {
        let methods = operations.as_object().unwrap().keys();
        methods.map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let pages = leptos_axum::generate_route_list(katachi_app::App);
    let pages = pages.iter().map(|page| format!("GET {}", page.path()));
    let functions = server_fn_paths().map(|(path, method)| format!("{method} {path}"));
    let by_hand = routed_by_hand(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));

    let routes: BTreeSet<_> = rest.chain(pages).chain(functions).chain(by_hand).collect();
    let rows: BTreeSet<_> = TABLE.iter().map(|(_, route, _)| route.to_string()).collect();
    let (missing, spare): (Vec<_>, Vec<_>) =
        (routes.difference(&rows).collect(), rows.difference(&routes).collect());
    assert!(missing.is_empty() && spare.is_empty(), "no row: {missing:#?}\nno route: {spare:#?}");
}

/// What stands for the parameters of paths and the parts of bodies.
async fn samples(console: &Console, admin: &Caller) -> Vec<(&'static str, String)> {
    let get =
        async |path: &str| console.json(admin, &format!("GET /api/v1/{path}"), Value::Null).await;
    let page = console.send(&Caller::Anonymous, "GET /sign-in").await.text().await.unwrap();
    let asset = page.split("\"/assets/").nth(1).and_then(|rest| rest.split('"').next());
    let mut samples = vec![
        ("$SOURCE", get("tasks/summary").await["source"].to_string()),
        ("$MODEL", get("models").await[0].to_string()),
        ("$LAUNCH", json!({ "task": "summary" }).to_string()),
        ("{task}", "summary".into()),
        ("$STEP", json!({ "seen": "2026-01-01" }).to_string()),
        ("{author}", "spare".into()),
        ("{name}", "spare".into()),
        ("{output}", "999".into()),
        ("{decision}", "999".into()),
        ("{*file}", asset.unwrap().into()),
    ];
    samples.extend(
        ["{id}", "{experiment}", "{*id}", "{run}", "{item}", "{number}"]
            .map(|name| (name, "1".into())),
    );
    samples
}

async fn attempt(console: &Console, caller: &Caller, line: &str, body: &str) -> Outcome {
    let kind = if body.starts_with('{') {
        "application/json"
    } else {
        "application/x-www-form-urlencoded"
    };
    let request = console.request(caller, line).header("content-type", kind).body(body.to_owned());
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    let sent_to_sign_in = line.starts_with("GET") && location(&response).starts_with("/sign-in");
    let text = response.text().await.unwrap();
    let error = serde_json::from_str::<Value>(&text).unwrap_or_default()["error"].clone();
    match status {
        401 => Outcome::AskedToSignIn,
        303 if sent_to_sign_in => Outcome::AskedToSignIn,
        403 => Outcome::Forbidden,
        200..=303 => Outcome::LetIn,
        404 if error.is_null() || error["kind"] == "path" => Outcome::NoSuchRoute,
        _ if PAST_THE_CHECK.iter().any(|code| error["code"] == *code) => Outcome::LetIn,
        _ => Outcome::Other(status, text.chars().take(200).collect()),
    }
}

/// axum cannot list its routes, so those that no list declares are read from the source.
fn routed_by_hand(source: &Path) -> Vec<String> {
    if source.is_dir() {
        let entries = source.read_dir().unwrap();
        return entries.flat_map(|entry| routed_by_hand(&entry.unwrap().path())).collect();
    }
    let prefix = match source.parent().is_some_and(|folder| folder.ends_with("http/api")) {
        true if !source.ends_with("mod.rs") => "/api/v1",
        _ => "",
    };
    let code: String = std::fs::read_to_string(source).unwrap().split_whitespace().collect();
    let calls = code.split(".route(\"").skip(1).filter_map(|call| call.split_once("\","));
    calls
        .filter(|(_, handler)| !handler.starts_with("any(StatusCode::NOT_FOUND)"))
        .map(|(path, handler)| {
            format!("{} {prefix}{path}", handler.split('(').next().unwrap().to_uppercase())
        })
        .collect()
}

//! The guards around the console: sessions, other sites, limits and secrets.

use futures::stream;
use reqwest::Body;
use serde_json::{Value, json};

use crate::support::Katachi;
use crate::support::console::{Caller, Console, PASSWORD, location, refusal, session};

#[tokio::test]
async fn the_first_start_prints_a_link_that_works_once() {
    let mut console = Console::new().await;
    let link = console.server.next_link().await;
    assert!(link.starts_with(&console.server.url));

    let accepted = console.accept(&link, "first").await;
    let cookie = accepted.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly; SameSite=Lax") && !cookie.contains("Secure"), "{cookie}");
    let admin = session(&accepted);
    assert_eq!(console.json(&admin, "GET /api/v1/me", Value::Null).await["role"], "admin");
    assert!(location(&console.accept(&link, "second").await).ends_with("problem=link-expired"));

    console.send(&admin, "POST /session/end").await;
    assert_eq!(console.send(&admin, "GET /api/v1/me").await.status(), 401);
}

#[tokio::test]
async fn signing_in_leads_back_to_the_page_but_never_to_another_site() {
    let console = Console::new().await;
    console.person("editor").await;
    let asked = console.send(&Caller::Anonymous, "GET /articles?q=a%26b").await;
    assert_eq!(location(&asked), "/sign-in?next=%2Farticles%3Fq%3Da%2526b");

    for (next, expected) in [
        ("/articles?q=a%26b", "/articles?q=a%26b"),
        ("", "/"),
        ("https://other.example", "/"),
        ("//other.example", "/"),
        ("/\\other.example", "/"),
        ("/\t/other.example", "/"),
        ("/\r\nSet-Cookie: a=b", "/"),
    ] {
        let form =
            console.form("/session", &[("name", "editor"), ("password", PASSWORD), ("next", next)]);
        assert_eq!(location(&form.send().await.unwrap()), expected, "{next:?}");
    }
}

#[tokio::test]
async fn a_write_from_another_origin_is_refused() {
    let console = Console::new().await;
    let admin = console.person("admin").await;
    for line in [
        "POST /api/v1/tokens",
        "POST /api/console/create-token",
        "POST /session/end",
        "POST /session",
    ] {
        for (name, value) in [
            ("sec-fetch-site", "cross-site"),
            ("sec-fetch-site", "same-site"),
            ("origin", "https://other.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
        ] {
            let request = console.request(&admin, line).header(name, value).json(&json!({}));
            assert_eq!(refusal(request).await, (403, "cross-site".into()), "{line} {value}");
        }
    }
    let own = console.request(&admin, "POST /api/v1/tokens").header("origin", &console.server.url);
    assert_eq!(own.json(&json!({})).send().await.unwrap().status(), 201);
}

#[tokio::test]
async fn behind_a_proxy_the_public_address_counts() {
    let katachi = Katachi::new().await;
    assert!(
        katachi.error("user list --public-url https://a.example/katachi").await.contains("no path")
    );
    katachi.write("katachi.toml", "public_url = 'https://katachi.example'\ntrusted_proxy = true");
    let mut console = Console::start(katachi, "").await;
    let link = console.server.next_link().await;
    assert!(link.starts_with("https://katachi.example/welcome"), "{link}");

    let accepted = console.accept(&link, "admin").await;
    let cookie = accepted.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.contains("Secure"), "{cookie}");
    let write = console.request(&session(&accepted), "POST /api/v1/tokens").json(&json!({}));
    assert_eq!(
        write.header("origin", "https://katachi.example").send().await.unwrap().status(),
        201
    );

    for forged in 0..5 {
        assert_eq!(
            guess(&console, &format!("192.0.2.{forged}, 203.0.113.1")).await,
            "wrong-password"
        );
    }
    assert_eq!(guess(&console, "192.0.2.9, 203.0.113.1:4711").await, "too-many-tries");
    assert_eq!(guess(&console, "203.0.113.2").await, "wrong-password");
}

#[tokio::test]
async fn without_a_trusted_proxy_a_forwarded_address_is_ignored() {
    let console = Console::new().await;
    for forged in 0..5 {
        assert_eq!(guess(&console, &format!("192.0.2.{forged}")).await, "wrong-password");
    }
    assert_eq!(guess(&console, "192.0.2.9").await, "too-many-tries");
}

async fn guess(console: &Console, forwarded_for: &str) -> String {
    let form = console.form("/session", &[("name", "admin"), ("password", "a guess")]);
    let response = form.header("x-forwarded-for", forwarded_for).send().await.unwrap();
    location(&response).strip_prefix("/sign-in?problem=").unwrap().into()
}

#[tokio::test]
async fn the_demo_opens_its_door_to_localhost_alone() {
    let console = Console::start(Katachi::new().await, "--demo").await;
    let enter = |role, host| console.form("/session/demo", &[("role", role)]).header("host", host);
    for (role, host) in
        [("editor", "localhost:8420"), ("engineer", "[::1]:80"), ("admin", "127.0.0.1")]
    {
        let caller = session(&enter(role, host).send().await.unwrap());
        assert_eq!(console.json(&caller, "GET /api/v1/me", Value::Null).await["role"], role);
    }
    for host in ["rebound.example:8420", "localhost.example", "127.0.0.1.example"] {
        assert_eq!(refusal(enter("admin", host)).await, (400, "invalid".into()), "{host}");
    }
}

#[tokio::test]
async fn a_body_that_is_too_large_or_too_deep_is_refused() {
    let console = Console::new().await;
    let admin = console.person("admin").await;
    let too_large = (413, "too-large".to_owned());
    let post = |line, body: Body| {
        console.request(&admin, line).header("content-type", "application/json").body(body)
    };

    for line in ["POST /api/v1/runs", "POST /api/console/launch"] {
        let undeclared = stream::iter([std::io::Result::Ok(vec![b' '; 8_000_001])]);
        assert_eq!(refusal(post(line, Body::wrap_stream(undeclared))).await, too_large);
        assert_eq!(refusal(post(line, "[".repeat(65).into())).await, too_large);
    }
    for (line, length) in
        [("POST /api/v1/runs", 8_000_001_u64), ("POST /api/v1/articles/import", 10_000_000_001)]
    {
        let never_sent = Body::wrap_stream(stream::pending::<std::io::Result<String>>());
        assert_eq!(
            refusal(post(line, never_sent).header("content-length", length)).await,
            too_large
        );
    }
    assert_eq!(
        refusal(console.form("/session", &[("name", &"a".repeat(16_000))])).await,
        too_large
    );

    let brackets_in_text = json!({ "tag": format!("\"{}", "[".repeat(100)) });
    let answer = console.request(&admin, "POST /api/v1/tasks/summary/plan").json(&brackets_in_text);
    assert_ne!(answer.send().await.unwrap().status(), 413);
    let article = |id| json!({ "id": id, "title": "Long", "body": "word ".repeat(1_000_000) });
    let import =
        post("POST /api/v1/articles/import", format!("{}\n{}", article("a"), article("b")).into());
    assert_eq!(import.send().await.unwrap().json::<Value>().await.unwrap()["added"], 2);
}

#[tokio::test]
async fn every_reply_is_confined_to_this_host() {
    let console = Console::new().await;
    let admin = console.person("admin").await;
    for line in
        ["GET /", "GET /sign-in", "GET /no-such-page", "GET /api/docs", "GET /api/v1/runs/7"]
    {
        let response = console.send(&admin, line).await;
        let header = |name| response.headers()[name].to_str().unwrap();
        let policy = header("content-security-policy");
        assert!(
            policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'")
        );
        for loophole in ["'unsafe-inline'", "'unsafe-eval'", "*", "http:", "https:"] {
            assert!(!policy.contains(loophole), "{line}: {policy}");
        }
        assert_eq!(
            (header("x-content-type-options"), header("cache-control")),
            ("nosniff", "no-store")
        );
    }
}

#[tokio::test]
async fn no_secret_reaches_the_database_the_log_or_a_page() {
    let mut console = Console::new().await;
    let link = console.server.next_link().await;
    let code = link.rsplit('=').next().unwrap();
    console.send(&Caller::Anonymous, &format!("GET /welcome?code={code}")).await;
    let admin = session(&console.accept(&link, "admin").await);
    console.form("/session", &[("name", PASSWORD), ("password", "")]).send().await.unwrap();
    let token = console.token("admin").await;
    console.katachi.import_articles(2).await;
    console.json(&token, "POST /api/v1/runs", json!({ "task": "summary" })).await;

    let mut seen = String::new();
    for line in [
        "GET /api/v1/runs/1/events",
        "POST /api/v1/doctor",
        "GET /api/v1/connection",
        "GET /api/v1/items/1/attempts",
        "GET /settings",
        "GET /settings/people",
        "GET /settings/tokens",
        "GET /settings/audit",
    ] {
        seen += &console.send(&admin, line).await.error_for_status().unwrap().text().await.unwrap();
    }
    // The log and, on SQLite, the database with its journal.
    for file in console.katachi.path("").read_dir().unwrap() {
        seen += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default());
    }

    let (Caller::Cookie(cookie), Caller::Token(token)) = (admin, token) else { unreachable!() };
    for secret in
        [PASSWORD, code, cookie.rsplit('=').next().unwrap(), &token, "test-secret-access-key"]
    {
        assert!(!seen.contains(secret), "{secret} leaked");
    }
    assert!(seen.contains("path=\"/welcome\""), "the log was read");
}

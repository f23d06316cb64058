use std::fs::File;

use reqwest::header::{COOKIE, LOCATION, SET_COOKIE};
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};

use super::{Katachi, Server};

pub const PASSWORD: &str = "plum rain on tiles";

/// A server on an installation, which logs to the installation's `server.log`.
pub struct Console {
    pub katachi: Katachi,
    pub server: Server,
    client: Client,
}

/// How a request says who sent it.
#[derive(Clone, Debug)]
pub enum Caller {
    Anonymous,
    Cookie(String),
    Token(String),
}

impl Console {
    pub async fn new() -> Self {
        Self::start(Katachi::new().await, "").await
    }

    pub async fn start(katachi: Katachi, options: &str) -> Self {
        let log =
            File::options().create(true).append(true).open(katachi.path("server.log")).unwrap();
        let server = Server::start(katachi.command(&format!("serve {options}")).stderr(log)).await;
        let client = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
        Self { katachi, server, client }
    }

    /// Another server on the same installation.
    pub async fn replica(&self, options: &str) -> Self {
        Self::start(self.katachi.clone(), options).await
    }

    /// `line` is a method and a path, such as `GET /healthz`.
    pub fn request(&self, caller: &Caller, line: &str) -> RequestBuilder {
        let (method, path) = line.split_once(' ').unwrap();
        let request =
            self.client.request(method.parse().unwrap(), format!("{}{path}", self.server.url));
        match caller {
            Caller::Anonymous => request,
            Caller::Cookie(cookie) => request.header(COOKIE, cookie),
            Caller::Token(token) => request.bearer_auth(token),
        }
    }

    pub async fn send(&self, caller: &Caller, line: &str) -> Response {
        self.request(caller, line).send().await.unwrap()
    }

    /// The reply to a request that must succeed. A null body is none.
    pub async fn json(&self, caller: &Caller, line: &str, body: Value) -> Value {
        let request = self.request(caller, line);
        let response =
            if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status.is_success(), "{line}: {status} {text}");
        serde_json::from_str(&text).unwrap()
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.request(&Caller::Anonymous, &format!("POST {path}")).form(fields)
    }

    /// Follows a one-time link, and chooses [`PASSWORD`].
    pub async fn accept(&self, link: &str, name: &str) -> Response {
        let (_, code) = link.trim().split_once("/welcome?code=").unwrap();
        let fields = [("code", code), ("name", name), ("password", PASSWORD), ("again", PASSWORD)];
        self.form("/session/welcome", &fields).send().await.unwrap()
    }

    /// Adds a person who is named after their role, and signs them in.
    pub async fn person(&self, role: &str) -> Caller {
        let link = self.katachi.ok(&format!("user add {role} --role {role}")).await;
        session(&self.accept(&link, "").await)
    }

    pub async fn token(&self, name: &str) -> Caller {
        Caller::Token(self.katachi.ok(&format!("token create {name}")).await.trim().into())
    }

    pub async fn editors(&self, count: usize) -> Vec<Caller> {
        let mut editors = Vec::new();
        for number in 0..count {
            self.katachi.ok(&format!("user add editor{number} --role editor")).await;
            editors.push(self.token(&format!("editor{number}")).await);
        }
        editors
    }

    /// Claims and approves until the queue has nothing more for this editor. Returns the outputs' ids.
    pub async fn approve_all(&self, editor: &Caller) -> Vec<u64> {
        let mut approved = Vec::new();
        loop {
            let claimed =
                self.json(editor, "POST /api/v1/queue/claim", json!({ "count": 1 })).await;
            let Some(output) = claimed["cards"][0]["output"]["id"].as_u64() else {
                return approved;
            };
            let decide = format!("POST /api/v1/outputs/{output}/decisions");
            self.json(editor, &decide, json!({ "action": { "kind": "approve" } })).await;
            approved.push(output);
        }
    }

    /// The first run, once it has `reached` a state. A database that is away is waited for.
    pub async fn wait_for_run(&self, caller: &Caller, reached: impl Fn(&Value) -> bool) -> Value {
        for _ in 0..1800 {
            let reply = self.send(caller, "GET /api/v1/runs/1").await;
            let (status, run) = (reply.status(), reply.json().await.unwrap());
            assert!(status == 200 || status == 503, "{run}");
            if status == 200 && reached(&run) {
                return run;
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        panic!("the run never got there\n{}", self.katachi.read("server.log"));
    }
}

/// The session that a reply began.
pub fn session(response: &Response) -> Caller {
    let cookie = response.headers().get(SET_COOKIE).unwrap_or_else(|| panic!("{response:?}"));
    Caller::Cookie(cookie.to_str().unwrap().split(';').next().unwrap().into())
}

pub fn location(response: &Response) -> &str {
    response.headers().get(LOCATION).map_or("", |location| location.to_str().unwrap())
}

/// The status and the code of a refusal, which must have the API's one shape.
pub async fn refusal(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
    let reply: Value = serde_json::from_str(&text).unwrap_or_else(|_| panic!("{status} {text}"));
    let typed = serde_json::from_value::<katachi_api::Error>(reply["error"].clone());
    assert_eq!(reply["error"]["message"], typed.expect(&text).to_string());
    (status, reply["error"]["code"].as_str().unwrap().into())
}

//! A loopback server that answers exactly as a test tells it to, however badly.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use katachi_providers::Providers;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

pub struct Scripted {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub target: String,
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Answer {
    head: String,
    body: Vec<u8>,
    then_hangs: bool,
}

impl Scripted {
    pub async fn always(answer: Answer) -> Self {
        Self::start(move |_| answer.clone()).await
    }

    pub async fn start(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let shared = Arc::new((script, server.requests.clone()));
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let shared = shared.clone();
                tokio::spawn(async move {
                    let (script, requests) = &*shared;
                    let mut socket = BufReader::new(socket);
                    let request = read_request(&mut socket).await?;
                    let answer = script(&request);
                    requests.lock().unwrap().push(request);
                    answer.send(&mut socket).await.ok()
                });
            }
        });
        server
    }

    pub fn providers(&self) -> Providers {
        Providers::new(crate::settings(&self.url))
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// A URL that refuses connections for as long as the socket is kept.
pub fn closed_port() -> (String, TcpSocket) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    (format!("http://{}", socket.local_addr().unwrap()), socket)
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> Option<Request> {
    // A TLS handshake is no request, and gets the connection closed.
    socket.fill_buf().await.ok()?.first().filter(|byte| byte.is_ascii_uppercase())?;
    let mut head = String::new();
    while socket.read_line(&mut head).await.ok()? > "\r\n".len() {}
    let mut words = head.split(' ').map(String::from);
    let headers: HashMap<_, _> = (head.lines().filter_map(|line| line.split_once(": ")))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |len| len.parse().unwrap())];
    socket.read_exact(&mut body).await.ok()?;
    Some(Request { method: words.next()?, target: words.next()?, headers, body })
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let head = format!("HTTP/1.1 {status} \r\n");
        let length = body.len();
        Self { head, body, then_hangs: false }
            .header("connection", "close")
            .header("content-length", length)
    }

    pub fn bedrock_error(status: u16, name: &str, message: &str) -> Self {
        let body = serde_json::json!({ "message": message });
        Self::new(status, body.to_string()).header("x-amzn-errortype", name)
    }

    pub fn s3_error(status: u16, code: &str) -> Self {
        Self::new(status, format!("<Error><Code>{code}</Code><Message>{code}</Message></Error>"))
    }

    /// Closes the connection without a word.
    pub fn nothing() -> Self {
        Self::default()
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    /// Sends only this much of the body that it promised.
    pub fn cut_at(mut self, length: usize) -> Self {
        self.body.truncate(length);
        self
    }

    pub fn then_hang(self) -> Self {
        Self { then_hangs: true, ..self }
    }

    async fn send(self, socket: &mut BufReader<TcpStream>) -> std::io::Result<()> {
        if !self.head.is_empty() {
            socket.write_all(&[self.head.as_bytes(), b"\r\n", &self.body].concat()).await?;
        }
        if self.then_hangs {
            socket.fill_buf().await?;
        }
        Ok(())
    }
}

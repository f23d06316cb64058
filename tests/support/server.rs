use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

/// A running `katachi serve` or `katachi sandbox`. Dropping it kills the process.
pub struct Server {
    pub url: String,
    pub process: Child,
    stdout: Lines<BufReader<ChildStdout>>,
}

impl Server {
    /// Starts the command on a free port, and waits until it has printed its address.
    pub async fn start(command: &mut Command) -> Self {
        let mut process =
            command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Self { url: String::new(), process, stdout };
        server.url = server.next_link().await;
        server
    }

    /// The next address that it prints.
    pub async fn next_link(&mut self) -> String {
        loop {
            let line = self
                .stdout
                .next_line()
                .await
                .unwrap()
                .expect("the server ended without printing a link");
            if let Some(link) = line.split_whitespace().find(|word| word.starts_with("http")) {
                return link.into();
            }
        }
    }
}

use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{CreateToken, Token, TokenId};

use super::Context;
use super::terminal::{day, table, tell};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a new API token that acts as this person
    Create {
        name: String,
        /// What it is for
        #[arg(long)]
        label: Option<String>,
        /// Let it expire after this many days
        #[arg(long, value_name = "N")]
        days: Option<u32>,
    },
    /// List everyone's tokens
    List,
    /// End a token, by its number in the list
    Revoke { id: TokenId },
}

pub(super) async fn run(command: Command, cx: &Context) -> Result<ExitCode> {
    let Context { engine, actor, out } = cx;
    match command {
        Command::Create { name, label, days } => {
            let token = CreateToken { user: Some(name), label: label.unwrap_or_default(), days };
            let created = engine.create_token(actor, &token).await?;
            tell("Keep this token safe. It cannot be shown again.");
            out.print(&created, |created| created.token.clone())
        }
        Command::List => out.print(&engine.tokens(actor).await?, |tokens| {
            let header = ["Token", "Person", "Label", "Created", "Last used", "Expires"];
            table(header, tokens.iter().map(line))
        }),
        Command::Revoke { id } => out.print(&engine.revoke_token(actor, id).await?, |token| {
            format!("Revoked token {id} of {}", token.user)
        }),
    }
}

fn line(token: &Token) -> [String; 6] {
    let Token { id, user, label, created_at, used_at, expires_at } = token.clone();
    [id.to_string(), user, label, day(Some(created_at)), day(used_at), day(expires_at)]
}

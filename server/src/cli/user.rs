use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{AddUser, ChangeUser, Invitation, Role, User};
use serde::Serialize;

use super::serve::Address;
use super::terminal::{day, table, tell};
use super::{Context, one_of};
use crate::http;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add a person, and print a one-time link at which they choose a password
    Add {
        name: String,
        #[arg(long, default_value = "editor", value_parser = one_of(Role::ALL))]
        role: Role,
        #[command(flatten)]
        address: Address,
    },
    /// List everyone
    List,
    /// Change a person's role
    Role {
        name: String,
        #[arg(value_parser = one_of(Role::ALL))]
        role: Role,
    },
    /// End a person's password, sessions and tokens, and print a new link
    Reset {
        name: String,
        #[command(flatten)]
        address: Address,
    },
    /// Shut a person out, ending their sessions and tokens
    Disable { name: String },
    /// Let a disabled person sign in again
    Enable { name: String },
}

pub(super) async fn run(
    command: Command,
    options: &http::Options,
    cx: &Context,
) -> Result<ExitCode> {
    let Context { engine, actor, out } = cx;
    let print_link = |invitation: Invitation, address: Address| {
        let (name, until) = (&invitation.user.name, day(Some(invitation.expires_at)));
        tell(format!("Give this link to {name}. It works once, until {until}."));
        let link = options.link(address.listen, &invitation.path);
        out.print(&Link { link, invitation }, |printed| printed.link.clone())
    };
    let (name, role, disabled) = match command {
        Command::Add { name, role, address } => {
            return print_link(engine.add_user(actor, &AddUser { name, role }).await?, address);
        }
        Command::Reset { name, address } => {
            return print_link(engine.reset_user(actor, &name).await?, address);
        }
        Command::List => {
            return out.print(&engine.users(actor).await?, |users| {
                table(["Name", "Role", "State", "Last signed in"], users.iter().map(line))
            });
        }
        Command::Role { name, role } => (name, Some(role), None),
        Command::Disable { name } => (name, None, Some(true)),
        Command::Enable { name } => (name, None, Some(false)),
    };
    let user = engine.change_user(actor, &name, &ChangeUser { role, disabled }).await?;
    out.print(&user, |User { name, role, state, .. }| format!("{name}: {role}, {state}"))
}

#[derive(Serialize)]
struct Link {
    link: String,
    #[serde(flatten)]
    invitation: Invitation,
}

fn line(user: &User) -> [String; 4] {
    [user.name.clone(), user.role.to_string(), user.state.to_string(), day(user.signed_in_at)]
}

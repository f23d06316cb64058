//! Who may do what.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, UserId, words};

words! {
    /// Each role may do all that the ones before it may.
    pub enum Role {
        Editor,
        Engineer,
        Admin,
    }
}

words! {
    pub enum Permission {
        /// Read articles, tasks, runs and outputs.
        Read,
        /// Author, preview, try out and submit drafts.
        Draft,
        /// Approve, edit, reject and regenerate outputs, and dismiss flags.
        Review,
        /// Save versions, and change checks.
        SaveVersions,
        Experiment,
        Import,
        /// Launch runs and steer them.
        Launch,
        Publish,
        /// Manage people, models and the installation.
        Administer,
    }
}

impl Role {
    pub fn may(self, permission: Permission) -> bool {
        let least = match permission {
            Permission::Read | Permission::Draft | Permission::Review => Role::Editor,
            Permission::SaveVersions | Permission::Experiment => Role::Engineer,
            Permission::Import
            | Permission::Launch
            | Permission::Publish
            | Permission::Administer => Role::Admin,
        };
        self >= least
    }
}

/// On whose behalf an operation runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Actor {
    /// Absent for the command line, which has the database itself and so needs no account.
    pub user: Option<UserId>,
    pub name: String,
    pub role: Role,
}

impl Actor {
    /// No person's name starts with a bracket.
    pub const COMMAND_LINE: &str = "(command line)";
    pub const AUTOMATIC: &str = "(automatic)";

    pub fn command_line() -> Self {
        Self { user: None, name: Self::COMMAND_LINE.into(), role: Role::Admin }
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.role.may(permission) { Ok(()) } else { Err(Error::Forbidden { permission }) }
    }
}

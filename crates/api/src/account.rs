//! People, and the links and tokens that let them in.

use serde::{Deserialize, Serialize};

use crate::{Role, Timestamp, TokenId, words};

pub const MIN_PASSWORD_CHARACTERS: usize = 12;
pub const MAX_PASSWORD_CHARACTERS: usize = 256;
pub const MAX_NAME_CHARACTERS: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct User {
    pub name: String,
    pub role: Role,
    pub state: UserState,
    pub added_at: Timestamp,
    pub signed_in_at: Option<Timestamp>,
}

words! {
    pub enum UserState {
        /// Has yet to follow a link and choose a password.
        Invited,
        Active,
        Disabled,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AddUser {
    /// What they sign in with. Case and width do not matter.
    pub name: String,
    pub role: Role,
}

/// Changes what is given, and leaves the rest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ChangeUser {
    pub role: Option<Role>,
    /// Disabling ends the person's sessions, tokens and links for good.
    pub disabled: Option<bool>,
}

/// A one-time link at which a person chooses a password. It cannot be shown again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Invitation {
    #[serde(flatten)]
    pub user: User,
    /// To be put after the console's address.
    pub path: String,
    pub expires_at: Timestamp,
}

/// What following a one-time link will do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Welcome {
    /// Make the installation's first admin.
    SetUp,
    /// Set this person's password.
    Person { name: String, role: Role },
}

/// An API token without its secret. It acts as its owner, in the role they have at the time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: TokenId,
    pub user: String,
    pub label: String,
    pub created_at: Timestamp,
    /// To within ten minutes.
    pub used_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CreateToken {
    /// Its owner, by default the caller. Only an admin may name someone else.
    pub user: Option<String>,
    /// What it is for.
    pub label: String,
    /// How long it lasts, from 1 to 3,650. By default, until it is revoked.
    pub days: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CreatedToken {
    /// The secret. Only its hash is kept, so it cannot be shown again.
    pub token: String,
    #[serde(flatten)]
    pub about: Token,
}

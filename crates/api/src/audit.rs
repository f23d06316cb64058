//! The record of who did what.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Timestamp, words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub at: Timestamp,
    pub actor: String,
    pub action: AuditAction,
    /// What it was done to: a file, task, model, run or person.
    pub subject: String,
    pub detail: Value,
}

words! {
    pub enum AuditAction {
        Import,
        Withdraw,
        Automate,
        Backup,
        Prune,
        SaveVersion,
        SubmitDraft,
        ReturnDraft,
        SaveModel,
        SetBudget,
        Launch,
        Steer,
        SaveChecks,
        Review,
        UndoReview,
        Dismiss,
        Publish,
        Unpublish,
        AddUser,
        SetRole,
        ResetUser,
        DisableUser,
        EnableUser,
        SetPassword,
        SignIn,
        CreateToken,
        RevokeToken,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct AuditFilter {
    /// The whole name of who did it.
    pub actor: Option<String>,
    pub action: Option<AuditAction>,
    /// Text to find in the subject or the detail.
    pub q: Option<String>,
    /// At or after this time.
    pub since: Option<Timestamp>,
    /// Before this time.
    pub before: Option<Timestamp>,
}

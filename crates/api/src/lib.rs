//! The views, commands and errors that every interface of Katachi shares.
//!
//! Nothing here does I/O, so the browser uses these same types.

mod access;
mod account;
mod article;
mod audit;
mod budget;
mod check;
mod check_settings;
mod daily;
mod doctor;
mod error;
mod experiment;
mod export;
mod flag;
mod id;
mod import;
mod linter;
mod model;
mod model_ref;
mod money;
mod output;
mod overview;
mod page;
mod plan;
mod review;
mod run;
mod shape;
mod sign_off;
mod studio;
mod task;
mod time;

pub use katachi_schema::{Message, Text, message};

pub use self::access::*;
pub use self::account::*;
pub use self::article::*;
pub use self::audit::*;
pub use self::budget::*;
pub use self::check::*;
pub use self::check_settings::*;
pub use self::daily::*;
pub use self::doctor::*;
pub use self::error::*;
pub use self::experiment::*;
pub use self::export::*;
pub use self::flag::*;
pub use self::id::*;
pub use self::import::*;
pub use self::linter::*;
pub use self::model::*;
pub use self::model_ref::*;
pub use self::money::*;
pub use self::output::*;
pub use self::overview::*;
pub use self::page::*;
pub use self::plan::*;
pub use self::review::*;
pub use self::run::*;
pub use self::shape::*;
pub use self::sign_off::*;
pub use self::studio::*;
pub use self::task::*;
pub use self::time::*;

/// Declares an enum whose variants have one kebab-case spelling in JSON, SQL, URLs and the CLI.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$meta])*
        pub enum $name { $($variants)* }

        impl $name {
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
        }
    };
}
pub(crate) use words;

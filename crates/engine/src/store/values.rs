//! How each of our types is held in a column.

use katachi_api::{
    AttemptId, AuditAction, Cause, Check, DecisionId, DecisionKind, DraftState, ExperimentId,
    ItemId, ItemState, JobId, JobStage, Lane, Money, OutputId, OutputKind, OutputMode,
    OutputStatus, Reason, Role, Route, RunId, RunState, Timestamp, TokenId, UserId,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;

use super::utf8::Utf8;
use super::{Column, Param, ToParam};

/// Implements reading and binding for a type, from the two conversions.
macro_rules! stored {
    ($type:ty as $variant:ident($stored:ty), |$value:ident| $to:expr, |$raw:ident| $from:expr) => {
        impl ToParam for $type {
            const NULL: Param = Param::$variant(None);

            fn to_param(&self) -> Param {
                let $value = self;
                Param::$variant(Some($to))
            }
        }

        impl Column for $type {
            type Stored = $stored;

            fn from_stored($raw: $stored) -> Result<Self, BoxDynError> {
                Ok($from)
            }
        }
    };
}

macro_rules! stored_ids {
    ($($id:ident),*) => { $(stored!($id as Int(i64), |id| id.0, |raw| $id(raw));)* };
}

macro_rules! stored_words {
    ($($word:ty),*) => {
        $(stored!($word as Text(String), |word| <&str>::from(word).into(), |raw| raw.parse()?);)*
    };
}

macro_rules! stored_counts {
    ($($count:ty),*) => {
        $(stored!($count as Int(i64), |n| i64::try_from(*n).unwrap_or(i64::MAX), |raw| raw.try_into()?);)*
    };
}

stored!(bool as Bool(bool), |flag| *flag, |raw| raw);
stored!(i64 as Int(i64), |number| *number, |raw| raw);
stored!(String as Text(Utf8), |text| without_nul(text), |raw| raw.0);
stored!(Vec<u8> as Bytes(Vec<u8>), |bytes| bytes.as_slice().into(), |raw| raw);
stored!(Money as Int(i64), |money| money.nanos(), |raw| Money::from_nanos(raw));
stored!(Timestamp as Int(i64), |time| time.millis(), |raw| Timestamp::from_millis(raw));
stored!(blake3::Hash as Bytes(Vec<u8>), |hash| hash.as_slice().into(), |raw| Self::from_slice(
    &raw
)?);
stored_counts!(u32, u64, usize);
stored!(Lane as Int(i64), |lane| *lane as i64, |raw| *Lane::ALL
    .get(usize::try_from(raw)?)
    .ok_or("no such lane")?);
stored_ids!(ExperimentId, AttemptId, DecisionId, ItemId, JobId, OutputId, RunId, TokenId, UserId);
stored_words!(
    OutputMode,
    AuditAction,
    Cause,
    DraftState,
    Check,
    ItemState,
    JobStage,
    OutputKind,
    OutputStatus,
    Reason,
    Role,
    Route,
    RunState,
    DecisionKind
);

/// PostgreSQL refuses a NUL in text, and both databases should hold the same.
fn without_nul(text: &str) -> std::sync::Arc<str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

impl ToParam for str {
    const NULL: Param = Param::Text(None);

    fn to_param(&self) -> Param {
        Param::Text(Some(without_nul(self)))
    }
}

impl<T: ToParam + ?Sized> ToParam for &T {
    const NULL: Param = T::NULL;

    fn to_param(&self) -> Param {
        T::to_param(self)
    }
}

impl<T: ToParam> ToParam for Option<T> {
    const NULL: Param = T::NULL;

    fn to_param(&self) -> Param {
        self.as_ref().map_or(T::NULL, T::to_param)
    }
}

impl<T: Column> Column for Option<T> {
    type Stored = Option<T::Stored>;

    fn from_stored(stored: Self::Stored) -> Result<Self, BoxDynError> {
        stored.map(T::from_stored).transpose()
    }
}

/// A value held as JSON text. PostgreSQL's JSONB would reorder its keys.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: Serialize> ToParam for Json<T> {
    const NULL: Param = Param::Text(None);

    fn to_param(&self) -> Param {
        let text = serde_json::to_string(&self.0).expect("our types have only string keys");
        Param::Text(Some(text.into()))
    }
}

impl<T: DeserializeOwned> Column for Json<T> {
    type Stored = Utf8;

    fn from_stored(Utf8(text): Utf8) -> Result<Self, BoxDynError> {
        Ok(Self(serde_json::from_str(&text)?))
    }
}

//! Text from a column. The standard library validates Japanese a character at a time, which takes
//! longer than reading it from the database does.

use encoding_rs::UTF_8;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Type};

pub(crate) struct Utf8(pub(super) String);

impl<DB: Database> Type<DB> for Utf8
where
    String: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        String::type_info()
    }

    fn compatible(column: &DB::TypeInfo) -> bool {
        String::compatible(column)
    }
}

impl<'r, DB: Database> Decode<'r, DB> for Utf8
where
    &'r [u8]: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        let text =
            UTF_8.decode_without_bom_handling_and_without_replacement(Decode::decode(value)?);
        Ok(Self(text.ok_or("the text is not UTF-8")?.into_owned()))
    }
}

//! Statements built from literal text and bound values, so that no one's text can become SQL.

use std::fmt::Write;
use std::sync::Arc;

use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Database, Encode, Postgres, Sqlite, Type};

/// Builds an [`Sql`] from a literal with `:name` placeholders. Each stands for a bound value or
/// for another `Sql`.
///
/// ```text
/// sql!("SELECT title FROM revisions WHERE id IN :ids AND lang = :lang", ids = list(ids), lang)
/// ```
macro_rules! sql {
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let arguments = [$((stringify!($name), $crate::store::sql!(@argument $name $($value)?))),*];
        $crate::store::Sql::fill($text, &arguments)
    }};
    (@argument $name:ident) => { $crate::store::Fragment::to_sql(&$name) };
    (@argument $name:ident $value:expr) => { $crate::store::Fragment::to_sql(&$value) };
}
pub(crate) use sql;

/// One row of a `VALUES` list.
macro_rules! row {
    ($($value:expr),+ $(,)?) => { vec![$($crate::store::ToParam::to_param(&$value)),+] };
}
pub(crate) use row;

/// A statement, or a part of one. Its text has a `?` for each of its values.
#[derive(Clone, Default)]
pub(crate) struct Sql {
    text: String,
    params: Vec<Param>,
    /// Its text holds values, so it will not come again and is not worth keeping prepared.
    one_off: bool,
}

/// A bound value. A null keeps its type, because PostgreSQL prepares a statement by them.
#[derive(Clone)]
pub(crate) enum Param {
    Bool(Option<bool>),
    Int(Option<i64>),
    Text(Option<Arc<str>>),
    Bytes(Option<Arc<[u8]>>),
}

pub(crate) trait ToParam {
    const NULL: Param;

    fn to_param(&self) -> Param;
}

/// What a placeholder can stand for.
pub(crate) trait Fragment {
    fn to_sql(&self) -> Sql;
}

impl<T: ToParam> Fragment for T {
    fn to_sql(&self) -> Sql {
        Sql { text: "?".into(), params: vec![self.to_param()], one_off: false }
    }
}

impl Fragment for Sql {
    fn to_sql(&self) -> Sql {
        self.clone()
    }
}

/// An absent part adds nothing, which suits optional conditions.
impl Fragment for Option<Sql> {
    fn to_sql(&self) -> Sql {
        self.clone().unwrap_or_default()
    }
}

/// The right-hand side of an `IN`. An empty list matches nothing.
pub(crate) fn list<T: ToParam>(values: impl IntoIterator<Item = T>) -> Sql {
    let mut params: Vec<_> = values.into_iter().map(|value| value.to_param()).collect();
    // Every length is another statement to prepare and keep, so the last value is repeated.
    let last = params.last().cloned().unwrap_or(T::NULL);
    params.resize(params.len().next_power_of_two(), last);
    rows([params])
}

/// Like [`list`], for more numbers than a statement may bind.
pub(crate) fn long_list(numbers: &[i64]) -> Sql {
    let written: Vec<_> = numbers.iter().map(i64::to_string).collect();
    // No row has a negative number, and unlike a null it also suits `NOT IN`.
    let text = if numbers.is_empty() { "(-1)".into() } else { format!("({})", written.join(",")) };
    Sql { text, params: Vec::new(), one_off: true }
}

/// What follows `VALUES`: one or more of [`row!`].
pub(crate) fn rows(rows: impl IntoIterator<Item = Vec<Param>>) -> Sql {
    let mut sql = Sql::default();
    for row in rows {
        sql.text += if sql.params.is_empty() { "(?" } else { ",(?" };
        sql.text.extend(std::iter::repeat_n(",?", row.len() - 1));
        sql.text.push(')');
        sql.params.extend(row);
    }
    sql
}

/// Statements that between them hold all the rows, given one whose only placeholder is `:rows`.
///
/// Runs of a power of two keep each within the limits on parameters, and the number of different
/// statements small enough that they stay prepared.
pub(crate) fn in_runs(
    statement: &'static str,
    values: Vec<Vec<Param>>,
) -> impl Iterator<Item = Sql> {
    let mut values = values.into_iter();
    std::iter::from_fn(move || {
        let length = 1 << values.len().checked_ilog2()?.min(7);
        Some(Sql::fill(statement, &[("rows", rows(values.by_ref().take(length)))]))
    })
}

/// The names of a table or of columns, quoted.
pub(super) fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Sql {
    let quoted = names.into_iter().map(|name| format!(r#""{}""#, name.replace('"', r#""""#)));
    Sql { text: quoted.collect::<Vec<_>>().join(", "), ..Sql::default() }
}

impl Sql {
    /// Prefer [`sql!`].
    pub(crate) fn fill(template: &'static str, arguments: &[(&str, Sql)]) -> Self {
        let mut pieces = template.split(':');
        let mut sql = Self { text: pieces.next().unwrap_or_default().into(), ..Self::default() };
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len());
            let (name, rest) = piece.split_at(end);
            let Some((_, argument)) = arguments.iter().find(|(given, _)| *given == name) else {
                panic!("no value for :{name} in {template}");
            };
            sql.text += &argument.text;
            sql.text += rest;
            sql.params.extend_from_slice(&argument.params);
            sql.one_off |= argument.one_off;
        }
        sql
    }

    pub(super) fn for_sqlite(self) -> Prepared<Sqlite> {
        prepare(self.text, self.params).persistent(!self.one_off)
    }

    pub(super) fn for_postgres(self) -> Prepared<Postgres> {
        let mut numbered = String::with_capacity(self.text.len() + 4 * self.params.len());
        for (number, piece) in self.text.split('?').enumerate() {
            if number > 0 {
                _ = write!(numbered, "${number}");
            }
            numbered += piece;
        }
        prepare(numbered, self.params).persistent(!self.one_off)
    }
}

type Prepared<DB> = Query<'static, DB, <DB as Database>::Arguments>;

fn prepare<DB: Database>(text: String, params: Vec<Param>) -> Prepared<DB>
where
    Option<bool>: Encode<'static, DB> + Type<DB>,
    Option<i64>: Encode<'static, DB> + Type<DB>,
    Option<Arc<str>>: Encode<'static, DB> + Type<DB>,
    Option<Arc<[u8]>>: Encode<'static, DB> + Type<DB>,
{
    params.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, param| match param {
        Param::Bool(value) => query.bind(value),
        Param::Int(value) => query.bind(value),
        Param::Text(value) => query.bind(value),
        Param::Bytes(value) => query.bind(value),
    })
}

//! Words MiniJinja's errors for an author.

use katachi_api::TaskProblem;
use minijinja::{Error, ErrorKind};

use super::{MAX_RENDERED_MEGABYTES, USER};
use crate::problem::abridged;

pub(super) fn explain(file: &str, error: &Error) -> TaskProblem {
    let detail =
        abridged(&error.detail().map_or_else(|| error.kind().to_string(), Into::into), 200);
    let message = match error.kind() {
        ErrorKind::SyntaxError | ErrorKind::BadEscape => {
            message!("syntax error: {detail}", "構文に誤りがあります（{detail}）")
        }
        ErrorKind::UndefinedError => {
            let name = error.detail().and_then(|detail| detail.split('`').nth(1));
            let name = name.or_else(|| error.template_source()?.get(error.range()?));
            let name = abridged(name.unwrap_or("…"), 100);
            message!(
                "`{name}` is not defined; check the spelling, or guard it with `if` or `default` if only some articles have it",
                "`{name}` は定義されていません。つづりを確認してください。一部の記事にしかない値には `if` か `default` を使ってください",
            )
        }
        ErrorKind::OutOfFuel => message!(
            "the template does too much work; look for a huge loop, range or repetition",
            "テンプレートの処理量が上限を超えました。大きすぎるループや繰り返しがないか確認してください",
        ),
        ErrorKind::WriteFailure => message!(
            "the rendered text is over the limit of {MAX_RENDERED_MEGABYTES} MB",
            "展開後のテキストが上限の {MAX_RENDERED_MEGABYTES} MB を超えています",
        ),
        _ => message!(
            "the template cannot be rendered: {detail}",
            "テンプレートを展開できません（{detail}）",
        ),
    };
    TaskProblem { file: file.into(), line: error.line().map(|line| line as u32), message }
}

pub(super) fn empty_user_message() -> TaskProblem {
    let message = message!(
        "the user message is empty, which no model accepts",
        "ユーザーメッセージが空です。空のメッセージはモデルに送信できません",
    );
    TaskProblem { file: USER.into(), line: None, message }
}

/// Whether a value of another type could have rendered without this error.
pub(super) fn may_depend_on_types(error: &Error) -> bool {
    use ErrorKind::{CannotUnpack, InvalidOperation, UndefinedError};
    matches!(error.kind(), InvalidOperation | CannotUnpack | UndefinedError)
}

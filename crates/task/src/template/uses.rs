//! What a template reads, found from its tokens so that branches not taken count too.

use std::collections::BTreeSet;

use katachi_api::{ARTICLE_FIELDS, TaskSource};
use katachi_schema::Message;
use minijinja::machinery::{Token, tokenize};
use minijinja::{Environment, Value};

use super::program::Program;
use super::{ALL_FIELDS, errors, references};
use crate::problem::{Problems, listed};

const MAX_KILOBYTES: usize = 512;
// The parser recurses on chains of operators and of `elif`s, so these protect the stack.
const MAX_TOKENS: usize = 4_000;
const MAX_OPERATORS_IN_A_TAG: usize = 60;
const MAX_ELIFS: usize = 60;

const VARIABLES: [&str; 3] = ["article", "outputs", "references"];

#[derive(Debug, Default)]
pub(super) struct Uses {
    /// Of the article.
    pub fields: BTreeSet<String>,
    /// Whose outputs it reads.
    pub tasks: BTreeSet<String>,
}

impl Uses {
    /// Checks and compiles a template. Gives nothing if it has a problem.
    pub fn compile(
        environment: &Environment,
        file: &'static str,
        text: &str,
        source: &TaskSource,
        problems: &mut Problems,
    ) -> Option<(Program, Self)> {
        if text.len() > MAX_KILOBYTES * 1024 {
            problems.add(file, None, message!(
                "the template is over the limit of {MAX_KILOBYTES} kB; move long lists to `references/`",
                "テンプレートが上限の {MAX_KILOBYTES} kB を超えています。長い一覧は `references/` に移してください",
            ));
            return None;
        }
        // The parser reports what the tokenizer cannot read.
        let (tokens, lines): (Vec<_>, Vec<_>) = tokenize(text, false, environment.syntax().clone())
            .map_while(Result::ok)
            .map(|(token, span)| (token, u32::from(span.start_line)))
            .take(MAX_TOKENS + 1)
            .unzip();
        if let Some(at) = excess(&tokens) {
            problems.add(file, Some(lines[at]), message!(
                "the template is too complex: the limits are {MAX_TOKENS} names and symbols, {MAX_ELIFS} `elif`s, and {MAX_OPERATORS_IN_A_TAG} operators in one tag",
                "テンプレートが複雑すぎます。上限は、名前と記号が {MAX_TOKENS} 個、`elif` が {MAX_ELIFS} 個、1 つのタグ内の演算子が {MAX_OPERATORS_IN_A_TAG} 個です",
            ));
            return None;
        }
        let program = Program::compile(environment, file, text)
            .map_err(|error| problems.push(errors::explain(file, &error)))
            .ok()?;

        let mut unknown = BTreeSet::from_iter(program.free_names(environment));
        unknown.retain(|name| {
            !VARIABLES.contains(&name.as_str()) && environment.globals().all(|(g, _)| g != name)
        });
        let before = problems.count();
        let mut uses = Self::default();
        for (at, token) in tokens.iter().enumerate() {
            let Token::Ident(name) = *token else { continue };
            let problem = match &tokens[..at] {
                [.., Token::Dot] => None,
                [.., Token::BlockStart] => check_statement(name),
                [.., Token::Pipe] => check_filter(environment, name),
                _ if unknown.remove(name) => Some(unknown_variable(name)),
                _ => uses.note(name, &tokens[at + 1..], source),
            };
            if let Some(message) = problem {
                problems.add(file, Some(lines[at]), message);
            }
        }
        (problems.count() == before).then_some((program, uses))
    }

    /// Whether the text can differ from one article to the next.
    pub fn varies(&self) -> bool {
        !self.fields.is_empty() || !self.tasks.is_empty()
    }

    fn note(
        &mut self,
        variable: &str,
        following: &[Token],
        source: &TaskSource,
    ) -> Option<Message> {
        let member = match following {
            [Token::Dot, Token::Ident(name), ..]
            | [Token::BracketOpen, Token::Str(name), Token::BracketClose, ..] => Some(*name),
            _ => None,
        };
        match (variable, member) {
            ("article", field) => {
                self.fields.insert(field.unwrap_or(ALL_FIELDS).into());
                // Brackets are how an author insists on a name.
                field.filter(|_| matches!(following[0], Token::Dot)).and_then(check_field)
            }
            ("outputs", Some(task)) => {
                self.tasks.insert(task.into());
                None
            }
            ("outputs", None) => Some(message!(
                "name the task whose output to read, as in `outputs.summary` or `outputs[\"my-task\"]`",
                "`outputs.summary` や `outputs[\"my-task\"]` のように、出力を参照するタスクの名前を書いてください",
            )),
            ("references", Some(name)) => check_reference(name, source),
            _ => None,
        }
    }
}

/// The first token that is past a limit.
fn excess(tokens: &[Token]) -> Option<usize> {
    use Token::*;
    let (mut operators, mut elifs) = (0, 0);
    (0..tokens.len()).find(|&at| {
        match tokens[at] {
            VariableStart | BlockStart => operators = 0,
            Ident("elif") => elifs += 1,
            Ident("and" | "or" | "not" | "if" | "is" | "in") => operators += 1,
            Ident(_) | Str(_) | String(_) | Int(_) | Float(_) | Comma | Colon => {}
            BracketClose | ParenClose | BraceClose => {}
            _ => operators += 1,
        }
        at >= MAX_TOKENS || operators > MAX_OPERATORS_IN_A_TAG || elifs > MAX_ELIFS
    })
}

fn check_statement(name: &str) -> Option<Message> {
    ["include", "import", "from", "extends", "block"].contains(&name).then(|| message!(
        "`{name}` is not available; put the text in `references/` and print `references.NAME`",
        "`{name}` は使えません。テキストは `references/` に置き、`references.NAME` で参照してください",
    ))
}

fn check_filter(environment: &Environment, name: &str) -> Option<Message> {
    let exists = environment.empty_state().perform_test("filter", &[Value::from(name)]);
    (!exists.unwrap_or(true))
        .then(|| message!("there is no filter `{name}`", "`{name}` というフィルターはありません"))
}

fn unknown_variable(name: &str) -> Message {
    let field = ARTICLE_FIELDS.contains(&name).then(|| format!("article.{name}"));
    match field.as_deref().or_else(|| nearest(name, &VARIABLES)) {
        Some(meant) => message!(
            "there is no variable `{name}`; did you mean `{meant}`?",
            "`{name}` という変数はありません。`{meant}` の誤りではありませんか？",
        ),
        None => message!(
            "there is no variable `{name}`; a template has `article`, `outputs` and `references`",
            "`{name}` という変数はありません。使えるのは `article`、`outputs`、`references` です",
        ),
    }
}

/// Articles can have any other field, so only a near miss is taken for a mistake.
fn check_field(name: &str) -> Option<Message> {
    let meant = nearest(name, &ARTICLE_FIELDS).filter(|&meant| meant != name)?;
    Some(message!(
        "did you mean `article.{meant}`? If your articles do have a field `{name}`, write `article[\"{name}\"]`",
        "`article.{meant}` の誤りではありませんか？記事に `{name}` というフィールドがある場合は `article[\"{name}\"]` と書いてください",
    ))
}

fn check_reference(name: &str, source: &TaskSource) -> Option<Message> {
    let names = source.references.keys().map(|file| references::split_name(file).0);
    if names.clone().any(|known| known == name) {
        return None;
    }
    let known = listed(names);
    Some(match known.as_str() {
        "" => message!(
            "there is no reference `{name}`; add a file such as `references/{name}.csv`",
            "`{name}` という参照ファイルはありません。`references/{name}.csv` などを追加してください",
        ),
        _ => message!(
            "there is no reference `{name}`; this task has {known}",
            "`{name}` という参照ファイルはありません。このタスクにあるのは {known} です",
        ),
    })
}

/// The known name that is at most one slip of the fingers away, letter case aside.
fn nearest(name: &str, known: &[&'static str]) -> Option<&'static str> {
    let name = name.to_lowercase();
    known.iter().copied().find(|known| strsim::osa_distance(&name, known) <= 1)
}

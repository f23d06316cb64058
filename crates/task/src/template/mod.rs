//! `system.md` and `user.md`: compiled once, rendered for every article.

mod context;
mod errors;
mod program;
pub(crate) mod references;
mod uses;
mod variables;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use katachi_api::{Article, TaskProblem, TaskSource};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde_json::Map;

use self::program::Program;
use self::references::MissingColumn;
use self::uses::Uses;
pub use self::variables::variables;
use crate::problem::Problems;
use crate::sentence::excerpt;

const SYSTEM: &str = "system.md";
const USER: &str = "user.md";
/// Stands for every field of the article.
const ALL_FIELDS: &str = "*";

/// One fuel buys an instruction or 64 bytes of data, so this bounds both time and memory.
const FUEL: u64 = 400_000;
const RECURSION_LIMIT: usize = 40;
const MAX_RENDERED_MEGABYTES: usize = 8;

/// What one article says to the model.
#[derive(Debug, Clone, PartialEq)]
pub struct Prompt {
    /// Shared between articles where it is the same for all.
    pub system: Arc<str>,
    pub user: String,
}

#[derive(Debug)]
pub(crate) struct Templates {
    environment: Environment<'static>,
    system: Program,
    user: Program,
    /// The paragraph that the output mode adds to the system prompt.
    closing: Option<String>,
    fixed_system: Option<Arc<str>>,
    pub reads: BTreeSet<String>,
    pub other_tasks: BTreeSet<String>,
}

impl Templates {
    pub fn compile(
        source: &TaskSource,
        closing: Option<String>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut environment = environment();
        let before = problems.count();
        let missing = MissingColumn::default();
        environment
            .add_global("references", references::load(&source.references, &missing, problems));
        let references_loaded = problems.count() == before;
        let [system, user] =
            [(SYSTEM, &source.system), (USER, &source.user)].map(|(file, text)| {
                let (program, uses) = Uses::compile(&environment, file, text, source, problems)?;
                // A reference that failed to load would only fail the trial a second time.
                if references_loaded {
                    let missed_before = missing.get().is_some();
                    let failure = try_out(&environment, file, &program, &uses).err();
                    match (missing.get().filter(|_| !missed_before), failure) {
                        (Some(column), failure) => {
                            problems.add(
                                file,
                                failure.and_then(|failure| failure.line),
                                column.clone(),
                            );
                        }
                        (None, Some(failure)) => problems.push(failure),
                        (None, None) => {}
                    }
                }
                Some((program, uses))
            });
        let ((system, system_uses), (user, user_uses)) = (system?, user?);
        if !system_uses.varies() && !user_uses.varies() {
            problems.add(USER, None, message!(
                "no template reads the article, so every article would get the same answer; add `{{{{ article.body }}}}`",
                "どのテンプレートも記事を参照していないため、すべての記事で同じ応答になります。`{{{{ article.body }}}}` を追加してください",
            ));
        } else if source.user.trim().is_empty() {
            problems.push(errors::empty_user_message());
        }
        if problems.count() > before {
            return None;
        }
        let mut reads = &system_uses.fields | &user_uses.fields;
        if reads.contains(ALL_FIELDS) {
            reads.retain(|field| field == ALL_FIELDS);
        }
        let other_tasks = &system_uses.tasks | &user_uses.tasks;
        let mut templates =
            Self { environment, system, user, closing, fixed_system: None, reads, other_tasks };
        if !system_uses.varies() {
            let rendered = templates.render_system(Value::UNDEFINED);
            templates.fixed_system = Some(rendered.map_err(|problem| problems.push(problem)).ok()?);
        }
        Some(templates)
    }

    /// The system prompt, if it reads neither the article nor its outputs.
    pub fn fixed_system(&self) -> Option<&Arc<str>> {
        self.fixed_system.as_ref()
    }

    pub fn render(
        &self,
        article: &Article,
        outputs: &Map<String, serde_json::Value>,
    ) -> Result<Prompt, TaskProblem> {
        let context = context::of_article(article, &self.reads, outputs);
        let system = match &self.fixed_system {
            Some(system) => system.clone(),
            None => self.render_system(context.clone())?,
        };
        let user = self.render_file(USER, &self.user, context)?;
        if user.trim().is_empty() {
            return Err(errors::empty_user_message());
        }
        Ok(Prompt { system, user })
    }

    fn render_system(&self, context: Value) -> Result<Arc<str>, TaskProblem> {
        let rendered = self.render_file(SYSTEM, &self.system, context)?;
        Ok(match (rendered.trim(), self.closing.as_deref()) {
            (text, None) | ("", Some(text)) => text.into(),
            (text, Some(closing)) => format!("{text}\n\n{closing}").into(),
        })
    }

    fn render_file(
        &self,
        file: &str,
        program: &Program,
        context: Value,
    ) -> Result<String, TaskProblem> {
        program.render(&self.environment, context).map_err(|error| errors::explain(file, &error))
    }
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    // A line that holds only a tag leaves no blank line in the prompt.
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the default delimiters are valid"));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(Some(FUEL));
    environment.set_recursion_limit(RECURSION_LIMIT);
    // Release builds too should say which expression failed.
    environment.set_debug(true);
    // A namespace can be changed after it was charged for, even to hold itself.
    environment.remove_global("namespace");
    // It would print the whole context, so reading the article without naming it.
    environment.remove_global("debug");
    Program::add_guards(&mut environment);
    for name in ["excerpt", "truncate"] {
        environment.add_filter(name, |text: Cow<str>, most: usize| excerpt(&text, most).to_owned());
    }
    environment
}

/// Renders a sample article, to find now what would otherwise fail on every item.
fn try_out(
    environment: &Environment,
    file: &str,
    program: &Program,
    uses: &Uses,
) -> Result<(), TaskProblem> {
    let (context, guessed) = context::sample(&uses.fields, &uses.tasks);
    match program.render(environment, context) {
        // The sample cannot know the types of other fields and outputs.
        Err(error) if guessed && errors::may_depend_on_types(&error) => Ok(()),
        rendered => rendered.map(drop).map_err(|error| errors::explain(file, &error)),
    }
}

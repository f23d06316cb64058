//! Collects what is wrong with a task, so that its author hears of everything at once.

use katachi_api::TaskProblem;
use katachi_schema::Message;

#[derive(Debug, Default)]
pub(crate) struct Problems(Vec<TaskProblem>);

impl Problems {
    pub fn add(&mut self, file: &str, line: Option<u32>, message: Message) {
        self.push(TaskProblem { file: file.into(), line, message });
    }

    pub fn push(&mut self, problem: TaskProblem) {
        if !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The finished value, unless something was wrong on the way to it.
    pub fn or<T>(self, finished: Option<T>) -> Result<T, Vec<TaskProblem>> {
        finished.filter(|_| self.0.is_empty()).ok_or(self.0)
    }
}

/// The line, from 1, that holds a byte of `text`.
pub(crate) fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32 + 1
}

/// `text` cut short enough to quote in a message.
pub(crate) fn abridged(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Names in backticks, as a list short enough for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let quoted: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    abridged(&quoted.join(", "), 200)
}

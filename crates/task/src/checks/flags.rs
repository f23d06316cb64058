use std::ops::Range;

use katachi_api::{Check, Flag, Span};
use katachi_schema::Message;

use super::text::Text;

/// More would tell an editor nothing new.
const MOST_PER_CHECK: usize = 10;

/// Where one check puts its flags.
pub(super) struct Flags<'a> {
    check: Check,
    all: &'a mut Vec<Flag>,
    first: usize,
}

impl<'a> Flags<'a> {
    pub fn new(check: Check, all: &'a mut Vec<Flag>) -> Self {
        Self { check, first: all.len(), all }
    }

    /// Flags a range of the text's bytes.
    pub fn within(&mut self, text: &Text, bytes: Range<usize>, message: Message) {
        if let Some(flag) = self.add(&text.path, message) {
            let start = text.written[..bytes.start].chars().count() as u32;
            let end = start + text.written[bytes].chars().count() as u32;
            flag.span = Some(Span { start, end });
        }
    }

    pub fn whole(&mut self, text: &Text, message: Message) {
        self.within(text, 0..text.written.len(), message);
    }

    /// Flags a field, unless it has been told the same already.
    pub fn add(&mut self, field: &str, message: Message) -> Option<&mut Flag> {
        let own = &self.all[self.first..];
        let is_same = |flag: &Flag| flag.field == field && flag.message == message.en;
        if own.len() == MOST_PER_CHECK || own.iter().any(is_same) {
            return None;
        }
        self.all.push(Flag::new(self.check, field, message));
        self.all.last_mut()
    }
}

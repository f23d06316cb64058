//! A required list with no entries. `"minItems": 0` says that this is fine.

use super::{Flags, Subject};

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for path in &subject.empty_lists {
        flags.add(path, message!("This required list is empty.", "必須のリストが空です。"));
    }
}

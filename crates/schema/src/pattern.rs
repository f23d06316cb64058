//! Tells the regular expressions that Bedrock compiles from those that it does not.

/// The guides allow "small" ranges without giving a number, so this one is ours.
pub(crate) const MAX_REPETITIONS: u32 = 100;

/// Ordered with the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trouble {
    Malformed,
    Lookaround,
    Backreference,
    WordBoundary,
    LargeRange,
    /// Syntax that the guides neither list nor rule out.
    Unlisted,
}

pub(crate) fn trouble(pattern: &str) -> Option<Trouble> {
    let mut found = Vec::new();
    let mut open_groups = 0;
    let mut in_class = false;
    let mut can_repeat = false;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => found.extend(match characters.next() {
                None => Some(Trouble::Malformed),
                Some('1'..='9' | 'k') if !in_class => Some(Trouble::Backreference),
                Some('b' | 'B') if !in_class => Some(Trouble::WordBoundary),
                Some(letter) if letter.is_alphanumeric() && !"dDwWsSnrt".contains(letter) => {
                    Some(Trouble::Unlisted)
                }
                Some(_) => None,
            }),
            ']' => in_class = false,
            _ if in_class => {}
            '[' => in_class = true,
            '(' => {
                open_groups += 1;
                found.extend(rest.strip_prefix('?').and_then(group_trouble));
            }
            ')' if open_groups == 0 => found.push(Trouble::Malformed),
            ')' => open_groups -= 1,
            '*' | '+' if !can_repeat => found.push(Trouble::Malformed),
            '{' if is_large_range(rest) => found.push(Trouble::LargeRange),
            _ => {}
        }
        can_repeat = !matches!(character, '(' | '|');
    }
    found.extend((in_class || open_groups > 0).then_some(Trouble::Malformed));
    found.into_iter().min()
}

/// Judges what follows `(?`.
fn group_trouble(group: &str) -> Option<Trouble> {
    match group.as_bytes() {
        [b':', ..] => None,
        [b'=' | b'!', ..] | [b'<', b'=' | b'!', ..] => Some(Trouble::Lookaround),
        [b'P', b'=', ..] => Some(Trouble::Backreference),
        _ => Some(Trouble::Unlisted),
    }
}

/// Judges what follows `{`.
fn is_large_range(text: &str) -> bool {
    let after = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    let mut bounds = text[..text.len() - after.len()].split(',').filter(|bound| !bound.is_empty());
    after.starts_with('}')
        && bounds.any(|bound| !bound.parse().is_ok_and(|it: u32| it <= MAX_REPETITIONS))
}

//! Strings for the `format` and `pattern` keywords.

use rand::RngExt;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::dice::Dice;

/// Nested repetitions multiply, so the example is abandoned beyond this many steps.
const MAX_STEPS: usize = 20_000;

pub fn formatted(format: &str, dice: &mut Dice) -> Option<String> {
    let n: u8 = dice.random_range(10..=28);
    Some(match format {
        "date-time" => format!("2026-04-{n}T09:30:00Z"),
        "date" => format!("2026-04-{n}"),
        "time" => format!("09:{n}:00Z"),
        "duration" => format!("PT{n}M"),
        "email" => format!("editor{n}@example.com"),
        "hostname" => format!("blog{n}.example.com"),
        "uri" | "uri-reference" | "iri" => format!("https://example.com/articles/{n}"),
        "ipv4" => format!("192.0.2.{n}"),
        "ipv6" => format!("2001:db8::{n}"),
        "uuid" => format!("{:08x}-0000-4000-8000-0000000000{n}", dice.random::<u32>()),
        _ => return None,
    })
}

pub fn matching(pattern: &str, dice: &mut Dice) -> Option<String> {
    let mut example = String::new();
    append(&regex_syntax::parse(pattern).ok()?, dice, &mut { MAX_STEPS }, &mut example)?;
    Some(example)
}

fn append(pattern: &Hir, dice: &mut Dice, steps: &mut usize, example: &mut String) -> Option<()> {
    *steps = steps.checked_sub(1)?;
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => example.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Bytes(class)) => example.push(class.ranges().first()?.start().into()),
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.ranges();
            let allowed = |letter: &char| {
                ranges.iter().any(|range| (range.start()..=range.end()).contains(letter))
            };
            let plain: Vec<char> = "abcdeABCDE12345".chars().filter(allowed).collect();
            example.push(plain.choose(dice).copied().unwrap_or(ranges.first()?.start()));
        }
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition.min.max(4).min(repetition.max.unwrap_or(u32::MAX)) {
                append(&repetition.sub, dice, steps, example)?;
            }
        }
        HirKind::Capture(capture) => append(&capture.sub, dice, steps, example)?,
        HirKind::Concat(parts) => {
            parts.iter().try_for_each(|part| append(part, dice, steps, example))?
        }
        HirKind::Alternation(branches) => append(branches.choose(dice)?, dice, steps, example)?,
    }
    Some(())
}

//! Number words and month names.

use super::{Claim, Reading};

/// `after` is what follows the word.
pub(super) fn read(word: &str, after: &str) -> Option<Reading> {
    let mut buffer = [0; LONGEST_WORD];
    let lowered = lowered(word, &mut buffer)?;
    if let Some(first) = cardinal(lowered).or_else(|| scale(lowered)) {
        let (amount, rest) = compound(first, after);
        let claim = match amount {
            // "One" is also a pronoun, and "zero" an adjective.
            0 | 1 => Claim::Hint,
            2 => Claim::Weak,
            _ => Claim::Firm,
        };
        return Some(Reading::new(amount, claim, word.len() + after.len() - rest.len()));
    }
    if word.starts_with(|c: char| c.is_ascii_uppercase())
        && let Some(month) = month(lowered)
    {
        let claim = if word.len() > 3 { Claim::Weak } else { Claim::Hint };
        return Some(Reading::new(month, claim, word.len()));
    }
    let hint = |value| Reading::new(value, Claim::Hint, word.len());
    match lowered {
        b"half" | b"halves" | b"halved" => Some(Reading { also: Some("50".into()), ..hint(2) }),
        b"quarter" | b"quarters" => Some(Reading { also: Some("25".into()), ..hint(4) }),
        _ => ordinal(lowered).or_else(|| implied(lowered)).map(hint),
    }
}

/// The factor of a word such as "million" at the start of `text`, and the bytes up to its end.
pub(super) fn magnitude(text: &str) -> Option<(f64, usize)> {
    let (word, rest) = next_word(text)?;
    let factor = scale(lowered(word, &mut [0; LONGEST_WORD])?)?;
    Some((factor as f64, text.len() - rest.len()))
}

const LONGEST_WORD: usize = 12;

fn lowered<'a>(word: &str, buffer: &'a mut [u8; LONGEST_WORD]) -> Option<&'a [u8]> {
    let lowered = buffer.get_mut(..word.len()).filter(|_| word.len() >= 3)?;
    lowered.copy_from_slice(word.as_bytes());
    lowered.make_ascii_lowercase();
    Some(lowered)
}

fn next_word(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix([' ', '-'])?;
    Some(text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count()))
}

/// Carries on through "twenty-five" or "two hundred and six thousand", and gives what is left.
fn compound(first: u64, mut rest: &str) -> (u64, &str) {
    let (mut total, mut group) = if first >= 1000 { (first, 0) } else { (0, first) };
    loop {
        let is_round = group % 100 == 0 && total + group > 0;
        let ahead = rest.strip_prefix(" and").filter(|_| is_round).unwrap_or(rest);
        let Some((word, after)) = next_word(ahead) else { break };
        let word = word.as_bytes();
        match (scale(word), cardinal(word).or_else(|| ordinal(word).filter(|_| word != b"second")))
        {
            (Some(100), _) if (1..100).contains(&group) => group *= 100,
            (Some(factor), _) if factor > 100 && group > 0 && total < 1 << 50 => {
                (total, group) = (total + group * factor, 0);
            }
            (_, Some(small)) if is_round => group += small,
            (_, Some(unit @ 1..10)) if group % 10 == 0 && group % 100 >= 20 => group += unit,
            _ => break,
        }
        rest = after;
    }
    (total + group, rest)
}

#[rustfmt::skip]
fn cardinal(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"zero" => 0, b"one" => 1, b"two" => 2, b"three" => 3, b"four" => 4, b"five" => 5,
        b"six" => 6, b"seven" => 7, b"eight" => 8, b"nine" => 9, b"ten" => 10, b"eleven" => 11,
        b"twelve" => 12, b"thirteen" => 13, b"fourteen" => 14, b"fifteen" => 15, b"sixteen" => 16,
        b"seventeen" => 17, b"eighteen" => 18, b"nineteen" => 19, b"twenty" => 20, b"thirty" => 30,
        b"forty" => 40, b"fifty" => 50, b"sixty" => 60, b"seventy" => 70, b"eighty" => 80,
        b"ninety" => 90,
        _ => return None,
    })
}

fn scale(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"hundred" => 100,
        b"thousand" => 1_000,
        b"million" => 1_000_000,
        b"billion" => 1_000_000_000,
        b"trillion" => 1_000_000_000_000,
        _ => return None,
    })
}

#[rustfmt::skip]
fn ordinal(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"first" => 1, b"second" => 2, b"third" => 3, b"fourth" => 4, b"fifth" => 5, b"sixth" => 6,
        b"seventh" => 7, b"eighth" => 8, b"ninth" => 9, b"tenth" => 10, b"eleventh" => 11,
        b"twelfth" => 12, b"fifteenth" => 15, b"twentieth" => 20, b"thirtieth" => 30,
        b"hundredth" => 100, b"thousandth" => 1000,
        _ => return None,
    })
}

/// Words that Japanese often writes with a digit.
#[rustfmt::skip]
fn implied(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"none" | b"zeros" | b"zeroes" | b"zeroed" => 0,
        b"once" | b"single" | b"primary" => 1,
        b"twice" | b"both" | b"double" | b"doubles" | b"doubled" | b"doubling" | b"pair" | b"pairs"
        | b"couple" | b"dual" | b"binary" | b"twofold" | b"secondary" | b"secondly" | b"latter"
        | b"either" | b"neither" | b"squared" | b"quadratic" => 2,
        b"triple" | b"triples" | b"tripled" | b"thrice" | b"threefold" | b"thirds" | b"thirdly"
        | b"ternary" | b"trio" => 3,
        b"quadruple" | b"quadrupled" | b"fourfold" => 4, b"fivefold" => 5, b"octal" => 8,
        b"decade" | b"decimal" | b"tenfold" => 10, b"dozen" => 12, b"hex" | b"hexadecimal" => 16,
        b"century" | b"hundredfold" => 100,
        _ => return None,
    })
}

#[rustfmt::skip]
fn month(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"january" | b"jan" => 1, b"february" | b"feb" => 2, b"march" | b"mar" => 3,
        b"april" | b"apr" => 4, b"may" => 5, b"june" | b"jun" => 6, b"july" | b"jul" => 7,
        b"august" | b"aug" => 8, b"september" | b"sept" | b"sep" => 9, b"october" | b"oct" => 10,
        b"november" | b"nov" => 11, b"december" | b"dec" => 12,
        _ => return None,
    })
}

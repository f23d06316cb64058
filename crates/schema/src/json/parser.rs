//! The grammar: values, objects and arrays. Every mistake is noted and read past.

use super::scanner::Scanner;
use super::{Document, Kind, Member, Node, Object, Slip, SlipKind, quote};
use crate::keyword::Keyword;
use crate::{MAX_BYTES, MAX_DEPTH, MAX_PATH_BYTES};

impl Document {
    pub fn parse(source: &str) -> Self {
        read(source).unwrap_or_else(|OverLimit(offset)| Self {
            root: Node { range: 0..0, kind: Kind::Missing },
            slips: vec![Slip { kind: SlipKind::OverLimit, range: offset..offset, repair: None }],
        })
    }
}

/// Where the text passed a limit. It is the one mistake that ends the reading.
struct OverLimit(usize);

/// How far a value is from the root.
#[derive(Clone, Copy, Default)]
struct Depth {
    levels: usize,
    key_bytes: usize,
}

fn read(source: &str) -> Result<Document, OverLimit> {
    if source.len() > MAX_BYTES {
        return Err(OverLimit(0));
    }
    let mut scanner = Scanner::new(source);
    scanner.skip_preamble();
    let root = value(&mut scanner, Depth::default())?;
    if scanner.peek().is_some() {
        scanner.slip(
            SlipKind::StrayText,
            scanner.position..source.trim_end().len().max(scanner.position),
            None,
        );
    }
    let mut slips = scanner.slips;
    // Past one stray quote, text and punctuation trade places, and a repair would do damage.
    if slips.iter().any(|slip| slip.repair.is_none() && slip.kind != SlipKind::DuplicateKey) {
        slips.iter_mut().for_each(|slip| slip.repair = None);
    }
    Ok(Document { root, slips })
}

fn value(scanner: &mut Scanner, depth: Depth) -> Result<Node, OverLimit> {
    let before = scanner.position;
    let next = scanner.peek();
    let start = scanner.position;
    let inner = Depth { levels: depth.levels + 1, ..depth };
    let kind = match next {
        Some('{' | '[') if depth.levels == MAX_DEPTH => return Err(OverLimit(start)),
        Some('{') => Kind::Object(object(scanner, inner)?),
        Some('[') => Kind::Array(entries(scanner, ']', |scanner| value(scanner, inner))?),
        Some('"') => Kind::String(scanner.string()),
        None | Some('}' | ']' | ',') => {
            scanner.slip(SlipKind::ExpectedValue, before..before, None);
            return Ok(missing(before));
        }
        Some(_) => literal(scanner),
    };
    Ok(Node { range: start..scanner.position, kind })
}

fn object(scanner: &mut Scanner, depth: Depth) -> Result<Object, OverLimit> {
    let members = entries(scanner, '}', |scanner| member(scanner, depth))?;
    let mut by_key = Vec::from_iter(0..members.len());
    by_key.sort_by_key(|&index| &members[index].key);
    for pair in by_key.windows(2) {
        if members[pair[0]].key == members[pair[1]].key {
            scanner.slip(SlipKind::DuplicateKey, members[pair[1]].key_range.clone(), None);
        }
    }
    Ok(Object { members, by_key })
}

fn member(scanner: &mut Scanner, depth: Depth) -> Result<Member, OverLimit> {
    let start = scanner.position;
    let quoted = scanner.peek() == Some('"');
    let key = if quoted { scanner.string() } else { scanner.word().to_owned() };
    let key_range = start..scanner.position;
    let depth = Depth { key_bytes: depth.key_bytes + key.len(), ..depth };
    if depth.key_bytes > MAX_PATH_BYTES {
        return Err(OverLimit(start));
    }
    let has_colon = scanner.eat(':');
    if !quoted {
        let is_name = has_colon && key.chars().all(|it| it.is_alphanumeric() || "_$-".contains(it));
        scanner.slip(SlipKind::Unquoted, key_range.clone(), is_name.then(|| quote(&key)));
    } else if !has_colon {
        scanner.slip(SlipKind::ExpectedColon, key_range.clone(), None);
    }
    let has_value =
        !scanner.key_is_next() && (has_colon || matches!(scanner.peek(), Some('{' | '[' | '"')));
    if has_colon && !has_value {
        scanner.slip(SlipKind::ExpectedValue, key_range.clone(), None);
    }
    let value = if has_value { value(scanner, depth)? } else { missing(key_range.end) };
    Ok(Member { keyword: Keyword::named(&key), key, key_range, value })
}

/// Reads the comma-separated entries between an opening bracket and `closer`.
fn entries<T>(
    scanner: &mut Scanner,
    closer: char,
    mut entry: impl FnMut(&mut Scanner) -> Result<T, OverLimit>,
) -> Result<Vec<T>, OverLimit> {
    let opener = scanner.punctuation();
    let mut entries = Vec::new();
    let mut entry_end = opener.end;
    let mut comma = None;
    loop {
        match scanner.peek() {
            Some(next) if next == closer => {
                if let Some(comma) = comma {
                    scanner.slip(SlipKind::TrailingComma, comma, Some(String::new()));
                }
                scanner.punctuation();
                return Ok(entries);
            }
            None | Some('}' | ']') => {
                scanner.slip(SlipKind::UnclosedBracket, opener, None);
                return Ok(entries);
            }
            Some(',') if comma.is_some() || entries.is_empty() => {
                let extra = scanner.punctuation();
                scanner.slip(SlipKind::StrayText, extra, Some(String::new()));
            }
            Some(',') => comma = Some(scanner.punctuation()),
            Some(_) => {
                if comma.take().is_none() && !entries.is_empty() {
                    scanner.slip(SlipKind::ExpectedComma, entry_end..entry_end, Some(",".into()));
                }
                entries.push(entry(scanner)?);
                entry_end = scanner.token_end;
            }
        }
    }
}

fn literal(scanner: &mut Scanner) -> Kind {
    let start = scanner.position;
    let written = scanner.word();
    let range = start..scanner.position;
    let (word, slip) = match written {
        "True" | "False" => (written.to_lowercase(), SlipKind::Python),
        "None" => ("null".to_owned(), SlipKind::Python),
        _ => (written.chars().map(super::scanner::half_width).collect(), SlipKind::FullWidth),
    };
    let kind = match word.as_str() {
        "true" => Kind::Bool(true),
        "false" => Kind::Bool(false),
        "null" => Kind::Null,
        number => number.parse().map_or(Kind::Missing, Kind::Number),
    };
    if matches!(kind, Kind::Missing) {
        scanner.slip(SlipKind::Unquoted, range, None);
    } else if word != written {
        scanner.slip(slip, range, Some(word));
    }
    kind
}

fn missing(at: usize) -> Node {
    Node { range: at..at, kind: Kind::Missing }
}

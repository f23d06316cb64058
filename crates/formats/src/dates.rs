//! Dates as people write them.

use jiff::fmt::rfc2822;
use katachi_api::Timestamp;

/// Reads the spellings that can mean only one thing. Without an offset, a time is in UTC.
pub(crate) fn parse_date(text: &str) -> Result<Timestamp, &'static str> {
    let from_mail = || Some(rfc2822::parse(text).ok()?.timestamp().as_millisecond());
    text.parse()
        .ok()
        .or_else(|| year_first(text)?.parse().ok())
        .or_else(|| from_mail().or_else(|| since_epoch(text)).map(Timestamp::from_millis))
        .ok_or("write the year first, as in 2026-04-01 or 2026-04-01T09:30:00+09:00")
}

/// Rewrites `2026/4/1 9:30`, `2026年4月1日` and `2026-04-01 09:30:00 +0900` as RFC 3339.
fn year_first(text: &str) -> Option<String> {
    let (date, time) = text.split_once([' ', '日']).unwrap_or((text, ""));
    let mut parts = date.split(['/', '-', '.', '年', '月']);
    let (year, month, day) = (parts.next()?, parts.next()?, parts.next()?);
    let time = time.replace("UTC", "Z").replace("JST", "+09:00").replace(' ', "");
    let time = match time.find(':') {
        None if time.is_empty() => time,
        Some(1) => format!("T0{time}"),
        _ => format!("T{time}"),
    };
    (year.len() == 4 && parts.next().is_none())
        .then(|| format!("{year}-{month:0>2}-{day:0>2}{time}"))
}

/// Seconds or milliseconds since 1970, which their lengths tell apart for any date from 1973 on.
fn since_epoch(text: &str) -> Option<i64> {
    let count: u64 = text.parse().ok()?;
    match text.len() {
        9 | 10 => Some(count as i64 * 1000),
        12 | 13 => Some(count as i64),
        _ => None,
    }
}

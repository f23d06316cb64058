//! Dates as people write them.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::{rfc2822, temporal};
use jiff::tz::{Offset, TimeZone};
use katachi_api::{DateOrder, ImportOptions, Message, Text, Timestamp, message};
use unicode_normalization::UnicodeNormalization;

const NOT_A_DATE: Text = Text {
    en: "write the year first, as in 2026-04-01 or 2026-04-01T09:30:00+09:00",
    ja: "2026-04-01 や 2026-04-01T09:30:00+09:00 のように、年から書いてください",
};
const AMBIGUOUS: Text = Text {
    en: "the day or the month could come first; set the date order, or write the year first",
    ja: "日と月のどちらが先か分かりません。日付の順序を指定するか、年から書いてください",
};
const SERIAL: Text = Text {
    en: "that is a spreadsheet's day number; format the column as a date",
    ja: "表計算ソフトのシリアル値です。列の書式を日付にしてください",
};
const NO_SUCH_DAY: Text = Text { en: "there is no such day", ja: "存在しない日付です" };
const MAX_BYTES: usize = 100;
const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// With the year before each one's first.
const ERAS: [(&str, i16); 2] = [("令和", 2018), ("平成", 1988)];

pub(super) struct Dates {
    order: Option<DateOrder>,
    /// For times without an offset.
    zone: TimeZone,
}

impl Dates {
    pub fn new(options: &ImportOptions) -> Result<Self, Message> {
        let zone = match &options.time_zone {
            None => TimeZone::UTC,
            Some(name) => time_zone(name).ok_or_else(|| {
                message!("`{name}` is not a time zone; write one like Asia/Tokyo or +09:00", "`{name}` はタイムゾーンではありません。Asia/Tokyo や +09:00 のように書いてください")
            })?,
        };
        Ok(Self { order: options.date_order, zone })
    }

    /// Reads the spellings that can mean only one thing.
    pub fn parse(&self, text: &str) -> Result<Option<Timestamp>, Text> {
        // MySQL's way of saying that there is no date.
        if text.starts_with("0000-00-00") {
            return Ok(None);
        }
        let exact = (text.parse::<jiff::Timestamp>().ok())
            .or_else(|| Some(rfc2822::parse(text).ok()?.timestamp()))
            .or_else(|| since_epoch(text));
        let moment = match exact {
            Some(moment) => moment,
            None => {
                let (time, zone) = self.on_the_clock(text)?;
                zone.as_ref().unwrap_or(&self.zone).to_timestamp(time).map_err(|_| NOT_A_DATE)?
            }
        };
        Ok(Some(Timestamp::from_millis(moment.as_millisecond())))
    }

    fn on_the_clock(&self, text: &str) -> Result<(DateTime, Option<TimeZone>), Text> {
        if let Ok(time) = text.parse() {
            return Ok((time, None));
        }
        if text.len() > MAX_BYTES {
            return Err(NOT_A_DATE);
        }
        if text.parse::<f64>().is_ok_and(|days| (10_000.0..100_000.0).contains(&days)) {
            return Err(SERIAL);
        }
        let text = text.nfkc().collect::<String>().to_lowercase().replace("元年", "1年");
        let Some(mark) = text.find([':', '時']) else {
            return Ok((self.date(&text)?.into(), None));
        };
        let date = text[..mark].trim_end_matches(|c: char| c.is_ascii_digit());
        let (time, zone) = time(&text[date.len()..], date).ok_or(NOT_A_DATE)?;
        Ok((self.date(date)?.to_datetime(time), zone))
    }

    fn date(&self, text: &str) -> Result<Date, Text> {
        let mut month_name = None;
        for word in text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
            let among = |names: &str| {
                names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
            };
            let is_filler = ["t", "at", "of", "st", "nd", "rd", "th"].contains(&word);
            match among(MONTHS) {
                Some(index) if month_name.is_none() => month_name = Some(index as i16 + 1),
                None if is_filler || among(WEEKDAYS).is_some() => {}
                _ => return Err(NOT_A_DATE),
            }
        }
        let digits = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
        let numbers: Vec<i16> =
            digits.map(str::parse).collect::<Result<_, _>>().or(Err(NOT_A_DATE))?;
        let era = ERAS.iter().find(|(name, _)| text.starts_with(name)).map(|&(_, year)| year);
        let (year, month, day) = match (era, month_name, &numbers[..]) {
            (Some(era), None, &[year @ ..100, month, day]) => (era + year, month, day),
            (None, None, &[year @ 1000..=9999, month, day]) => (year, month, day),
            (None, Some(month), &[year @ 1000..=9999, day] | &[day, year @ 1000..=9999]) => {
                (year, month, day)
            }
            (None, None, &[first, second, year @ 1000..=9999]) => match self.order {
                Some(DateOrder::DayFirst) => (year, second, first),
                Some(DateOrder::MonthFirst) => (year, first, second),
                None if first > 12 || first == second => (year, second, first),
                None if second > 12 => (year, first, second),
                None => return Err(AMBIGUOUS),
            },
            _ => return Err(NOT_A_DATE),
        };
        let narrow = |number| i8::try_from(number).unwrap_or(i8::MAX);
        Date::new(year, narrow(month), narrow(day)).or(Err(NO_SUCH_DAY))
    }
}

/// Reads `9:30`, `9:30:05 pm +0900` and `9時30分`. Japanese puts its "pm" `before` the time.
fn time(text: &str, before: &str) -> Option<(Time, Option<TimeZone>)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.時分秒".contains(c));
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.split([':', '時', '分', '秒']).filter(|part| !part.is_empty());
    let hour: i8 = parts.next()?.parse().ok()?;
    let rest = rest.trim().replace(".m.", "m");
    let hour = if rest.starts_with("pm") || before.contains("午後") {
        hour % 12 + 12
    } else if rest.starts_with("am") || before.contains("午前") {
        hour % 12
    } else {
        hour
    };
    let (minute, second) = (parts.next().unwrap_or("0"), parts.next().unwrap_or("0"));
    let time = format!("{hour:02}:{minute:0>2}:{second:0>2}").parse().ok()?;
    let zone = match rest.trim_start_matches("am").trim_start_matches("pm").trim() {
        "" => None,
        name => Some(time_zone(name)?),
    };
    Some((time, zone))
}

fn time_zone(name: &str) -> Option<TimeZone> {
    // An offset may have a name on either side: `GMT+0900 (JST)`, `+0000 UTC`.
    let name = name.split(' ').next()?.to_lowercase();
    match name.trim_start_matches("utc").trim_start_matches("gmt") {
        "" | "z" => Some(TimeZone::UTC),
        "jst" => Some(Offset::constant(9).to_time_zone()),
        name => temporal::DateTimeParser::new().parse_time_zone(name).ok(),
    }
}

/// Seconds or milliseconds since 1970, which their lengths tell apart for any date from 1973 on.
fn since_epoch(text: &str) -> Option<jiff::Timestamp> {
    let count: f64 = text.parse().ok().filter(|_| !text.contains(['-', 'e', 'E']))?;
    let millis = match text.find('.').unwrap_or(text.len()) {
        9 | 10 => count * 1000.0,
        12 | 13 => count,
        _ => return None,
    };
    jiff::Timestamp::from_millisecond(millis.round() as i64).ok()
}

//! JSON documents: a list of records, an object with such a list in it, or records in a row.

use std::io::{self, BufReader, Read};
use std::{fmt, mem};

use katachi_api::{ImportFormat, Message, Position, message};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Bodies, Format};
use crate::import::input::Input;
use crate::import::limits::RecordMeter;
use crate::import::sink::{NOT_AN_OBJECT, Sink, Stop};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Json,
    extensions: &["json", "jsonl", "ndjson"],
    recognises: |_, sample| sample.starts_with(['[', '{']),
    read,
    is_table: false,
    bodies: Bodies::Unknown,
};

/// The keys under which APIs and exports keep their records.
const LISTS: [&str; 10] = [
    "articles", "posts", "items", "entries", "records", "results", "contents", "outputs", "data",
    "記事",
];

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let mut number = 0;
    each_record(sink.decode(input)?, &LISTS, |_, record| {
        number += 1;
        sink.put(Some(Position::Entry(number)), record.into())
    })
}

/// Streams the items of the named lists, each with its list's name. An object without any of those
/// lists is itself a record.
pub(super) fn each_record(
    text: impl Read,
    lists: &[&str],
    mut each: impl FnMut(&str, Value) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let meter = RecordMeter::default();
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(meter.watch(text)));
    let mut walk = Walk { lists, list: "", meter, each: &mut each, stop: None };
    loop {
        match walk.deserialize(&mut json) {
            Ok(None) => {}
            Ok(Some(_)) => return Err(Stop::because(NOT_AN_OBJECT)),
            Err(error) => return Err(walk.stop.unwrap_or_else(|| unreadable(error))),
        }
        match json.end() {
            Err(error) if error.is_syntax() => {}
            ended => return ended.map_err(unreadable),
        }
    }
}

fn unreadable(error: serde_json::Error) -> Stop {
    match error.is_io() {
        true => io::Error::from(error).into(),
        false => Stop::because(not_json(error)),
    }
}

pub(super) fn not_json(error: impl fmt::Display) -> Message {
    message!("not valid JSON: {error}", "JSON として読み取れません（{error}）")
}

/// Emits the records in a list or an object, and hands back any other value.
struct Walk<'a> {
    lists: &'a [&'a str],
    list: &'a str,
    meter: RecordMeter,
    each: &'a mut dyn FnMut(&str, Value) -> Result<(), Stop>,
    /// Carries our own reason past serde, which has only its own errors.
    stop: Option<Stop>,
}

impl Walk<'_> {
    fn emit<E: de::Error>(&mut self, record: Value) -> Result<(), E> {
        self.meter.start_record();
        (self.each)(self.list, record).map_err(|stop| {
            self.stop = Some(stop);
            E::custom("stopped")
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Option<Value>, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Option<Value>, A::Error> {
        while let Some(record) = items.next_element()? {
            self.emit(record)?;
        }
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Option<Value>, A::Error> {
        let (mut record, mut has_list) = (Map::new(), false);
        while let Some(key) = members.next_key::<String>()? {
            let list = self.lists.iter().find(|list| list.eq_ignore_ascii_case(&key));
            // In something that has an id, `contents` or `data` is a field.
            match list.filter(|_| !record.contains_key("id")) {
                Some(&list) => {
                    let outer = mem::replace(&mut self.list, list);
                    match members.next_value_seed(&mut *self)? {
                        Some(field) => _ = record.insert(key, field),
                        None => has_list = true,
                    }
                    self.list = outer;
                }
                None if has_list => _ = members.next_value::<de::IgnoredAny>()?,
                None => _ = record.insert(key, members.next_value()?),
            }
        }
        if has_list { Ok(None) } else { self.emit(Value::Object(record)).map(|()| None) }
    }

    fn visit_unit<E: de::Error>(self) -> Result<Option<Value>, E> {
        Ok(Some(Value::Null))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Option<Value>, E> {
        Ok(Some(value.into()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Option<Value>, E> {
        Ok(Some(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Option<Value>, E> {
        Ok(Some(value.into()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Option<Value>, E> {
        Ok(Some(value.into()))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Option<Value>, E> {
        Ok(Some(value.into()))
    }
}

//! `@lune/datetime`. Its format strings are `chrono`'s, so it is built on that crate.

use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use chrono::format::{Fixed, Item, Numeric, StrftimeItems};
use chrono::{DateTime, Datelike, Local, NaiveDate, Offset, TimeZone, Timelike, Utc};
use chrono_lc::DelayedFormatL10n;

use super::binding::{Object, Options, explain, push_library, push_record, text_arg, userdata};
use crate::engine::{Functions, Scope};
use crate::vm::{Error, Kind, Lua, Result, Ret, fail};

const DEFAULT_FORMAT: &str = "%Y-%m-%d %H:%M:%S";

#[derive(Clone, PartialEq, PartialOrd)]
pub struct Moment(pub DateTime<Utc>);
userdata!(Moment, "DateTime");

pub fn push(scope: &Scope) -> Result<()> {
    Moment::register(scope);
    push_library(
        scope,
        &[
            ("now", |lua| lua.ret(from_timestamp(Scope::of(lua)?.world.unix_time())?)),
            ("fromUnixTimestamp", |lua| lua.ret(from_timestamp(lua.arg(1)?)?)),
            ("fromUniversalTime", |lua| from_values(lua, Utc)),
            ("fromLocalTime", |lua| from_values(lua, Local)),
            ("fromIsoDate", |lua| parse(lua, DateTime::parse_from_rfc3339)),
            ("fromRfc3339", |lua| parse(lua, DateTime::parse_from_rfc3339)),
            ("fromRfc2822", |lua| parse(lua, DateTime::parse_from_rfc2822)),
        ],
    )
}

fn from_timestamp(seconds: f64) -> Result<Moment> {
    let nanoseconds = ((seconds - seconds.floor()) * 1e9).round().min(999_999_999.0);
    let moment = DateTime::from_timestamp(seconds.floor() as i64, nanoseconds as u32).filter(|_| seconds.is_finite());
    moment.map(Moment).ok_or_else(|| Error::Message(format!("the timestamp {seconds} is out of range")))
}

fn parse(lua: &Lua, read: fn(&str) -> chrono::ParseResult<DateTime<chrono::FixedOffset>>) -> Result<Ret> {
    let text = text_arg(lua, 1)?;
    lua.ret(Moment(read(text).map_err(explain(format_args!("read the date \"{text}\"")))?.to_utc()))
}

fn from_values(lua: &Lua, zone: impl TimeZone) -> Result<Ret> {
    lua.expect(1, Kind::Table)?;
    let values = Options::arg(lua, 1)?;
    let within = |key, value: i64, range: RangeInclusive<u32>| match u32::try_from(value) {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => fail(format!("'{key}' must be from {} to {}, not {value}", range.start(), range.end())),
    };
    let part = |key, range| within(key, values.need(key)?, range);
    let date = NaiveDate::from_ymd_opt(part("year", 1400..=9999)? as i32, part("month", 1..=12)?, part("day", 1..=31)?);
    let (hour, minute, second) = (part("hour", 0..=23)?, part("minute", 0..=59)?, part("second", 0..=59)?);
    let millisecond = within("millisecond", values.get("millisecond")?.unwrap_or(0), 0..=999)?;
    let Some(time) = date.and_then(|date| date.and_hms_milli_opt(hour, minute, second, millisecond)) else {
        return fail("that month has no such day");
    };
    match zone.from_local_datetime(&time).single() {
        Some(moment) => lua.ret(Moment(moment.to_utc())),
        None => fail(format!("the clocks change at {time}, so it is not one moment")),
    }
}

fn to_values(lua: &Lua, zone: impl TimeZone) -> Result<Ret> {
    let time = lua.arg::<Moment>(1)?.0.with_timezone(&zone).naive_local();
    push_record(lua, |values| {
        lua.set_field(values, "year", time.year());
        let parts =
            [time.month(), time.day(), time.hour(), time.minute(), time.second(), time.nanosecond() / 1_000_000];
        let names = ["month", "day", "hour", "minute", "second", "millisecond"];
        names.into_iter().zip(parts).for_each(|(name, part)| lua.set_field(values, name, part));
    });
    Ok(Ret::Values(1))
}

fn format(lua: &Lua, zone: impl TimeZone<Offset: Display>) -> Result<Ret> {
    let (time, mut text) = (lua.arg::<Moment>(1)?.0.with_timezone(&zone), String::new());
    let (format, locale) = (lua.opt(2)?.unwrap_or(DEFAULT_FORMAT), lua.opt(3)?.unwrap_or("en"));
    let (day, clock, offset) = (Some(time.date_naive()), Some(time.time()), time.offset().fix());
    let items = StrftimeItems::new(format).map(|item| match item {
        // `chrono_lc` panics at these, which are the same in any language.
        Item::Fixed(Fixed::Internal(_)) | Item::Numeric(Numeric::Quarter, _) => {
            let mut part = String::new();
            let written = time.format_with_items([item].into_iter()).write_to(&mut part);
            written.map_or(Item::Error, |()| Item::OwnedLiteral(part.into()))
        }
        _ => item,
    });
    match write!(text, "{}", DelayedFormatL10n::new_with_offset(day, clock, &offset, items, locale)) {
        Ok(()) => lua.ret(text),
        Err(_) => fail(format!("\"{format}\" is not a valid format for a date")),
    }
}

fn to_rfc_3339(lua: &Lua) -> Result<Ret> {
    lua.ret(lua.arg::<Moment>(1)?.0.to_rfc3339())
}

impl Object for Moment {
    const METHODS: Functions = &[
        ("formatUniversalTime", |lua| format(lua, Utc)),
        ("formatLocalTime", |lua| format(lua, Local)),
        ("toUniversalTime", |lua| to_values(lua, Utc)),
        ("toLocalTime", |lua| to_values(lua, Local)),
        ("toIsoDate", to_rfc_3339),
        ("toRfc3339", to_rfc_3339),
        ("toRfc2822", |lua| match lua.arg::<Self>(1)?.0 {
            time if (0..=9999).contains(&time.year()) => lua.ret(time.to_rfc2822()),
            _ => fail("RFC 2822 has only the years from 0 to 9999"),
        }),
    ];
    const METAMETHODS: Functions = &[
        ("__eq", |lua| lua.ret(lua.read::<Self>(1) == lua.read::<Self>(2))),
        ("__lt", |lua| lua.ret(lua.arg::<Self>(1)? < lua.arg::<Self>(2)?)),
        ("__le", |lua| lua.ret(lua.arg::<Self>(1)? <= lua.arg::<Self>(2)?)),
        ("__tostring", to_rfc_3339),
    ];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> bool {
        match key {
            b"unixTimestamp" => lua.push(self.0.timestamp()),
            b"unixTimestampMillis" => lua.push(self.0.timestamp_millis()),
            _ => return false,
        }
        true
    }
}

//! `DateTime`. Local time is UTC, as it is on a Roblox server.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike, Utc};
use regex::Regex;

use super::date_format;
use super::members::{Datatype, Functions, fields};
use crate::engine::core::world::Scope;
use crate::event::Gap;
use crate::vm::{Lua, Result, Ret, fail};

const RANGE: RangeInclusive<i64> = -17_987_443_200_000..=253_402_300_799_999;

/// Milliseconds from the Unix epoch.
#[derive(Clone, Copy, PartialEq)]
pub struct DateTime(pub i64);

impl DateTime {
    fn new(milliseconds: f64) -> Result<Self> {
        let whole = milliseconds.floor() as i64;
        if RANGE.contains(&whole) && !milliseconds.is_nan() {
            Ok(Self(whole))
        } else {
            fail("a DateTime must lie in the years 1400 to 9999")
        }
    }

    fn civil(self) -> chrono::DateTime<Utc> {
        chrono::DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }
}

/// The date must exist, but the time of day may run over in either direction.
fn from_fields(lua: &Lua) -> Result<Ret> {
    let field = |index, default| lua.opt::<f64>(index).map(|value| value.unwrap_or(default).floor());
    let (year, month, day) = (field(1, 1970.0)?, field(2, 1.0)?, field(3, 1.0)?);
    let Some(date) = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32) else {
        return fail(format!("invalid date: there is no day {day} of month {month} in the year {year}"));
    };
    let midnight = DateTime::new(date.and_time(NaiveTime::MIN).and_utc().timestamp_millis() as f64)?;
    let time = ((field(4, 0.0)? * 60.0 + field(5, 0.0)?) * 60.0 + field(6, 0.0)?) * 1000.0 + field(7, 0.0)?;
    lua.ret(DateTime::new(midnight.0 as f64 + time)?)
}

/// ISO 8601 may leave out the separators, and the later parts. `chrono` reads one fixed form.
fn from_iso_date(text: &str) -> Option<DateTime> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let (date, zone) = (r"\d{4}-\d\d-\d\d|\d{8}", r"[+-]\d\d(?::?\d\d)?");
        let time = r"\d\d(?::?\d\d)?|(?:\d\d:\d\d:\d\d|\d{6})(?:[.,]\d+)?";
        Regex::new(&format!("(?-u)^({date})(?:[Tt ]({time})(?:[Zz]|({zone}))?)?$")).expect("a valid pattern")
    });
    let parts = PARTS.captures(text)?;
    let part = |index| parts.get(index).map(|part| part.as_str().replace([':', '.', ','], ""));
    let (date, time, zone) = (parts[1].replace('-', ""), part(2).unwrap_or_default(), part(3).unwrap_or("+".into()));
    let moment = chrono::DateTime::parse_from_str(&format!("{date}{time:0<9.9}{zone:0<5}"), "%Y%m%d%H%M%S%3f%z");
    DateTime::new(moment.ok()?.timestamp_millis() as f64).ok()
}

fn to_fields(lua: &Lua) -> Result<Ret> {
    let time = lua.arg::<DateTime>(1)?.civil();
    let table = lua.push_table(0, 7);
    lua.set_field(table, "Year", time.year());
    for (name, value) in [
        ("Millisecond", time.timestamp_subsec_millis()),
        ("Month", time.month()),
        ("Day", time.day()),
        ("Hour", time.hour()),
        ("Minute", time.minute()),
        ("Second", time.second()),
    ] {
        lua.set_field(table, name, value);
    }
    Ok(Ret::Values(1))
}

fn format(lua: &Lua) -> Result<Ret> {
    let locale: &str = lua.arg(3)?;
    match date_format::format(lua.arg::<DateTime>(1)?.civil(), lua.arg(2)?, locale) {
        Some(text) => lua.ret(text),
        None => Err(Scope::of(lua)?.gap(Gap::of("DateTime", "Format").when(locale))),
    }
}

impl Datatype for DateTime {
    const CONSTRUCTORS: Functions = &[
        ("now", |lua| lua.ret(Self::new(Scope::of(lua)?.world.clock.unix_time() * 1000.0)?)),
        ("fromUnixTimestamp", |lua| lua.ret(Self::new(lua.arg::<f64>(1)?.floor() * 1000.0)?)),
        ("fromUnixTimestampMillis", |lua| lua.ret(Self::new(lua.arg(1)?)?)),
        ("fromUniversalTime", from_fields),
        ("fromLocalTime", from_fields),
        ("fromIsoDate", |lua| lua.ret(from_iso_date(&lua.arg::<String>(1)?))),
    ];

    const METHODS: Functions = &[
        ("ToUniversalTime", to_fields),
        ("ToLocalTime", to_fields),
        ("FormatUniversalTime", format),
        ("FormatLocalTime", format),
        ("ToIsoDate", |lua| lua.ret(lua.arg::<Self>(1)?.civil().format("%Y-%m-%dT%H:%M:%SZ").to_string())),
    ];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, { b"UnixTimestamp" => self.0.div_euclid(1000), b"UnixTimestampMillis" => self.0 })
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

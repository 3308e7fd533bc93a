//! `DateTime`. Local time is UTC, as it is on a Roblox server.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{self, Date};

use super::date_format;
use super::members::{Datatype, Functions, fields};
use crate::engine::world::Scope;
use crate::vm::{Error, Lua, Result, Ret, fail};

const RANGE: RangeInclusive<i64> = -17_987_443_200_000..=253_402_300_799_999;
const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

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

    fn from_civil(time: civil::DateTime) -> Result<Self> {
        Self::new(time.duration_since(EPOCH).as_millis() as f64)
    }

    fn civil(self) -> civil::DateTime {
        EPOCH.saturating_add(SignedDuration::from_millis(self.0))
    }
}

/// The date must exist, but the time of day may run over in either direction.
fn from_fields(lua: &Lua) -> Result<Ret> {
    let field = |index, default| lua.opt::<f64>(index).map(|value| value.unwrap_or(default).floor());
    let date = Date::new(field(1, 1970.0)? as i16, field(2, 1.0)? as i8, field(3, 1.0)? as i8);
    let midnight =
        DateTime::from_civil(date.map_err(|error| Error::Message(format!("invalid date: {error}")))?.into())?;
    let time = ((field(4, 0.0)? * 60.0 + field(5, 0.0)?) * 60.0 + field(6, 0.0)?) * 1000.0 + field(7, 0.0)?;
    lua.ret(DateTime::new(midnight.0 as f64 + time)?)
}

fn from_iso_date(text: &str) -> Option<DateTime> {
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    let local = DateTime::from_civil(pieces.date().to_datetime(pieces.time().unwrap_or_default())).ok()?;
    let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
    DateTime::new(local.0 as f64 - f64::from(offset) * 1000.0).ok()
}

fn to_fields(lua: &Lua) -> Result<Ret> {
    let time = lua.arg::<DateTime>(1)?.civil();
    let table = lua.push_table(0, 7);
    lua.set_field(table, "Year", time.year());
    lua.set_field(table, "Millisecond", time.millisecond());
    for (name, value) in [
        ("Month", time.month()),
        ("Day", time.day()),
        ("Hour", time.hour()),
        ("Minute", time.minute()),
        ("Second", time.second()),
    ] {
        lua.set_field(table, name, i16::from(value));
    }
    Ok(Ret::Values(1))
}

fn format(lua: &Lua) -> Result<Ret> {
    let locale: &str = lua.arg(3)?;
    match date_format::format(lua.arg::<DateTime>(1)?.civil(), lua.arg(2)?, locale) {
        Some(text) => lua.ret(text),
        None => Err(Scope::of(lua)?.gap(format!("DateTime.Format({locale})"))),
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
        ("ToIsoDate", |lua| lua.ret(lua.arg::<Self>(1)?.civil().strftime("%Y-%m-%dT%H:%M:%SZ").to_string())),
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

//! `Lighting`'s time of day, which it stores as text and also gives in hours and minutes.

use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::value::{Text, Value};
use crate::place::time_of_day;

pub fn bind(api: &mut Api) {
    api.class("Lighting")
        .setter("TimeOfDay", |scope, this, value| {
            scope.store_value(this, keys::TIME_OF_DAY, value.get().map(|time| to_text(to_hours(&time))))
        })
        .getter("ClockTime", &["TimeOfDay"], |scope, this| Ok(to_hours(&scope.get(this, keys::TIME_OF_DAY)?) as f32))
        .setter("ClockTime", |scope, this, value| scope.store_value(this, keys::TIME_OF_DAY, value.get().map(to_text)))
        .method("GetMinutesAfterMidnight", |scope, this| {
            scope.ret(to_hours(&scope.get(this, keys::TIME_OF_DAY)?) * 60.0)
        })
        .method("SetMinutesAfterMidnight", |scope, this| {
            scope.ret(scope.store_value(this, keys::TIME_OF_DAY, to_text(scope.arg::<f64>(2)? / 60.0))?)
        });
}

fn to_hours(time: &Text) -> f64 {
    let parts =
        time.split(|&byte| byte == b':').map(|part| String::from_utf8_lossy(part).trim().parse().unwrap_or(0.0));
    parts.zip([1.0, 60.0, 3600.0]).map(|(count, per_hour): (f64, f64)| count / per_hour).sum()
}

fn to_text(hours: f64) -> Value {
    time_of_day(hours).as_str().into()
}

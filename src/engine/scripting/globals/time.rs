//! The clocks. All of them read the world's virtual time, and local time is UTC, as on a Roblox server.

use crate::engine::core::clock::Clock;
use crate::engine::core::world::Scope;
use crate::vm::{Kind, Lua, Result, Ret};

fn reading(read: fn(&Clock) -> f64) -> impl Fn(&Lua) -> Result<Ret> {
    move |lua| lua.ret(read(&Scope::of(lua)?.world.clock))
}

pub fn install(lua: &Lua, globals: i32) {
    lua.set_function(globals, "tick", reading(Clock::unix_time));
    lua.set_function(globals, "time", |lua| lua.ret(Scope::of(lua)?.uptime()));
    lua.set_function(globals, "elapsedTime", reading(Clock::process_time));
    lua.set_function(globals, "ElapsedTime", reading(Clock::process_time));

    let os = lua.push_field(globals, "os");
    let [time, date] = ["time", "date"].map(|name| {
        lua.push_field(os, name);
        lua.hold_top()
    });
    lua.set_function(os, "clock", reading(Clock::processor_time));
    lua.set_function(os, "time", move |lua| {
        if lua.kind(1) == Kind::Nil {
            return lua.ret(Scope::of(lua)?.world.clock.unix_time().floor());
        }
        lua.push(&time);
        lua.call(lua.push_args_from(1), 1);
        Ok(Ret::Values(1))
    });
    lua.set_function(os, "date", move |lua| {
        let format: &[u8] = lua.opt(1)?.unwrap_or(b"%c");
        let time = match lua.opt(2)? {
            Some(time) => time,
            None => Scope::of(lua)?.world.clock.unix_time(),
        };
        lua.push(&date);
        lua.push(&*[b"!", format.strip_prefix(b"!").unwrap_or(format)].concat());
        lua.push(time);
        lua.call(2, 1);
        Ok(Ret::Values(1))
    });
    lua.pop(1);
}

//! `Random`. A seed always gives the same numbers here, but Roblox does not document its own.

use std::fmt;

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::members::{Datatype, Functions};
use crate::engine::core::world::Scope;
use crate::vm::{Kind, Lua, Result, Ret, fail};

#[derive(Clone, PartialEq)]
pub struct Random(Pcg32);

/// Draws from the generator in argument 1, and keeps its new state.
fn draw<T>(lua: &Lua, take: impl FnOnce(&mut Pcg32) -> T) -> Result<T> {
    let mut this: Random = lua.arg(1)?;
    let value = take(&mut this.0);
    lua.replace_userdata(1, this);
    Ok(value)
}

fn shuffle(lua: &Lua) -> Result<Ret> {
    lua.expect(2, Kind::Table)?;
    let length = lua.length(2);
    for position in 1..=length {
        if lua.kind(lua.push_item(2, position)) == Kind::Nil {
            return fail("Shuffle cannot be used on an array with holes");
        }
        lua.pop(1);
    }
    for last in (2..=length).rev() {
        let other = draw(lua, |random| random.random_range(1..=i64::from(last)))? as i32;
        lua.push_item(2, last);
        lua.push_item(2, other);
        lua.set_item(2, last);
        lua.set_item(2, other);
    }
    lua.ret(())
}

impl Datatype for Random {
    const CONSTRUCTORS: Functions = &[("new", |lua| {
        let seed = match lua.opt::<f64>(1)? {
            Some(seed) => seed.floor() as i64 as u64,
            None => Scope::of(lua)?.world.random.borrow_mut().random(),
        };
        lua.ret(Self(Pcg32::seed_from_u64(seed)))
    })];

    const METHODS: Functions = &[
        ("Clone", |lua| lua.ret(lua.arg::<Self>(1)?)),
        ("Shuffle", shuffle),
        ("NextInteger", |lua| {
            let (first, second) = (lua.arg::<i64>(2)?, lua.arg::<i64>(3)?);
            lua.ret(draw(lua, |random| random.random_range(first.min(second)..=first.max(second)))?)
        }),
        ("NextNumber", |lua| {
            let (low, high) = if lua.arg_count() > 1 { (lua.arg(2)?, lua.arg(3)?) } else { (0.0, 1.0_f64) };
            lua.ret(low + (high - low) * draw(lua, |random| random.random::<f64>())?)
        }),
        ("NextUnitVector", |lua| {
            let (height, turn) = draw(lua, |random| (random.random_range(-1.0..=1.0_f32), random.random::<f32>()))?;
            let ((sine, cosine), radius) = ((turn * std::f32::consts::TAU).sin_cos(), (1.0 - height * height).sqrt());
            lua.ret(Vec3::new(radius * cosine, radius * sine, height))
        }),
    ];

    const OPERATORS: Functions = &[("__eq", |lua| lua.ret(lua.identity(1) == lua.identity(2)))];

    fn push_field(&self, _: &Lua, _: &[u8]) -> Result<bool> {
        Ok(false)
    }
}

impl fmt::Display for Random {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Random")
    }
}

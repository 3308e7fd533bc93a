//! `UDim` and `UDim2`. An offset is a whole number of pixels.

use std::fmt;

use super::members::{Datatype, Functions, fields, number_or_zero};
use super::number_text::exact;
use crate::vm::{Lua, Native, Result};

#[derive(Clone, Copy, PartialEq, Default)]
pub struct UDim {
    pub scale: f32,
    pub offset: i32,
}

impl UDim {
    fn from_args(lua: &Lua, first: i32) -> Result<Self> {
        Ok(Self { scale: number_or_zero(lua, first)?, offset: lua.opt(first + 1)?.unwrap_or(0) })
    }

    fn plus(self, other: Self) -> Self {
        Self { scale: self.scale + other.scale, offset: self.offset.wrapping_add(other.offset) }
    }

    fn negated(self) -> Self {
        Self { scale: -self.scale, offset: self.offset.wrapping_neg() }
    }

    pub fn lerp(self, goal: Self, alpha: f32) -> Self {
        let between = |from: f32, to: f32| if alpha == 1.0 { to } else { from + (to - from) * alpha };
        Self { scale: between(self.scale, goal.scale), offset: between(self.offset as f32, goal.offset as f32) as i32 }
    }
}

impl Datatype for UDim {
    const CONSTRUCTORS: Functions = &[("new", |lua| lua.ret(Self::from_args(lua, 1)?))];

    const OPERATORS: Functions = &[
        ("__add", |lua| lua.ret(lua.arg::<Self>(1)?.plus(lua.arg(2)?))),
        ("__sub", |lua| lua.ret(lua.arg::<Self>(1)?.plus(lua.arg::<Self>(2)?.negated()))),
        ("__unm", |lua| lua.ret(lua.arg::<Self>(1)?.negated())),
    ];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, { b"Scale" => self.scale, b"Offset" => self.offset })
    }
}

impl fmt::Display for UDim {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, {}", exact(&[self.scale]), self.offset)
    }
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct UDim2 {
    pub x: UDim,
    pub y: UDim,
}

impl UDim2 {
    pub fn zip(self, other: Self, combine: impl Fn(UDim, UDim) -> UDim) -> Self {
        Self { x: combine(self.x, other.x), y: combine(self.y, other.y) }
    }
}

const LERP: Native = |lua| {
    let alpha = lua.arg(3)?;
    lua.ret(lua.arg::<UDim2>(1)?.zip(lua.arg(2)?, |from, to| from.lerp(to, alpha)))
};

impl Datatype for UDim2 {
    const CONSTRUCTORS: Functions = &[
        ("new", |lua| match lua.read(1) {
            Some(x) => lua.ret(Self { x, y: lua.arg(2)? }),
            None => lua.ret(Self { x: UDim::from_args(lua, 1)?, y: UDim::from_args(lua, 3)? }),
        }),
        ("fromScale", |lua| {
            let axis = |index| number_or_zero(lua, index).map(|scale| UDim { scale, offset: 0 });
            lua.ret(Self { x: axis(1)?, y: axis(2)? })
        }),
        ("fromOffset", |lua| {
            let axis = |index| lua.opt(index).map(|offset| UDim { scale: 0.0, offset: offset.unwrap_or(0) });
            lua.ret(Self { x: axis(1)?, y: axis(2)? })
        }),
    ];

    const METHODS: Functions = &[("Lerp", LERP), ("lerp", LERP)];

    const OPERATORS: Functions = &[
        ("__add", |lua| lua.ret(lua.arg::<Self>(1)?.zip(lua.arg(2)?, UDim::plus))),
        ("__sub", |lua| lua.ret(lua.arg::<Self>(1)?.zip(lua.arg(2)?, |left, right| left.plus(right.negated())))),
        ("__unm", |lua| lua.ret(lua.arg::<Self>(1).map(|Self { x, y }| Self { x: x.negated(), y: y.negated() })?)),
    ];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, { b"X" | b"Width" => self.x, b"Y" | b"Height" => self.y })
    }
}

impl fmt::Display for UDim2 {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{{{}}}, {{{}}}", self.x, self.y)
    }
}

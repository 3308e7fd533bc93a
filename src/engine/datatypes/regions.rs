//! `Rect`, `Ray` and `Region3`.

use std::fmt;

use glam::{Vec2, Vec3};

use super::cframe::CFrame;
use super::members::{Datatype, Functions, fields, number_or_zero};
use super::number_text::exact;
use super::standalone::{RECT_ARITHMETIC, is_standalone};
use super::vector2::Vector2;
use crate::vm::{Lua, Result, fail};

fn vector_or_zero(lua: &Lua, index: i32) -> Result<Vec3> {
    lua.opt(index).map(Option::unwrap_or_default)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Datatype for Rect {
    const CONSTRUCTORS: Functions = &[("new", |lua| {
        let corner = |first| Ok(Vec2::new(number_or_zero(lua, first)?, number_or_zero(lua, first + 1)?));
        let (min, max) = match lua.read(1) {
            Some(Vector2(min)) if lua.arg_count() == 1 && is_standalone(lua) => (min, Vec2::ZERO),
            Some(Vector2(min)) => (min, lua.arg::<Vector2>(2)?.0),
            None => (corner(1)?, corner(3)?),
        };
        lua.ret(Self { min: min.min(max), max: min.max(max) })
    })];

    const OPERATORS: Functions = RECT_ARITHMETIC;

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, {
            b"Min" => Vector2(self.min),
            b"Max" => Vector2(self.max),
            b"Width" => self.max.x - self.min.x,
            b"Height" => self.max.y - self.min.y,
        })
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, {}", Vector2(self.min), Vector2(self.max))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// The point on the ray that is closest to argument 2. As in Roblox, it is right only for a unit ray. Lune makes
    /// the ray a unit ray first, so a standalone script does too.
    fn closest_point(lua: &Lua) -> Result<Vec3> {
        let (Self { origin, direction }, point) = (lua.arg(1)?, lua.arg::<Vec3>(2)?);
        let direction = if is_standalone(lua) { direction.normalize_or_zero() } else { direction };
        Ok(origin + direction * (point - origin).dot(direction).max(0.0))
    }
}

impl Datatype for Ray {
    const CONSTRUCTORS: Functions =
        &[("new", |lua| lua.ret(Self { origin: vector_or_zero(lua, 1)?, direction: vector_or_zero(lua, 2)? }))];

    const METHODS: Functions = &[
        ("ClosestPoint", |lua| lua.ret(Self::closest_point(lua)?)),
        ("Distance", |lua| lua.ret(Self::closest_point(lua)?.distance(lua.arg(2)?))),
    ];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, {
            b"Origin" => self.origin,
            b"Direction" => self.direction,
            b"Unit" | b"unit" => Self { direction: self.direction / self.direction.length(), ..*self },
        })
    }
}

impl fmt::Display for Ray {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{{{}}}, {{{}}}", exact(&self.origin.to_array()), exact(&self.direction.to_array()))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Region3 {
    pub min: Vec3,
    pub max: Vec3,
}

impl Region3 {
    fn center(self) -> CFrame {
        CFrame::at(self.min.midpoint(self.max))
    }
}

impl Datatype for Region3 {
    const CONSTRUCTORS: Functions =
        &[("new", |lua| lua.ret(Self { min: vector_or_zero(lua, 1)?, max: vector_or_zero(lua, 2)? }))];

    const METHODS: Functions = &[("ExpandToGrid", |lua| {
        let (Self { min, max }, cell) = (lua.arg(1)?, lua.arg::<f32>(2)?);
        if cell <= 0.0 {
            return fail("Resolution has to be a positive number");
        }
        lua.ret(Self { min: (min / cell).floor() * cell, max: (max / cell).ceil() * cell })
    })];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, { b"CFrame" => self.center(), b"Size" => self.max - self.min })
    }
}

impl fmt::Display for Region3 {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; {}", self.center(), exact(&(self.max - self.min).to_array()))
    }
}

//! `RaycastResult`, which only the engine makes.

use std::fmt;

use glam::Vec3;

use super::members::{Datatype, Functions, fields};
use super::number_text::exact;
use crate::engine::dom::reflection::EnumItem;
use crate::engine::dom::tree::Instance;
use crate::vm::{Lua, Result};

#[derive(Clone, Copy, PartialEq)]
pub struct RaycastResult {
    pub instance: Instance,
    pub distance: f32,
    pub position: Vec3,
    pub normal: Vec3,
    pub material: EnumItem,
}

impl Datatype for RaycastResult {
    const CONSTRUCTORS: Functions = &[];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, {
            b"Instance" => self.instance,
            b"Distance" => self.distance,
            b"Position" => self.position,
            b"Normal" => self.normal,
            b"Material" => self.material,
        })
    }
}

impl fmt::Display for RaycastResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (position, normal) = (self.position.to_array(), self.normal.to_array());
        write!(formatter, "RaycastResult{{{}; normal = {}}}", exact(&position), exact(&normal))
    }
}

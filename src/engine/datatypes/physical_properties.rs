//! `PhysicalProperties`.

use std::fmt;

use super::enums::item_arg;
use super::members::{Datatype, Functions, fields};
use super::number_text::exact;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::EnumItem;
use crate::event::Gap;
use crate::vm::{Kind, Lua, Result, Ret, fail};

/// Density, friction, elasticity, friction weight and elasticity weight, from Roblox's `parts/materials` page.
const MATERIALS: &[(&str, [f32; 5])] = &[
    ("Asphalt", [2.36, 0.8, 0.2, 0.3, 1.0]),
    ("Basalt", [2.691, 0.7, 0.15, 0.3, 1.0]),
    ("Brick", [1.922, 0.8, 0.15, 0.3, 1.0]),
    ("Cardboard", [0.7, 0.5, 0.05, 1.0, 2.0]),
    ("Carpet", [1.1, 0.4, 0.25, 1.0, 2.0]),
    ("CeramicTiles", [2.4, 0.51, 0.2, 1.0, 1.0]),
    ("ClayRoofTiles", [2.0, 0.51, 0.2, 1.0, 1.0]),
    ("Cobblestone", [2.691, 0.5, 0.17, 1.0, 1.0]),
    ("Concrete", [2.403, 0.7, 0.2, 0.3, 1.0]),
    ("CorrodedMetal", [7.85, 0.7, 0.2, 1.0, 1.0]),
    ("CrackedLava", [2.691, 0.65, 0.15, 1.0, 1.0]),
    ("DiamondPlate", [7.85, 0.35, 0.25, 1.0, 1.0]),
    ("Fabric", [0.7, 0.35, 0.05, 1.0, 1.0]),
    ("Foil", [2.7, 0.4, 0.25, 1.0, 1.0]),
    ("ForceField", [2.403, 0.25, 0.2, 1.0, 1.0]),
    ("Glacier", [0.919, 0.05, 0.15, 2.0, 1.0]),
    ("Glass", [2.403, 0.25, 0.2, 1.0, 1.0]),
    ("Granite", [2.691, 0.4, 0.2, 1.0, 1.0]),
    ("Grass", [0.9, 0.4, 0.1, 1.0, 1.5]),
    ("Ground", [0.9, 0.45, 0.1, 1.0, 1.0]),
    ("Ice", [0.919, 0.02, 0.15, 3.0, 1.0]),
    ("LeafyGrass", [0.9, 0.4, 0.1, 2.0, 2.0]),
    ("Leather", [0.86, 0.35, 0.25, 1.0, 1.0]),
    ("Limestone", [2.691, 0.5, 0.15, 1.0, 1.0]),
    ("Marble", [2.563, 0.2, 0.17, 1.0, 1.0]),
    ("Metal", [7.85, 0.4, 0.25, 1.0, 1.0]),
    ("Mud", [0.9, 0.3, 0.07, 3.0, 4.0]),
    ("Neon", [0.7, 0.3, 0.2, 1.0, 1.0]),
    ("Pavement", [2.691, 0.5, 0.17, 0.3, 1.0]),
    ("Pebble", [2.403, 0.4, 0.17, 1.0, 1.5]),
    ("Plaster", [0.75, 0.6, 0.2, 0.3, 1.0]),
    ("Plastic", [0.7, 0.3, 0.5, 1.0, 1.0]),
    ("Rock", [2.691, 0.5, 0.17, 1.0, 1.0]),
    ("RoofShingles", [2.36, 0.8, 0.2, 0.3, 1.0]),
    ("Rubber", [1.3, 1.5, 0.95, 3.0, 2.0]),
    ("Salt", [2.165, 0.5, 0.05, 1.0, 1.0]),
    ("Sand", [1.602, 0.5, 0.05, 5.0, 2.5]),
    ("Sandstone", [2.691, 0.5, 0.15, 5.0, 1.0]),
    ("SmoothPlastic", [0.7, 0.2, 0.5, 1.0, 1.0]),
    ("Slate", [2.691, 0.4, 0.2, 1.0, 1.0]),
    ("Snow", [0.9, 0.3, 0.03, 3.0, 4.0]),
    ("Wood", [0.35, 0.48, 0.2, 1.0, 1.0]),
    ("WoodPlanks", [0.35, 0.48, 0.2, 1.0, 1.0]),
];

#[derive(Clone, Copy, PartialEq)]
pub struct PhysicalProperties {
    pub density: f32,
    pub friction: f32,
    pub elasticity: f32,
    pub friction_weight: f32,
    pub elasticity_weight: f32,
    /// Roblox does not document what this is when it is not given.
    pub acoustic_absorption: Option<f32>,
}

impl PhysicalProperties {
    pub fn of_material(scope: &Scope, material: EnumItem) -> Result<Self> {
        let row = MATERIALS.iter().find(|(name, _)| *name == material.name());
        let (_, [density, friction, elasticity, friction_weight, elasticity_weight]) =
            *row.ok_or_else(|| scope.gap(Gap::of("PhysicalProperties", "new").when(material.name())))?;
        Ok(Self { density, friction, elasticity, friction_weight, elasticity_weight, acoustic_absorption: None })
    }
}

fn new(lua: &Lua) -> Result<Ret> {
    let weight = |index| lua.opt::<f32>(index).map(|weight| weight.unwrap_or(1.0).clamp(0.0, 100.0));
    lua.ret(match lua.arg_count() {
        1 if lua.kind(1) == Kind::Handle => {
            PhysicalProperties::of_material(&Scope::of(lua)?, item_arg(lua, 1, "Material")?)?
        }
        3 | 5 | 6 => PhysicalProperties {
            density: lua.arg::<f32>(1)?.clamp(0.0001, 100.0),
            friction: lua.arg::<f32>(2)?.clamp(0.0, 2.0),
            elasticity: lua.arg::<f32>(3)?.clamp(0.0, 1.0),
            friction_weight: weight(4)?,
            elasticity_weight: weight(5)?,
            acoustic_absorption: lua.opt::<f32>(6)?.map(|absorption| absorption.clamp(0.0, 1.0)),
        },
        _ => return fail("PhysicalProperties.new takes a material, or 3, 5 or 6 numbers"),
    })
}

impl Datatype for PhysicalProperties {
    const CONSTRUCTORS: Functions = &[("new", new)];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, {
            b"Density" => self.density,
            b"Friction" => self.friction,
            b"Elasticity" => self.elasticity,
            b"FrictionWeight" => self.friction_weight,
            b"ElasticityWeight" => self.elasticity_weight,
            b"AcousticAbsorption" => match self.acoustic_absorption {
                Some(absorption) => absorption,
                None => return Err(Scope::of(lua)?.gap(Gap::of("PhysicalProperties", "AcousticAbsorption"))),
            },
        })
    }
}

impl fmt::Display for PhysicalProperties {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        exact(&[self.density, self.friction, self.elasticity, self.friction_weight, self.elasticity_weight])
            .fmt(formatter)
    }
}

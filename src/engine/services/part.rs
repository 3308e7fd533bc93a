//! The properties of `BasePart` that Roblox adjusts as they are set. Where a part is, is the business of `space`.

use glam::Vec3;

use crate::engine::datatypes::Color3;
use crate::engine::reflection::Api;

const SMALLEST_SIZE: f32 = 0.001;
const LARGEST_SIZE: f32 = 2048.0;
const LONGEST_TRUSS: f32 = 512.0;

pub fn bind(api: &mut Api) {
    api.class("BasePart")
        .setter("Size", |scope, this, value| {
            if scope.class_of(this).name == "TrussPart" && !value.get().is_some_and(fits_truss) {
                return Err(scope.gap("TrussPart.Size(not 2 by 2 by an even length)"));
            }
            scope.store_named(this, "Size", value.get().map(allowed_size))
        })
        // A part keeps its colour in eight bits a channel.
        .setter("Color", |scope, this, value| {
            scope.store_named(this, "Color", value.get().map(|color: Color3| Color3::from_bytes(color.to_bytes())))
        })
        .stored("LocalTransparencyModifier", 0.0);
}

pub fn allowed_size(size: Vec3) -> Vec3 {
    size.clamp(Vec3::splat(SMALLEST_SIZE), Vec3::splat(LARGEST_SIZE))
}

fn fits_truss(size: Vec3) -> bool {
    let mut sides = size.to_array();
    sides.sort_by(f32::total_cmp);
    sides[..2] == [2.0; 2] && sides[2] % 2.0 == 0.0 && sides[2] <= LONGEST_TRUSS
}

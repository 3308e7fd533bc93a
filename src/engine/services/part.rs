//! The properties of `BasePart` that are views of its `CFrame`, or that Roblox adjusts as they are set.

use glam::{EulerRot, Vec3};

use crate::engine::datatypes::{CFrame, Color3};
use crate::engine::reflection::{Api, ClassApi};

const SMALLEST_SIZE: f32 = 0.001;
const LARGEST_SIZE: f32 = 2048.0;

pub fn bind(api: &mut Api) {
    let part = api.class("BasePart");
    bind_position(part, "Position", "CFrame");
    bind_angles(part, "Orientation", "CFrame", EulerRot::YXZ);
    bind_angles(part, "Rotation", "CFrame", EulerRot::XYZ);
    part.setter("CFrame", |scope, this, value| {
        scope.store_named(this, "CFrame", value.get().map(CFrame::orthonormalized))
    })
    .setter("Size", |scope, this, value| {
        scope.store_named(
            this,
            "Size",
            value.get().map(|size: Vec3| size.clamp(Vec3::splat(SMALLEST_SIZE), Vec3::splat(LARGEST_SIZE))),
        )
    })
    // A part keeps its colour in eight bits a channel.
    .setter("Color", |scope, this, value| {
        scope.store_named(this, "Color", value.get().map(|color: Color3| Color3::from_bytes(color.to_bytes())))
    })
    .alias("AssemblyLinearVelocity", "Velocity")
    .alias("AssemblyAngularVelocity", "RotVelocity")
    .stored("LocalTransparencyModifier", 0.0);
}

/// A `Vector3` property that is a view of part of the CFrame in `frame`.
pub fn bind_view(
    class: &mut ClassApi,
    name: &'static str,
    frame: &'static str,
    read: impl Fn(CFrame) -> Vec3 + Send + Sync + 'static,
    write: impl Fn(CFrame, Vec3) -> CFrame + Send + Sync + 'static,
) {
    class.getter(name, &[frame], move |scope, this| scope.get(this, frame).map(&read));
    class.setter(name, move |scope, this, value| {
        scope.write_named(this, frame, write(scope.get(this, frame)?, value.get().unwrap_or_default()))
    });
}

pub fn bind_position(class: &mut ClassApi, name: &'static str, frame: &'static str) {
    bind_view(class, name, frame, |frame| frame.position, |frame, position| CFrame { position, ..frame });
}

/// In degrees, to the three decimals that Roblox keeps.
pub fn bind_angles(class: &mut ClassApi, name: &'static str, frame: &'static str, order: EulerRot) {
    let read = move |frame: CFrame| {
        frame.to_euler_angles(order).map(|angle| (angle.to_degrees() * 1000.0).round() / 1000.0 + 0.0)
    };
    let write = move |frame: CFrame, degrees: Vec3| CFrame {
        position: frame.position,
        ..CFrame::from_euler_angles(degrees.map(f32::to_radians), order)
    };
    bind_view(class, name, frame, read, write);
}

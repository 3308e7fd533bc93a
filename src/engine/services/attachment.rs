//! `Attachment`, and the other classes that show one CFrame as several vectors.

use glam::{EulerRot, Mat3, Vec3};

use super::part::{bind_angles, bind_position, bind_view};
use crate::engine::datatypes::CFrame;
use crate::engine::reflection::{Api, ClassApi};
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::Result;

pub fn bind(api: &mut Api) {
    let attachment = api.class("Attachment");
    attachment
        .getter("WorldCFrame", &["CFrame"], |scope, this| {
            Ok(parent_frame(scope, this)? * scope.get::<CFrame>(this, "CFrame")?)
        })
        .setter("WorldCFrame", |scope, this, value| {
            let to_local = parent_frame(scope, this)?.inverse();
            scope.write_named(this, "CFrame", value.get().map(|frame: CFrame| to_local * frame))
        });
    for (frame, [position, orientation, axis, secondary]) in [
        ("CFrame", ["Position", "Orientation", "Axis", "SecondaryAxis"]),
        ("WorldCFrame", ["WorldPosition", "WorldOrientation", "WorldAxis", "WorldSecondaryAxis"]),
    ] {
        bind_position(attachment, position, frame);
        bind_angles(attachment, orientation, frame, EulerRot::YXZ);
        bind_axes(attachment, [axis, secondary], frame);
    }
    bind_angles(attachment, "Rotation", "CFrame", EulerRot::XYZ);

    for (class, frame, [position, right, up, forward]) in [
        ("Tool", "Grip", ["GripPos", "GripRight", "GripUp", "GripForward"]),
        ("Accoutrement", "AttachmentPoint", ["AttachmentPos", "AttachmentRight", "AttachmentUp", "AttachmentForward"]),
    ] {
        bind_position(api.class(class), position, frame);
        bind_axes(api.class(class), [right, up], frame);
        api.class(class)
            .getter(forward, &[frame], move |scope, this| Ok(-scope.get::<CFrame>(this, frame)?.rotation.z_axis));
    }
    bind_axes(api.class("AlignOrientation"), ["PrimaryAxis", "SecondaryAxis"], "CFrame");
}

/// Setting the X axis turns the Y axis as little as it can, and setting the Y axis leaves X alone.
fn bind_axes(class: &mut ClassApi, [x, y]: [&'static str; 2], frame: &'static str) {
    let with_axes = |frame: CFrame, x: Vec3, y: Vec3| {
        let x = x.normalize_or(frame.rotation.x_axis);
        let y = y.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        CFrame { rotation: Mat3::from_cols(x, y, x.cross(y)), ..frame }
    };
    bind_view(
        class,
        x,
        frame,
        |frame| frame.rotation.x_axis,
        move |frame, x| with_axes(frame, x, frame.rotation.y_axis),
    );
    bind_view(
        class,
        y,
        frame,
        |frame| frame.rotation.y_axis,
        move |frame, y| with_axes(frame, frame.rotation.x_axis, y),
    );
}

fn parent_frame(scope: &Scope, attachment: Instance) -> Result<CFrame> {
    match scope.parent_of(attachment) {
        Some(parent) if scope.class_of(parent).is_a("BasePart") => scope.get(parent, "CFrame"),
        Some(parent) if scope.class_of(parent).is_a("Attachment") => scope.get(parent, "WorldCFrame"),
        _ => Ok(CFrame::IDENTITY),
    }
}

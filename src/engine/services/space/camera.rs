//! `Camera`: projection onto a screen of a stated size.

use glam::{Vec2, Vec3};

use super::casts::cast_ray;
use super::filter::{Filter, instances_until_nil};
use crate::engine::datatypes::{CFrame, Ray, RaycastParams, Vector2};
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

pub const VIEWPORT: Vec2 = Vec2::new(1920.0, 1080.0);
/// The room that Roblox's top bar takes.
pub const TOP_BAR: Vec2 = Vec2::new(0.0, 58.0);
const NEAR_PLANE: f32 = 0.1;

pub fn bind(api: &mut Api) {
    let camera = api.class("Camera");
    camera
        .getter("ViewportSize", &[], |scope, this| Ok(Vector2(viewport(scope, this))))
        .getter("NearPlaneZ", &[], |_, _| Ok(-NEAR_PLANE))
        .method("GetRenderCFrame", |scope, this| scope.ret(scope.tree().frame(this, "CFrame")))
        .method("WorldToViewportPoint", |scope, this| project(scope, this, Vec2::ZERO))
        .method("WorldToScreenPoint", |scope, this| project(scope, this, TOP_BAR))
        .method("ViewportPointToRay", |scope, this| ray_through(scope, this, Vec2::ZERO))
        .method("ScreenPointToRay", |scope, this| ray_through(scope, this, TOP_BAR))
        .method("GetPartsObscuringTarget", parts_obscuring);
    for (name, span) in
        [("DiagonalFieldOfView", Vec2::length as fn(_) -> f32), ("MaxAxisFieldOfView", Vec2::max_element)]
    {
        let ratio = move |scope: &Scope, this| span(viewport(scope, this)) / viewport(scope, this).y;
        camera.getter(name, &["FieldOfView"], move |scope, this| {
            Ok(widened(scope.tree().number(this, "FieldOfView"), ratio(scope, this)))
        });
        camera.setter(name, move |scope, this, degrees| {
            let degrees = degrees.get::<f64>().unwrap_or_default().clamp(0.0, 179.0) as f32;
            scope.write_named(this, "FieldOfView", widened(degrees, ratio(scope, this).recip()))
        });
    }
}

fn half_tangent(degrees: f32) -> f32 {
    (degrees.to_radians() / 2.0).tan()
}

/// The angle that spans `ratio` times as much of the screen.
fn widened(degrees: f32, ratio: f32) -> f32 {
    ((half_tangent(degrees) * ratio).atan() * 2.0).to_degrees()
}

/// Only the current camera is told the size of the screen.
fn viewport(scope: &Scope, camera: Instance) -> Vec2 {
    let current = scope.world.template.service("Workspace").and_then(|it| scope.tree().target(it, "CurrentCamera"));
    if current == Some(camera) { VIEWPORT } else { Vec2::ONE }
}

/// The camera's frame, the centre of its screen, and the pixels that a stud spans one stud ahead.
fn lens(scope: &Scope, camera: Instance) -> (CFrame, Vec2, Vec2) {
    let (tree, center) = (scope.tree(), viewport(scope, camera) / 2.0);
    let pixels = center.y / half_tangent(tree.number(camera, "FieldOfView"));
    (tree.frame(camera, "CFrame"), center, Vec2::new(pixels, -pixels))
}

fn project(scope: &Scope, camera: Instance, inset: Vec2) -> Result<Ret> {
    let (frame, center, pixels) = lens(scope, camera);
    let seen = frame.inverse().point(scope.arg(2)?);
    let (point, depth) = (center + seen.truncate() * pixels / -seen.z, -seen.z);
    let is_on_screen = depth > 0.0 && (point - center).abs().cmple(center).all();
    scope.ret(((point - inset).extend(depth), is_on_screen))
}

fn ray_through(scope: &Scope, camera: Instance, inset: Vec2) -> Result<Ret> {
    let (frame, center, pixels) = lens(scope, camera);
    let point = Vec2::new(scope.arg(2)?, scope.arg(3)?) + inset;
    let direction = frame.rotation * ((point - center) / pixels).extend(-1.0).normalize();
    scope.ret(Ray { origin: frame.position + direction * scope.opt::<f32>(4)?.unwrap_or(0.0), direction })
}

fn parts_obscuring(scope: &Scope, camera: Instance) -> Result<Ret> {
    let targets: Vec<Vec3> = scope.items(2).ok_or_else(|| scope.bad_argument(2, "array of Vector3s"))?;
    let world = scope.world.template.service("Workspace").unwrap_or(camera);
    let mut filter = Filter::new(scope, world, (camera, "GetPartsObscuringTarget")).with(None::<RaycastParams>);
    filter.exclude = instances_until_nil(scope, 3)?;
    let (eye, mut found) = (scope.tree().frame(camera, "CFrame").position, Vec::new());
    for target in targets {
        while let Some(hit) = cast_ray(scope, &filter, eye, target - eye)? {
            filter.skipped.push(hit.instance);
            found.push(hit.instance);
        }
    }
    scope.ret(found)
}

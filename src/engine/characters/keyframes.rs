//! The methods that build a `KeyframeSequence`, each of which only sets a parent or lists children.

use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret};

pub fn bind(api: &mut Api) {
    api.class("KeyframeSequence")
        .method("AddKeyframe", add)
        .method("RemoveKeyframe", |scope, this| remove(scope, this, "RemoveKeyframe"))
        .method("GetKeyframes", |scope, this| list(scope, this, "Keyframe"));
    api.class("Keyframe")
        .method("AddMarker", add)
        .method("AddPose", add)
        .method("RemoveMarker", |scope, this| remove(scope, this, "RemoveMarker"))
        .method("RemovePose", |scope, this| remove(scope, this, "RemovePose"))
        .method("GetMarkers", |scope, this| list(scope, this, "KeyframeMarker"))
        .method("GetPoses", |scope, this| list(scope, this, "PoseBase"));
}

fn add(scope: &Scope, this: Instance) -> Result<Ret> {
    scope.ret(scope.set_parent(scope.instance_arg(2)?, Some(this))?)
}

fn remove(scope: &Scope, this: Instance, member: &str) -> Result<Ret> {
    let child = scope.instance_arg(2)?;
    if scope.parent_of(child) != Some(this) {
        return Err(scope.gap(scope.member_of(this, member)));
    }
    scope.ret(scope.set_parent(child, None)?)
}

fn list(scope: &Scope, this: Instance, class: &str) -> Result<Ret> {
    scope.ret(scope.children_of_class(Some(this), class))
}

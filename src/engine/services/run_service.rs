//! `RunService`: the steps of a frame, and which side of the network this is.

use super::{gui_geometry, space};
use crate::engine::clock::to_seconds;
use crate::engine::context::Context;
use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::scheduler::Queue;
use crate::engine::signal::Topic;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, fail};

const FRAME_EVENTS: [&str; 7] =
    ["RenderStepped", "PreRender", "PreAnimation", "Stepped", "PreSimulation", "PostSimulation", "Heartbeat"];

pub fn bind(api: &mut Api) {
    api.class("RunService")
        .events(&FRAME_EVENTS)
        .event_with("RenderStepped", |scope, _| needs_renderer(scope, "RenderStepped event"))
        .event_with("PreRender", |scope, _| needs_renderer(scope, "PreRender event"))
        .method("BindToRenderStep", |scope, _| {
            needs_renderer(scope, "BindToRenderStep")?;
            Err(scope.gap("RunService.BindToRenderStep"))
        })
        .method("UnbindFromRenderStep", |scope, _| scope.arg::<&[u8]>(2).and_then(|_| scope.ret(())))
        .method("IsServer", |scope, _| scope.ret(true))
        .method("IsClient", |scope, _| scope.ret(false))
        .method("IsRunning", |scope, _| scope.ret(true))
        .method("IsStudio", |scope, _| scope.ret(false))
        .method("IsRunMode", |scope, _| scope.ret(false))
        .method("IsEdit", |scope, _| scope.ret(false));
}

/// A server draws nothing, but a plugin runs in Studio, which does.
fn needs_renderer(scope: &Scope, member: &str) -> Result<()> {
    if Context::current(scope).is_plugin {
        Ok(())
    } else {
        fail(format!("{member} can only be used from local scripts"))
    }
}

fn service(scope: &Scope) -> Option<Instance> {
    scope.world.template.service("RunService")
}

/// Whether any script would notice a frame in which no timer is due.
pub fn has_frame_listeners(scope: &Scope) -> bool {
    gui_geometry::may_have_changed(scope)
        || service(scope)
            .is_some_and(|service| FRAME_EVENTS.iter().any(|event| scope.has_listeners(service, &Topic::Event(event))))
}

pub fn step_frame(scope: &Scope, seconds: f64) {
    let (service, delta) = (service(scope), Payload::from(seconds));
    let fire = |event, args: &[Payload]| service.into_iter().for_each(|service| scope.fire_event(service, event, args));
    let step = |event| {
        fire(event, std::slice::from_ref(&delta));
        scope.run_deferred();
    };
    space::step_physics(scope, false);
    gui_geometry::announce_changes(scope);
    step("RenderStepped");
    step("PreRender");
    scope.run_timers(Queue::Legacy);
    step("PreAnimation");
    fire("Stepped", &[to_seconds(scope.world.clock.now()).into(), delta.clone()]);
    step("PreSimulation");
    space::step_physics(scope, true);
    step("PostSimulation");
    scope.run_timers(Queue::Task);
    step("Heartbeat");
}

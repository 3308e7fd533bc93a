//! Proximity prompts and click detectors, which work only for a character that is near enough.

use glam::Vec3;

use super::{acting_player, check, finish};
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

/// A prompt's event, the service's name for it, and whether the prompt must still be usable.
const STAGES: [(&str, &str, bool); 4] = [
    ("PromptButtonHoldBegan", "PromptButtonHoldBegan", true),
    ("PromptButtonHoldEnded", "PromptButtonHoldEnded", false),
    ("Triggered", "PromptTriggered", true),
    ("TriggerEnded", "PromptTriggerEnded", false),
];

pub fn bind(api: &mut Api) {
    api.class("ProximityPrompt").events_on_request(&STAGES.map(|stage| stage.0));
    api.class("ProximityPromptService").events_on_request(&STAGES.map(|stage| stage.1));
    api.class("ClickDetector").events_on_request(&["MouseClick"]);
}

/// Takes a prompt through one stage, and gives its `HoldDuration`.
pub fn use_prompt(scope: &Scope) -> Result<Ret> {
    let (prompt, player) = (scope.arg_of_class(1, "ProximityPrompt")?, acting_player(scope)?);
    let wanted: &str = scope.arg(2)?;
    let Some((event, on_service, needs_reach)) = STAGES.into_iter().find(|stage| stage.0 == wanted) else {
        return fail(format!("a prompt has no stage {wanted}"));
    };
    if needs_reach {
        let mut switches = [Some(prompt), scope.find_service("ProximityPromptService")].into_iter().flatten();
        let is_disabled = switches.any(|switch| !scope.tree().flag(switch, keys::ENABLED));
        check(scope, "trigger", prompt, &[(is_disabled, "it is not enabled")])?;
        check_reach(scope, "trigger", prompt, player)?;
    }
    let hold: f64 = scope.get(prompt, keys::HOLD_DURATION)?;
    scope.here_and_across(move |scope| {
        scope.fire_requested(prompt, event, &[player.into()]);
        if let Some(service) = scope.find_service("ProximityPromptService").filter(|_| scope.present(prompt).is_ok()) {
            scope.fire_requested(service, on_service, &[prompt.into(), player.into()]);
        }
    });
    scope.run_deferred();
    scope.ret(hold)
}

pub fn click_detector(scope: &Scope) -> Result<Ret> {
    let (detector, player) = (scope.arg_of_class(1, "ClickDetector")?, acting_player(scope)?);
    check_reach(scope, "click", detector, player)?;
    scope.here_and_across(move |scope| scope.fire_requested(detector, "MouseClick", &[player.into()]));
    finish(scope)
}

fn check_reach(scope: &Scope, verb: &str, target: Instance, player: Instance) -> Result<()> {
    let root = scope.character_of(player).and_then(|it| scope.root_of(it));
    let obstacles = [
        (!scope.is_inside_workspace(target), "it is not in the workspace"),
        (root.is_none(), "the player has no character"),
    ];
    check(scope, verb, target, &obstacles)?;
    let from = root.map(|root| position(scope, root)).transpose()?.flatten().unwrap_or_default();
    let holder = scope.parent_of(target).unwrap_or(target);
    let anchors: Vec<_> = match position(scope, holder)? {
        Some(_) => vec![holder],
        None => scope.tree().subtree(holder).collect(),
    };
    let mut distance = f32::INFINITY;
    for anchor in anchors {
        if let Some(at) = position(scope, anchor)? {
            distance = distance.min(at.distance(from));
        }
    }
    let limit = scope.tree().number(target, keys::MAX_ACTIVATION_DISTANCE);
    let reason = format!("the character is {distance:.1} studs away, and MaxActivationDistance is {limit}");
    check(scope, verb, target, &[(distance > limit, &reason)])
}

fn position(scope: &Scope, instance: Instance) -> Result<Option<Vec3>> {
    let class = scope.class_of(instance);
    let key = if class.is_a("BasePart") { keys::POSITION } else { keys::WORLD_POSITION };
    match class.keyed(key) {
        Some(property) => Ok(scope.read_guarded(instance, property)?.get()),
        None => Ok(None),
    }
}

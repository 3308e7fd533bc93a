//! A left click on a `GuiButton`.

use super::devices::input_object;
use super::{acting_player, check, finish};
use crate::engine::core::signal::Topic;
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, Class, EnumItem};
use crate::engine::dom::tree::Instance;
use crate::engine::space::TOP_BAR;
use crate::vm::{Result, Ret};

pub fn bind(api: &mut Api) {
    api.class("GuiButton")
        .events_on_request(&["Activated", "MouseButton1Click", "MouseButton1Down", "MouseButton1Up"])
        .events_on_request(&["InputBegan", "InputEnded"]);
}

pub fn click(scope: &Scope) -> Result<Ret> {
    let button = scope.arg_of_class(1, "GuiButton")?;
    check_clickable(scope, button)?;
    let is_active = scope.tree().flag(button, keys::ACTIVE);
    let (key, service) = (EnumItem::of("UserInputType", "MouseButton1"), scope.service(Class::of("UserInputService")));
    for (state, input_event, event) in
        [("Begin", "InputBegan", "MouseButton1Down"), ("End", "InputEnded", "MouseButton1Up")]
    {
        let input = input_object(scope, key, state)?;
        scope.fire_requested(button, input_event, &[input.into()]);
        scope.fire_requested(service, input_event, &[input.into(), is_active.into()]);
        // The button's position may be a gap, so it is worked out only if something listens.
        if scope.has_listeners(button, &Topic::Event(event)) {
            let corner = scope.get(button, keys::ABSOLUTE_POSITION)?.0;
            let center = (corner + scope.get(button, keys::ABSOLUTE_SIZE)?.0 / 2.0).round();
            scope.fire_requested(button, event, &[center.x.into(), (center.y + TOP_BAR.y).into()]);
        }
    }
    scope.fire_requested(button, "MouseButton1Click", &[]);
    if is_active {
        let input = input_object(scope, key, "End")?;
        scope.fire_requested(button, "Activated", &[input.into(), 0.0.into()]);
    }
    finish(scope)
}

fn check_clickable(scope: &Scope, button: Instance) -> Result<()> {
    let (player, tree) = (acting_player(scope)?, scope.tree());
    let above = |class| tree.ancestry(Some(button)).filter(|&it| tree.node(it).class.is_a(class)).collect::<Vec<_>>();
    let any_lacks = |class, flag| above(class).into_iter().any(|it| !tree.flag(it, flag));
    let is_own = above("PlayerGui").into_iter().any(|gui| scope.parent_of(gui) == Some(player));
    let is_in_world = scope.is_inside_workspace(button) && above("ScreenGui").is_empty();
    let obstacles = [
        (above("LayerCollector").is_empty() || !(is_own || is_in_world), "it is not on this player's screen"),
        (any_lacks("LayerCollector", keys::ENABLED), "its GUI is not enabled"),
        (any_lacks("GuiObject", keys::VISIBLE), "it is not visible"),
        (any_lacks("GuiObject", keys::INTERACTABLE), "it is not interactable"),
    ];
    check(scope, "click", button, &obstacles)
}

//! The scripts that Roblox gives every player and character, which the simulator does not have. Looking for one is
//! a gap, so that the game is not blamed for failing to find it.

use crate::engine::dom::reflection::Api;
use crate::event::Gap;

const PLAYER_SCRIPTS: [&str; 3] = ["PlayerModule", "PlayerScriptsLoader", "RbxCharacterSounds"];

pub fn bind(api: &mut Api) {
    api.class("PlayerScripts")
        .on_missing_child(|scope, this, name| scope.refuse_child_among(this, name, &PLAYER_SCRIPTS));
    api.class("Model").on_missing_child(|scope, this, name| match name {
        b"Animate" if scope.player_of(this).is_some() => Err(scope.gap(Gap::of("Character", "Animate"))),
        _ => Ok(()),
    });
}

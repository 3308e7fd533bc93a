//! Children that Roblox adds to a running game and the simulator does not. Looking for one is a
//! gap, rather than a miss that the game would be blamed for.

use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::Result;

const BY_CLASS: [(&str, &[&str]); 2] = [
    ("PlayerScripts", &["PlayerModule", "PlayerScriptsLoader", "RbxCharacterSounds"]),
    (
        "TextChatService",
        &[
            "TextChannels",
            "TextChatCommands",
            "BubbleChatConfiguration",
            "ChannelTabsConfiguration",
            "ChatInputBarConfiguration",
            "ChatWindowConfiguration",
        ],
    ),
];

impl Scope<'_> {
    pub(super) fn refuse_engine_child(&self, parent: Instance, name: &[u8]) -> Result<()> {
        let class = self.class_of(parent).name;
        let is_listed =
            |(owner, names): &(&str, &[&str])| *owner == class && names.iter().any(|it| it.as_bytes() == name);
        let owner = match name {
            b"Animate" if self.player_of(parent).is_some() => "Character",
            _ if BY_CLASS.iter().any(is_listed) => class,
            _ => return Ok(()),
        };
        if self.tree().find_child(parent, name).is_some() {
            return Ok(());
        }
        Err(self.gap(format!("{owner}.{}", String::from_utf8_lossy(name))))
    }
}

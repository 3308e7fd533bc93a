//! A message typed into the chat bar. Channels need the engine.

use super::{acting_player, check, core_gui, finish};
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Text;
use crate::vm::{Result, Ret};

/// The children that Roblox gives `TextChatService`.
const DEFAULT_CHAT: [&str; 6] = [
    "TextChannels",
    "TextChatCommands",
    "BubbleChatConfiguration",
    "ChannelTabsConfiguration",
    "ChatInputBarConfiguration",
    "ChatWindowConfiguration",
];

pub fn bind(api: &mut Api) {
    api.class("TextChatService")
        .on_missing_child(|scope, this, name| scope.refuse_child_among(this, name, &DEFAULT_CHAT));
    api.class("Player").events_on_request(&["Chatted"]);
    api.class("TextChatCommand").events_on_request(&["Triggered"]);
    api.class("TextSource").stored("UserId", 0.0);
}

pub fn say(scope: &Scope) -> Result<Ret> {
    let (player, message) = (acting_player(scope)?, scope.arg::<Text>(1)?);
    check(scope, "chat as", player, &[(!core_gui::is_shown(scope, "Chat"), "the Chat CoreGui is off")])?;
    let user_id = scope.value_of(player, keys::USER_ID)?;
    let command = command_for(scope, &message);
    scope.here_and_across(move |scope| match command {
        Some(command) => {
            let source = scope.create_with("TextSource", &[("UserId", user_id.clone())]).ok();
            scope.fire_requested(command, "Triggered", &[source.into(), message.clone().into()]);
        }
        None => scope.fire_requested(player, "Chatted", &[message.clone().into()]),
    });
    finish(scope)
}

fn command_for(scope: &Scope, message: &[u8]) -> Option<Instance> {
    let (word, tree) = (message.split(|&byte| byte == b' ').next().filter(|word| !word.is_empty())?, scope.tree());
    let has_alias = |command, alias| tree.get_stored::<Text>(command, alias).is_some_and(|alias| *alias == *word);
    tree.subtree(scope.find_service("TextChatService")?).find(|&it| {
        tree.node(it).class.name == "TextChatCommand"
            && tree.flag(it, keys::ENABLED)
            && (has_alias(it, keys::PRIMARY_ALIAS) || has_alias(it, keys::SECONDARY_ALIAS))
    })
}

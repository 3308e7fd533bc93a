//! The one list of calls whose only effect is seen, heard or logged. They check their leading
//! arguments and succeed. Whatever would read their effect back is still a gap.

use crate::engine::datatypes::enum_arg;
use crate::engine::reflection::{Class, Enum};
use crate::engine::world::Scope;
use crate::vm::{Kind, Result, Ret};

/// Class, method, and the types of the arguments that it requires.
const CALLS: &[(&str, &str, &[&str])] = &[
    ("AnalyticsService", "FireCustomEvent", &[]),
    ("AnalyticsService", "FireEvent", &["string"]),
    ("AnalyticsService", "FireInGameEconomyEvent", &[]),
    ("AnalyticsService", "FireLogEvent", &[]),
    ("AnalyticsService", "FirePlayerProgressionEvent", &[]),
    ("AnalyticsService", "LogCustomEvent", &["Player", "string"]),
    ("AnalyticsService", "LogEconomyEvent", &["Player", "AnalyticsEconomyFlowType", "string", "number", "number"]),
    ("AnalyticsService", "LogFunnelStepEvent", &["Player", "string"]),
    ("AnalyticsService", "LogOnboardingFunnelStepEvent", &["Player", "number"]),
    ("AnalyticsService", "LogProgressionCompleteEvent", &["Player", "string", "number"]),
    ("AnalyticsService", "LogProgressionEvent", &["Player", "string", "AnalyticsProgressionType", "number"]),
    ("AnalyticsService", "LogProgressionFailEvent", &["Player", "string", "number"]),
    ("AnalyticsService", "LogProgressionStartEvent", &["Player", "string", "number"]),
    ("Beam", "SetTextureOffset", &[]),
    ("ChangeHistoryService", "SetWaypoint", &["string"]),
    ("Chat", "SetBubbleChatSettings", &[]),
    ("ContextActionService", "SetDescription", &["string", "string"]),
    ("ContextActionService", "SetImage", &["string", "string"]),
    ("ContextActionService", "SetPosition", &["string", "UDim2"]),
    ("ContextActionService", "SetTitle", &["string", "string"]),
    ("GuiService", "SetGameplayPausedNotificationEnabled", &["boolean"]),
    ("GuiService", "SetInspectMenuEnabled", &["boolean"]),
    ("HapticEffect", "Play", &[]),
    ("HapticEffect", "Stop", &[]),
    ("HapticService", "SetMotor", &["UserInputType", "VibrationMotor"]),
    ("ParticleEmitter", "Clear", &[]),
    ("ParticleEmitter", "Emit", &["number?"]),
    ("ReplicatedFirst", "RemoveDefaultLoadingScreen", &[]),
    ("SoundService", "PlayLocalSound", &["Sound"]),
    ("SoundService", "SetListener", &["ListenerType"]),
    ("StarterGui", "SetCore", &["core setting"]),
    ("TeleportService", "SetTeleportGui", &["Instance"]),
    ("TextChatService", "DisplayBubble", &["Instance", "string"]),
    ("Trail", "Clear", &[]),
];

/// What Roblox documents for `SetCore`. Its own scripts may register more.
const CORE_SETTINGS: &[&str] = &[
    "AddAvatarContextMenuOption",
    "AvatarContextMenuEnabled",
    "AvatarContextMenuTarget",
    "AvatarContextMenuTheme",
    "BadgesNotificationsActive",
    "ChatActive",
    "ChatBarDisabled",
    "ChatMakeSystemMessage",
    "ChatWindowPosition",
    "ChatWindowSize",
    "CoreGuiChatConnections",
    "DevConsoleVisible",
    "PointsNotificationsActive",
    "PromptBlockPlayer",
    "PromptSendFriendRequest",
    "PromptUnblockPlayer",
    "PromptUnfriend",
    "RemoveAvatarContextMenuOption",
    "ResetButtonCallback",
    "SendNotification",
    "TopbarEnabled",
];

fn required(class: &str, method: &str) -> Option<&'static [&'static str]> {
    let is_it = |call: &&(&str, &str, _)| call.0 == class && call.1.eq_ignore_ascii_case(method);
    CALLS.iter().find(is_it).map(|call| call.2)
}

pub fn lists(class: &str, method: &str) -> bool {
    required(class, method).is_some()
}

/// Ends the call, if it is on the list.
pub fn call(scope: &Scope, class: &str, method: &str) -> Option<Result<Ret>> {
    required(class, method).map(|types| check(scope, types))
}

fn check(scope: &Scope, types: &[&str]) -> Result<Ret> {
    for (&expected, index) in types.iter().zip(2..) {
        match expected {
            "string" => _ = scope.arg::<Vec<u8>>(index)?,
            "number" => _ = scope.arg::<f64>(index)?,
            "number?" => _ = scope.opt::<f64>(index)?,
            "core setting" => {
                let name: String = scope.arg(index)?;
                if !CORE_SETTINGS.contains(&&*name) {
                    return Err(scope.gap(format!("StarterGui.SetCore({name})")));
                }
            }
            "boolean" => scope.expect(index, Kind::Boolean)?,
            _ if Class::named(expected.as_bytes()).is_some() => _ = scope.arg_of_class(index, expected)?,
            _ if Enum::named(expected.as_bytes()).is_some() => _ = enum_arg(scope, index, expected)?,
            _ if scope.type_name(index) == expected => {}
            _ => return Err(scope.bad_argument(index, expected)),
        }
    }
    scope.ret(())
}

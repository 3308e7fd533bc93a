//! `plugin/`, as the instances that Studio is given.

use rbx_dom_weak::types::Enum;
use rbx_dom_weak::{InstanceBuilder, WeakDom};

use crate::lanes::roblox::MARKER;

/// The folder of `ServerStorage` that holds [`library`] in a launched Studio.
pub const LIBRARY: &str = "PeriluneStudio";

const ORDER: &str = include_str!("../../../../plugin/order.luau");
const ERRORS: &str = include_str!("../../../../plugin/errors.luau");
const SERVER_CONTEXT: u32 = 1;
const CLIENT_CONTEXT: u32 = 2;

fn folder(name: &str, children: impl IntoIterator<Item = InstanceBuilder>) -> InstanceBuilder {
    InstanceBuilder::new("Folder").with_name(name).with_children(children)
}

pub fn script(class: &str, name: &str, source: &str) -> InstanceBuilder {
    InstanceBuilder::new(class).with_name(name).with_property("Source", source)
}

/// The modules that run with a plugin's rights.
pub fn library() -> InstanceBuilder {
    let modules = [
        ("attached", include_str!("../../../../plugin/attached.luau")),
        ("edit", include_str!("../../../../plugin/edit.luau")),
        ("launched", include_str!("../../../../plugin/launched.luau")),
        ("link", include_str!("../../../../plugin/link.luau")),
        ("order", ORDER),
    ];
    let plugin = folder("plugin", modules.map(|(name, source)| script("ModuleScript", name, source)));
    folder(LIBRARY, [plugin, folder("harness", [script("ModuleScript", "marker", MARKER)])])
}

/// The Scripts that run the harness in a playtest, from `ReplicatedStorage`.
pub fn runner() -> InstanceBuilder {
    let running_in =
        |context, name, source| script("Script", name, source).with_property("RunContext", Enum::from_u32(context));
    folder(
        "PeriluneRunner",
        [
            InstanceBuilder::new("RemoteEvent").with_name("Relay"),
            InstanceBuilder::new("RemoteFunction").with_name("TakeErrors"),
            script("ModuleScript", "errors", ERRORS),
            script("ModuleScript", "order", ORDER),
            running_in(SERVER_CONTEXT, "server", include_str!("../../../../plugin/server.luau")),
            running_in(CLIENT_CONTEXT, "client", include_str!("../../../../plugin/client.luau")),
        ],
    )
}

/// For `ReplicatedFirst`, where it hears a client's errors before the game's other scripts start.
pub fn listener() -> InstanceBuilder {
    script("LocalScript", "PeriluneListener", "require(script.errors)").with_child(script(
        "ModuleScript",
        "errors",
        ERRORS,
    ))
}

/// An `.rbxm` file.
pub fn model(root: InstanceBuilder) -> Vec<u8> {
    let (dom, mut bytes) = (WeakDom::new(root), Vec::new());
    rbx_binary::to_writer(&mut bytes, &dom, &[dom.root_ref()]).expect("folders and scripts can be written");
    bytes
}

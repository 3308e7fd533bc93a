//! The functions of `@lune/roblox` that say where Studio is installed, and who is signed in to it.

use std::env;
use std::path::{Path, PathBuf};

use crate::os::studio::{COOKIE_NAME, Install, auth_cookie, plugin_folder};
use crate::vm::{Error, Lua, Result};

/// Lune and Rojo read it too.
const PATH_VARIABLE: &str = "ROBLOX_STUDIO_PATH";

type Part = fn(Install) -> Option<PathBuf>;

const PATHS: [(&str, Part); 4] = [
    ("studioApplicationPath", |install| Some(install.executable)),
    ("studioContentPath", |install| Some(install.resources()?.join("content"))),
    ("studioBuiltinPluginPath", |install| Some(install.resources()?.join("BuiltInPlugins"))),
    // Under WSL the variable names a Studio for Windows, and this is Lune's answer.
    ("studioPluginPath", |_| plugin_folder().or_else(|| Some(env::home_dir()?.join("AppData/Local/Roblox/Plugins")))),
];

fn find(part: Part) -> Result<PathBuf> {
    let (install, remedy) = match env::var_os(PATH_VARIABLE) {
        Some(path) => (Install::at(Path::new(&path)), format!("{PATH_VARIABLE} is {path:?}, where it is not")),
        None => (Install::find(), format!("install it, or set {PATH_VARIABLE} to its folder")),
    };
    install.and_then(part).ok_or_else(|| Error::Message(format!("Roblox Studio was not found: {remedy}")))
}

pub fn bind(lua: &Lua, module: i32) {
    for (name, part) in PATHS {
        lua.set_function(module, name, move |lua| lua.ret(&*find(part)?.to_string_lossy()));
    }
    lua.set_function(module, "getAuthCookie", |lua| {
        let is_raw = lua.opt(1)? == Some(true);
        let as_header = |value| format!("{COOKIE_NAME}={value}; Domain=.roblox.com");
        lua.ret(if is_raw { auth_cookie() } else { auth_cookie().map(as_header) })
    });
}

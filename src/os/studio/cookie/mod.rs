//! The cookie with which Studio is signed in to Roblox.
//!
//! Each system keeps it in its own store, and older versions of Studio kept it elsewhere. Linux has no store.

#[cfg(any(target_os = "macos", all(test, unix)))]
mod macos;
#[cfg(windows)]
mod windows;

pub const COOKIE_NAME: &str = ".ROBLOSECURITY";

/// The cookie's value. The `ROBLOSECURITY` variable outranks Studio's.
pub fn auth_cookie() -> Option<String> {
    std::env::var("ROBLOSECURITY").ok().or_else(stored_by_studio)
}

fn stored_by_studio() -> Option<String> {
    cfg_select! {
        windows => windows::stored_cookie(),
        target_os = "macos" => macos::stored_cookie(&std::env::home_dir()?),
        _ => None,
    }
}

/// Older versions of Studio stored `SEC::<YES>,EXP::<date>,COOK::<value>`.
#[cfg(any(windows, target_os = "macos", test))]
fn value_in_old_record(record: &str) -> Option<String> {
    let field = record.split(',').find_map(|field| field.strip_prefix("COOK::"))?;
    Some(field.strip_prefix('<')?.strip_suffix('>')?.to_owned())
}

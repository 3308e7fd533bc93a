//! Studio's cookie on Windows: in the Credential Manager, or for older versions in the registry.
#![expect(unsafe_code, reason = "these Windows calls have no safe binding")]

use std::{ptr, slice};

use windows_sys::Win32::Security::Credentials::{CRED_TYPE_GENERIC, CredFree, CredReadW};
use winreg::RegKey;
use winreg::enums::HKEY_CURRENT_USER;

use super::{COOKIE_NAME, value_in_old_record};

const CREDENTIAL_PREFIX: &str = "https://www.roblox.com:RobloxStudioAuth";
const OLD_KEY: &str = r"Software\Roblox\RobloxStudioBrowser\roblox.com";

pub fn stored_cookie() -> Option<String> {
    // A Studio that knows several accounts keeps a cookie for each, and the id of the current one.
    credential("userid")
        .and_then(|user| credential(&format!("{COOKIE_NAME}{user}")))
        .or_else(|| credential(COOKIE_NAME))
        .or_else(in_registry)
}

fn credential(name: &str) -> Option<String> {
    let target: Vec<u16> = format!("{CREDENTIAL_PREFIX}{name}\0").encode_utf16().collect();
    let mut found = ptr::null_mut();
    // SAFETY: `target` ends in a zero. After a success `found` is valid until it is freed, and has a blob of that size.
    let bytes = unsafe {
        if CredReadW(target.as_ptr(), CRED_TYPE_GENERIC, 0, &mut found) == 0 {
            return None;
        }
        let bytes = match (*found).CredentialBlobSize {
            0 => Vec::new(),
            size => slice::from_raw_parts((*found).CredentialBlob, size as usize).to_vec(),
        };
        CredFree(found.cast());
        bytes
    };
    String::from_utf8(bytes).ok()
}

fn in_registry() -> Option<String> {
    let key = RegKey::predef(HKEY_CURRENT_USER).open_subkey(OLD_KEY).ok()?;
    value_in_old_record(&key.get_value::<String, _>(COOKIE_NAME).ok()?)
}

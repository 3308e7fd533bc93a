//! Stores a made-up cookie wherever a version of Studio would.

use windows_sys::Win32::Security::Credentials::{CRED_PERSIST_SESSION, CRED_TYPE_GENERIC, CREDENTIALW, CredWriteW};
use winreg::RegKey;
use winreg::enums::HKEY_CURRENT_USER;

use crate::os::studio::auth_cookie;

fn store_credential(name: &str, value: &str) {
    let mut target: Vec<u16> = format!("https://www.roblox.com:RobloxStudioAuth{name}\0").encode_utf16().collect();
    let credential = CREDENTIALW {
        Type: CRED_TYPE_GENERIC,
        Persist: CRED_PERSIST_SESSION,
        TargetName: target.as_mut_ptr(),
        UserName: target.as_mut_ptr(),
        CredentialBlob: value.as_ptr().cast_mut(),
        CredentialBlobSize: value.len() as u32,
        ..Default::default()
    };
    // SAFETY: `target` ends in a zero, and the blob has the size given and is only read.
    assert_ne!(unsafe { CredWriteW(&credential, 0) }, 0);
}

pub fn is_found_in_each_store() {
    assert!(auth_cookie().is_none(), "somebody is signed in here, and would be signed out");
    let key = RegKey::predef(HKEY_CURRENT_USER).create_subkey(r"Software\Roblox\RobloxStudioBrowser\roblox.com");
    key.unwrap().0.set_value(".ROBLOSECURITY", &"SEC::<YES>,EXP::<2050-01-01T00:00:00Z>,COOK::<oldest>").unwrap();
    assert_eq!(auth_cookie().unwrap(), "oldest");
    store_credential(".ROBLOSECURITY", "single");
    store_credential("userid", "2");
    store_credential(".ROBLOSECURITY1", "first");
    assert_eq!(auth_cookie().unwrap(), "single");
    store_credential(".ROBLOSECURITY2", "second");
    assert_eq!(auth_cookie().unwrap(), "second");
    println!("ok: finds Studio's cookie");
}

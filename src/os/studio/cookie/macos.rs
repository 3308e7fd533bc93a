//! Studio's cookie on macOS: in its `.binarycookies` file, or for older versions in its preferences.

use std::ffi::CStr;
use std::fs;
use std::path::Path;

use super::{COOKIE_NAME, value_in_old_record};

const COOKIE_FILE: &str = "Library/HTTPStorages/com.Roblox.RobloxStudio.binarycookies";
const PREFERENCES: &str = "Library/Preferences/com.roblox.RobloxStudioBrowser.plist";

/// Where a cookie's record says at which offset its name starts, and its value.
const NAME_FIELD: usize = 20;
const VALUE_FIELD: usize = 28;

pub fn stored_cookie(home: &Path) -> Option<String> {
    in_cookie_file(&home.join(COOKIE_FILE)).or_else(|| in_preferences(&home.join(PREFERENCES)))
}

fn in_cookie_file(path: &Path) -> Option<String> {
    let file = fs::read(path).ok()?;
    let cookies: Vec<_> = pages(&file)?.into_iter().flat_map(cookies_in).collect();
    let named = |wanted: &str| cookies.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value);
    // A Studio that knows several accounts keeps a cookie for each, and the id of the current one.
    let of_current_user = || named(&format!("/RobloxStudioAuth/{COOKIE_NAME}{}", named("/RobloxStudioAuth/userid")?));
    named(COOKIE_NAME).or_else(of_current_user).map(str::to_owned)
}

/// The file is `cook`, the number of pages, the size of each, and then the pages. Only these numbers are big-endian.
fn pages(file: &[u8]) -> Option<Vec<&[u8]>> {
    let (count, rest) = file.strip_prefix(b"cook")?.split_first_chunk()?;
    let (sizes, mut rest) = rest.split_at_checked(4 * u32::from_be_bytes(*count) as usize)?;
    let sizes = sizes.as_chunks().0.iter().map(|size| u32::from_be_bytes(*size) as usize);
    Some(sizes.map_while(|size| rest.split_off(..size)).collect())
}

/// Names with their values. A page is a tag, the number of records, the offset of each, and then the records.
fn cookies_in(page: &[u8]) -> impl Iterator<Item = (&str, &str)> {
    let count = number_at(page, 4).unwrap_or(0);
    (0..count).map_while(|index| number_at(page, 8 + 4 * index)).filter_map(|start| {
        // A record starts with its own size.
        let record = page.get(start..start + number_at(page, start)?)?;
        let text = |field| CStr::from_bytes_until_nul(record.get(number_at(record, field)?..)?).ok()?.to_str().ok();
        text(NAME_FIELD).zip(text(VALUE_FIELD))
    })
}

fn number_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn in_preferences(path: &Path) -> Option<String> {
    let preferences = plist::Value::from_file(path).ok()?.into_dictionary()?;
    let (_, record) = preferences.iter().find(|(key, _)| key.ends_with("ROBLOSECURITY"))?;
    value_in_old_record(record.as_string()?)
}

/// These run on Linux too, where the binary never reads such files.
#[cfg(test)]
mod tests {
    use super::*;

    fn record(name: &str, value: &str) -> Vec<u8> {
        let (mut header, mut texts) = ([0; 14], String::new());
        for (offset, text) in header[4..].iter_mut().zip([".roblox.com", name, "/", value]) {
            *offset = 56 + texts.len() as u32;
            texts += &format!("{text}\0");
        }
        header[0] = 56 + texts.len() as u32;
        [header.map(u32::to_le_bytes).as_flattened(), texts.as_bytes()].concat()
    }

    fn page(cookies: &[(&str, &str)]) -> Vec<u8> {
        let (mut header, mut records) = (vec![0x1_0000, cookies.len()], Vec::new());
        for (name, value) in cookies {
            header.push(12 + 4 * cookies.len() + records.len());
            records.extend(record(name, value));
        }
        header.into_iter().chain([0]).flat_map(|number| (number as u32).to_le_bytes()).chain(records).collect()
    }

    fn cookie_file(pages: &[Vec<u8>]) -> Vec<u8> {
        let numbers = [pages.len()].into_iter().chain(pages.iter().map(Vec::len));
        let numbers = numbers.flat_map(|number| (number as u32).to_be_bytes());
        b"cook".iter().copied().chain(numbers).chain(pages.concat()).collect()
    }

    fn cookie_among(files: &[(&str, &[u8])]) -> Option<String> {
        let home = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = home.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        stored_cookie(home.path())
    }

    #[test]
    fn a_single_account_outranks_the_current_one_of_several() {
        let several = page(&[
            ("/RobloxStudioAuth/.ROBLOSECURITY1", "first"),
            ("/RobloxStudioAuth/userid", "2"),
            ("/RobloxStudioAuth/.ROBLOSECURITY2", "second"),
        ]);
        let both = cookie_file(&[several.clone(), page(&[("other", "x"), (".ROBLOSECURITY", "single")])]);
        assert_eq!(cookie_among(&[(COOKIE_FILE, &both)]).unwrap(), "single");
        assert_eq!(cookie_among(&[(COOKIE_FILE, &cookie_file(&[several]))]).unwrap(), "second");
        assert_eq!(cookie_among(&[]), None);
    }

    #[test]
    fn a_damaged_cookie_file_gives_way_to_the_preferences() {
        let mut preferences = Vec::new();
        let entry = ("roblox·com.·ROBLOSECURITY", "SEC::<YES>,EXP::<2050-01-01T00:00:00Z>,COOK::<old>");
        plist::Value::Dictionary([entry].into_iter().collect()).to_writer_binary(&mut preferences).unwrap();
        let read = |file: &[u8]| cookie_among(&[(COOKIE_FILE, file), (PREFERENCES, &preferences)]).unwrap();

        let file = cookie_file(&[page(&[(".ROBLOSECURITY", "new")])]);
        assert_eq!(read(&file), "new");
        for position in 0..file.len() {
            assert_eq!(read(&file[..position]), "old");
            let mut damaged = file.clone();
            damaged[position] = 0xff;
            assert!(["new", "old"].contains(&read(&damaged).as_str()), "byte {position}");
        }
    }
}

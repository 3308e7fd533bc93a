//! Roblox's binary and XML formats, which places and models share.

use rbx_dom_weak::WeakDom;
use rbx_types::Attributes;
use rbx_xml::{DecodeOptions, DecodePropertyBehavior, EncodeOptions, EncodePropertyBehavior};

use super::reader_panic::catch_quietly;
use super::validation;

#[derive(Clone, Copy)]
pub enum Format {
    Binary,
    Xml,
}

const BINARY_MAGIC: &[u8] = b"<roblox!";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Must pass before either format's reader sees `bytes`. Gives what to read in their place, if anything.
pub(super) fn check_counts(bytes: &[u8]) -> Result<Option<Vec<u8>>, String> {
    let checked = if bytes.starts_with(BINARY_MAGIC) {
        validation::unpack_if_sound(bytes).map(Some)
    } else {
        let may_be_xml = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_start().starts_with(b"<");
        (!may_be_xml || validation::are_sound_in_xml(bytes)).then_some(None)
    };
    checked.ok_or_else(|| "it is cut short or damaged".into())
}

/// Keeps the classes and properties that the reflection database lacks.
pub fn decode(bytes: &[u8]) -> Result<WeakDom, String> {
    let unpacked = check_counts(bytes)?;
    let read = catch_quietly(|| match &unpacked {
        Some(unpacked) => rbx_binary::from_reader(&unpacked[..]).map_err(|error| error.to_string()),
        None => {
            let options = DecodeOptions::new().property_behavior(DecodePropertyBehavior::ReadUnknown);
            rbx_xml::from_reader(bytes, options).map_err(|error| error.to_string())
        }
    });
    read.unwrap_or_else(|_| Err("it is damaged".into()))
}

pub fn decode_attributes(bytes: &[u8]) -> Option<Attributes> {
    validation::are_sound_in_attributes(bytes).then(|| Attributes::from_reader(bytes).ok())?
}

/// A file of the root's children.
pub fn encode(dom: &WeakDom, format: Format) -> Result<Vec<u8>, String> {
    let (mut bytes, tops) = (Vec::new(), dom.root().children());
    match format {
        Format::Binary => rbx_binary::to_writer(&mut bytes, dom, tops).map_err(|error| error.to_string())?,
        Format::Xml => {
            let options = EncodeOptions::new().property_behavior(EncodePropertyBehavior::WriteUnknown);
            rbx_xml::to_writer(&mut bytes, dom, tops, options).map_err(|error| error.to_string())?;
        }
    }
    Ok(bytes)
}

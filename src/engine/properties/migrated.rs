//! Properties that Roblox has replaced with newer ones, such as `Image` with `ImageContent`. The
//! reflection database names the replacement, and each old one works as a view of it.

use rbx_reflection::{DataType, PropertyMigration};
use rbx_types::VariantType;

use crate::engine::core::world::Scope;
use crate::engine::datatypes::{BrickColor, Color3, Content, Font};
use crate::engine::dom::reflection::{Api, PropertyBinding};
use crate::engine::dom::value::{Text, Value};
use crate::event::Gap;

type Convert = fn(Value) -> Option<Value>;

pub fn bind(api: &mut Api) {
    api.migration = Some(binding);
}

/// `None` if the old value cannot be worked out from the new one.
fn binding(declared: &DataType, migration: &'static PropertyMigration) -> Option<PropertyBinding> {
    let (to_new, to_old): (Convert, Convert) = match (declared, declared.ty()) {
        (DataType::Enum("Font"), _) => {
            (|old| Font::from_enum(old.get()?).map(Into::into), |new| Some(new.get::<Font>()?.to_enum().into()))
        }
        (_, VariantType::BrickColor) => (
            |old| Some(old.get::<BrickColor>()?.color().into()),
            |new| Some(BrickColor::nearest(new.get::<Color3>()?).into()),
        ),
        (_, VariantType::ContentId) => {
            (|old| Some(Content::from_uri(old.get()?).into()), |new| Some(uri(&new)?.into()))
        }
        (_, VariantType::Int64) => (
            |old| Some(Content::from_asset_id(old.get::<f64>()? as i64).into()),
            |new| Some(uri(&new)?.to_string().trim_start_matches("rbxassetid://").parse().unwrap_or(0.0_f64).into()),
        ),
        (_, VariantType::UDim) => (Some, Some),
        _ => return None,
    };
    let targets = migration.new_property_names();
    // `CornerRadius` sets all four corners, and reads the top left.
    let source = targets.iter().find(|name| name.starts_with("TopLeft")).or(targets.first())?;
    let get = move |scope: &Scope, this| {
        to_old(scope.read_named(this, source)?).ok_or_else(|| scope.gap(Gap::named(*source)))
    };
    let set = move |scope: &Scope, this, value| match to_new(value) {
        Some(new) => targets.iter().try_for_each(|target| scope.write_named(this, target, new.clone())),
        None => Ok(()),
    };
    Some(PropertyBinding {
        get: Some(Box::leak(Box::new(get))),
        set: Some(Box::leak(Box::new(set))),
        sources: vec![source],
        ..PropertyBinding::default()
    })
}

fn uri(content: &Value) -> Option<Text> {
    content.get().map(|content| if let Content::Uri(uri) = content { uri } else { Text::default() })
}

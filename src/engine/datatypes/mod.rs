//! Roblox's datatypes, as `reference/engine/datatypes` documents them.
//!
//! Each is a Rust type that implements [`Datatype`], which lists its constructors, fields, methods and operators.
//! [`install`] turns those lists into a global and a metatable, once for each VM. Scripts then hold a value as a small
//! userdata, and engine code uses the same Rust type directly.
//!
//! Two kinds are not userdata, so that they need no allocation: `Vector3` is Luau's native vector, and enums are
//! handles.

mod brick_color;
mod cframe;
mod color3;
mod content;
mod curve_keys;
mod date_format;
mod date_time;
pub mod enums;
mod faces;
mod font;
mod instance_list;
mod int16;
pub mod members;
mod number_text;
mod physical_properties;
mod query_params;
mod random;
mod raycast_result;
mod records;
mod regions;
mod sequences;
mod shared_table;
mod standalone;
mod udim;
mod unique_id;
mod vector2;
mod vector3;

pub use brick_color::BrickColor;
pub use cframe::CFrame;
pub use color3::Color3;
pub use content::Content;
pub use curve_keys::{FloatCurveKey, RotationCurveKey, ValueCurveKey};
pub use date_time::DateTime;
pub use enums::enum_arg;
pub use faces::{Axes, Faces, SecurityCapabilities};
pub use font::Font;
pub use instance_list::InstanceList;
pub use int16::{Int16, Region3int16, Vector2int16, Vector3int16};
pub use members::Datatype;
pub use physical_properties::PhysicalProperties;
pub use query_params::{CatalogSearchParams, OverlapParams, QueryParams, RaycastParams};
pub use random::Random;
pub use raycast_result::RaycastResult;
pub use records::{DockWidgetPluginGuiInfo, Path2DControlPoint, PathWaypoint, TweenInfo};
pub use regions::{Ray, Rect, Region3};
pub use sequences::{
    ColorSequence, ColorSequenceKeypoint, NumberRange, NumberSequence, NumberSequenceKeypoint, Sequence,
};
pub use shared_table::SharedTable;
pub use udim::{UDim, UDim2};
pub use unique_id::UniqueId;
pub use vector2::Vector2;

use super::core::world::Scope;
use super::dom::value::Value;
use crate::event::Gap;
use crate::vm::{Lua, UserData};

macro_rules! datatypes {
    ($($name:ident),* $(,)?) => {
        #[repr(u8)]
        enum Tag { $($name),* }

        $(impl UserData for $name {
            const TAG: u8 = Tag::$name as u8 + 1;
            const NAME: &'static str = stringify!($name);
        })*

        fn install_userdata(lua: &Lua) {
            $(members::install::<$name>(lua);)*
        }

        /// Whichever datatype is in a slot.
        pub fn read_any(lua: &Lua, index: i32) -> Option<Value> {
            match lua.userdata_tag(index)? {
                $($name::TAG => lua.read::<$name>(index).map(Value::from),)*
                _ => None,
            }
        }
    };
}

datatypes!(
    Axes,
    BrickColor,
    CFrame,
    CatalogSearchParams,
    Color3,
    ColorSequence,
    ColorSequenceKeypoint,
    Content,
    DateTime,
    DockWidgetPluginGuiInfo,
    Faces,
    FloatCurveKey,
    Font,
    NumberRange,
    NumberSequence,
    NumberSequenceKeypoint,
    OverlapParams,
    Path2DControlPoint,
    PathWaypoint,
    PhysicalProperties,
    Random,
    Ray,
    RaycastParams,
    RaycastResult,
    Rect,
    Region3,
    Region3int16,
    RotationCurveKey,
    SecurityCapabilities,
    SharedTable,
    TweenInfo,
    UDim,
    UDim2,
    UniqueId,
    ValueCurveKey,
    Vector2,
    Vector2int16,
    Vector3int16,
);

pub fn install(lua: &Lua) {
    install_userdata(lua);
    vector3::install(lua);
    // A user's identity comes from Roblox's servers.
    members::set_library(
        lua,
        "User",
        &[
            ("fromId", |lua| Err(Scope::of(lua)?.gap(Gap::of("User", "fromId")))),
            ("fromString", |lua| Err(Scope::of(lua)?.gap(Gap::of("User", "fromString")))),
        ],
        |_| {},
    );
}

//! What is for sale. Only the items that a test has described are known.

use rustc_hash::FxHashMap;

use super::{SERVICE, round_trip};
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::FromValue;
use crate::event::Gap;
use crate::vm::{Kind, Result, Ret};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Product(i64),
    Pass(i64),
    Asset(i64),
}

#[derive(Default)]
struct Catalog(FxHashMap<Item, Payload>);

impl Item {
    /// From a control's arguments: a kind at `index`, and then an id.
    pub fn from_args(scope: &Scope, index: i32) -> Result<Self> {
        match (scope.arg(index)?, scope.arg(index + 1)?) {
            ("product", id) => Ok(Self::Product(id)),
            ("pass", id) => Ok(Self::Pass(id)),
            ("asset", id) => Ok(Self::Asset(id)),
            _ => Err(scope.bad_argument(index, "kind of item")),
        }
    }

    pub fn kind_and_id(self) -> (&'static str, i64) {
        match self {
            Self::Product(id) => ("product", id),
            Self::Pass(id) => ("pass", id),
            Self::Asset(id) => ("asset", id),
        }
    }

    pub fn info(self, scope: &Scope) -> Option<Payload> {
        scope.world.states.get::<Catalog>().borrow().0.get(&self).cloned()
    }

    pub fn detail<T: FromValue>(self, scope: &Scope, name: &str) -> Option<T> {
        let Payload::Dictionary(entries) = self.info(scope)? else { return None };
        entries.into_iter().find_map(|entry| match entry {
            (key, Payload::Value(value)) if *key == *name.as_bytes() => value.get(),
            _ => None,
        })
    }
}

pub fn bind(api: &mut Api) {
    api.class(SERVICE).method("GetProductInfo", product_info).method("GetProductInfoAsync", product_info);
}

/// Takes an item and its info.
pub fn describe(scope: &Scope) -> Result<Ret> {
    let (item, info) = (Item::from_args(scope, 1)?, payload::copy(scope, 3)?);
    scope.world.states.get::<Catalog>().borrow_mut().0.insert(item, info);
    scope.ret(())
}

fn product_info(scope: &Scope, this: Instance) -> Result<Ret> {
    let id = scope.arg(2)?;
    let (item, remedy) = match if scope.kind(3) == Kind::Nil { "Asset" } else { enum_arg(scope, 3, "InfoType")?.name() }
    {
        "Product" => (Item::Product(id), "world.marketplace.describeProduct describes it"),
        "GamePass" => (Item::Pass(id), "world.marketplace.describePass describes it"),
        "Asset" => (Item::Asset(id), "world.marketplace.describeAsset describes it"),
        other => return Err(scope.gap(Gap::of(SERVICE, "GetProductInfoAsync").when(other))),
    };
    scope.look_up(this, round_trip(scope), remedy, move |scope| item.info(scope))
}

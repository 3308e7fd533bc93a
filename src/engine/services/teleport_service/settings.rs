//! The values that a client keeps for the places that it teleports to.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::engine::core::world::Scope;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::value::Text;
use crate::event::Gap;
use crate::vm::{Kind, Result};

#[derive(Default)]
struct Settings(FxHashMap<Text, Payload>);

pub fn bind(api: &mut Api) {
    api.class("TeleportService")
        .method("SetTeleportSetting", |scope, _| {
            let (settings, name) = (settings(scope, "SetTeleportSetting")?, scope.arg(2)?);
            let is_plain =
                scope.kind(3) == Kind::Table || matches!(&*scope.type_name(3), "boolean" | "number" | "string");
            if !is_plain {
                return Err(scope.gap(Gap::of("TeleportService", "SetTeleportSetting")));
            }
            settings.borrow_mut().0.insert(name, payload::copy(scope, 3)?);
            scope.ret(())
        })
        .method("GetTeleportSetting", |scope, _| {
            let value = settings(scope, "GetTeleportSetting")?.borrow().0.get(&scope.arg::<Text>(2)?).cloned();
            scope.ret(value.as_ref())
        });
}

fn settings(scope: &Scope, member: &str) -> Result<Rc<RefCell<Settings>>> {
    if scope.is_client() { Ok(scope.realm.states.get()) } else { Err(scope.gap(Gap::of("TeleportService", member))) }
}

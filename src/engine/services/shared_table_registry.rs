//! `SharedTableRegistry`.

use rustc_hash::FxHashMap;

use crate::engine::datatypes::SharedTable;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::value::Text;

#[derive(Default)]
struct Registry(FxHashMap<Text, SharedTable>);

pub fn bind(api: &mut Api) {
    api.class("SharedTableRegistry")
        .method("GetSharedTable", |scope, _| {
            let table = scope.realm.states.get::<Registry>().borrow_mut().0.entry(scope.arg(2)?).or_default().clone();
            scope.ret(table)
        })
        .method("SetSharedTable", |scope, _| {
            let (registry, name) = (scope.realm.states.get::<Registry>(), scope.arg::<Text>(2)?);
            match scope.opt(3)? {
                Some(table) => registry.borrow_mut().0.insert(name, table),
                None => registry.borrow_mut().0.remove(&name),
            };
            scope.ret(())
        });
}

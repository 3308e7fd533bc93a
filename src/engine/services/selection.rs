//! `Selection`, which only plugins may use. It starts empty.

use indexmap::IndexSet;

use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret};

#[derive(Default)]
struct Selected(IndexSet<Instance>);

pub fn bind(api: &mut Api) {
    api.class("Selection")
        .events(&["SelectionChanged"])
        .method("Get", |scope, _| scope.ret(Vec::from_iter(scope.realm.states.get::<Selected>().borrow().0.clone())))
        .method("Set", |scope, this| change(scope, this, |_, given| given))
        .method("Add", |scope, this| change(scope, this, |old, given| old | &given))
        .method("Remove", |scope, this| change(scope, this, |old, given| old - &given));
}

type Combine = fn(&IndexSet<Instance>, IndexSet<Instance>) -> IndexSet<Instance>;

fn change(scope: &Scope, this: Instance, combine: Combine) -> Result<Ret> {
    let given = scope.items::<Instance>(2).ok_or_else(|| scope.bad_argument(2, "array of Instances"))?;
    let selected = scope.realm.states.get::<Selected>();
    let new = combine(&selected.borrow().0, given.into_iter().collect());
    if selected.replace(Selected(new)).0 != selected.borrow().0 {
        scope.fire_event(this, "SelectionChanged", &[]);
    }
    scope.ret(())
}

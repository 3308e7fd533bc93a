//! The controls through which a test reads and writes saved data. They take no time, and use no request budget.

use super::backend::{Address, Backend};
use super::contents::{self, value_of};
use super::store::Store;
use super::{id_arg, scope_arg};
use crate::engine::core::world::Scope;
use crate::vm::{Kind, Result, Ret};

/// From the arguments `(name, key, scope?, isOrdered?)`.
fn address(scope: &Scope) -> Result<Address> {
    Store::new(id_arg(scope, 1, scope.is_truthy(4))?, Some(scope_arg(scope, 3)?)).address(scope.arg(2)?)
}

pub fn read(scope: &Scope) -> Result<Ret> {
    let found = scope.world.states.get::<Backend>().borrow().latest(&address(scope)?);
    scope.ret(value_of(&found).map(|saved| &saved.value))
}

/// The value comes after the address. Nil removes the key.
pub fn write(scope: &Scope) -> Result<Ret> {
    let address = address(scope)?;
    let checked = || contents::checked(scope, &address.store, 5, contents::metadata_of(scope, None));
    let contents = (scope.kind(5) != Kind::Nil).then(checked).transpose()?;
    scope.world.states.get::<Backend>().borrow_mut().write(scope, &address, contents)?;
    scope.ret(())
}

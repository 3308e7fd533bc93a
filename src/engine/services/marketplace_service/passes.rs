//! Who owns which pass, and what each realm remembers of that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Item;
use super::{SERVICE, UserId, round_trip};
use crate::engine::core::clock::{Ticks, to_ticks};
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::vm::{Result, Ret};

/// Roblox says "several minutes".
const CACHE_SECONDS: f64 = 300.0;

/// The owners of each pass that has been sold or given.
#[derive(Default)]
struct Owned(FxHashMap<i64, FxHashSet<UserId>>);

/// By user and pass: the answer, and when it expires.
#[derive(Default)]
struct Cache(FxHashMap<UserId, FxHashMap<i64, (bool, Ticks)>>);

pub fn bind(api: &mut Api) {
    api.class(SERVICE).method("UserOwnsGamePassAsync", |scope, this| {
        let (user, pass) = (scope.arg(2)?, scope.arg(3)?);
        let cached = scope.realm.states.get::<Cache>().borrow().0.get(&user).and_then(|it| it.get(&pass).copied());
        match cached {
            Some((owns, expiry)) if scope.world.clock.now() < expiry => scope.ret(owns),
            _ => scope.look_up(this, round_trip(scope), "world.marketplace.describePass describes it", move |scope| {
                let is_known = scope.world.states.get::<Owned>().borrow().0.contains_key(&pass);
                (is_known || Item::Pass(pass).info(scope).is_some()).then(|| refresh(scope, user, pass).into())
            }),
        }
    });
}

/// Brings this realm's cache up to date, and says whether the user owns the pass.
pub fn refresh(scope: &Scope, user: UserId, pass: i64) -> bool {
    let owns = scope.world.states.get::<Owned>().borrow().0.get(&pass).is_some_and(|it| it.contains(&user));
    let expiry = scope.world.clock.now() + to_ticks(CACHE_SECONDS);
    scope.realm.states.get::<Cache>().borrow_mut().0.entry(user).or_default().insert(pass, (owns, expiry));
    owns
}

pub fn forget(scope: &Scope, user: UserId) {
    scope.realm.states.get::<Cache>().borrow_mut().0.remove(&user);
}

/// False if the user had it already.
pub fn give(scope: &Scope, user: UserId, pass: i64) -> bool {
    scope.world.states.get::<Owned>().borrow_mut().0.entry(pass).or_default().insert(user)
}

/// Takes a user and a pass, which is bought outside the game.
pub fn give_pass(scope: &Scope) -> Result<Ret> {
    give(scope, scope.arg(1)?, scope.arg(2)?);
    scope.ret(())
}

//! Who owns which pass, and what each realm remembers of that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{SERVICE, UserId, look_up};
use crate::engine::clock::{Ticks, to_ticks};
use crate::engine::reflection::Api;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

/// Roblox says "several minutes".
const CACHE_SECONDS: f64 = 300.0;

#[derive(Default)]
struct Owned(FxHashSet<(UserId, i64)>);

/// By user and pass: the answer, and when it expires.
#[derive(Default)]
struct Cache(FxHashMap<UserId, FxHashMap<i64, (bool, Ticks)>>);

pub fn bind(api: &mut Api) {
    api.class(SERVICE).method("UserOwnsGamePassAsync", |scope, _| {
        let (user, pass) = (scope.arg(2)?, scope.arg(3)?);
        let cached = scope.realm.states.get::<Cache>().borrow().0.get(&user).and_then(|it| it.get(&pass).copied());
        match cached {
            Some((owns, expiry)) if scope.world.clock.now() < expiry => scope.ret(owns),
            _ => look_up(scope, move |scope| refresh(scope, user, pass).into()),
        }
    });
}

/// Brings this realm's cache up to date, and says whether the user owns the pass.
pub fn refresh(scope: &Scope, user: UserId, pass: i64) -> bool {
    let owns = scope.world.states.get::<Owned>().borrow().0.contains(&(user, pass));
    let expiry = scope.world.clock.now() + to_ticks(CACHE_SECONDS);
    scope.realm.states.get::<Cache>().borrow_mut().0.entry(user).or_default().insert(pass, (owns, expiry));
    owns
}

pub fn forget(scope: &Scope, user: UserId) {
    scope.realm.states.get::<Cache>().borrow_mut().0.remove(&user);
}

/// False if the user had it already.
pub fn give(scope: &Scope, user: UserId, pass: i64) -> bool {
    scope.world.states.get::<Owned>().borrow_mut().0.insert((user, pass))
}

/// Takes a user and a pass, which is bought outside the game.
pub fn give_pass(scope: &Scope) -> Result<Ret> {
    give(scope, scope.arg(1)?, scope.arg(2)?);
    scope.ret(())
}

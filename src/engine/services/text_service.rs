//! Text filtering, in `TextService` and `Chat`. Roblox does not say what it would hide, so this hides the words that a
//! test lists with `world.filterWords`.

use super::players::is_in_server;
use crate::engine::cloud::lookups::{answer, gap_unless};
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Text;
use crate::event::Gap;
use crate::vm::{Kind, Result, Ret, fail};

#[derive(Default)]
struct Words(Option<Vec<Text>>);

struct Filtered(Text);

pub fn bind(api: &mut Api) {
    api.class("TextService").method("FilterStringAsync", |scope, _| {
        let (text, sender) = (filter(scope, Gap::of("TextService", "FilterStringAsync"))?, scope.arg(3)?);
        if scope.kind(4) != Kind::Nil {
            enum_arg(scope, 4, "TextFilterContext")?;
        }
        if !is_in_server(scope, sender) {
            return fail(format!("FilterStringAsync: user {sender} is not in this server"));
        }
        answer(scope, scope.attach(scope.create_with("TextFilterResult", &[])?, Filtered(text)))
    });
    api.class("TextFilterResult")
        .method("GetNonChatStringForBroadcastAsync", result)
        .method("GetNonChatStringForUserAsync", |scope, this| scope.arg::<i64>(2).and_then(|_| result(scope, this)));
    api.class("Chat")
        .method("FilterStringForBroadcast", |scope, _| {
            scope.arg_of_class(3, "Player")?;
            answer(scope, filter(scope, Gap::of("Chat", "FilterStringForBroadcast"))?)
        })
        .method("FilterStringAsync", |scope, _| {
            scope.arg_of_class(3, "Player").and(scope.arg_of_class(4, "Player"))?;
            answer(scope, filter(scope, Gap::of("Chat", "FilterStringAsync"))?)
        });
}

fn result(scope: &Scope, this: Instance) -> Result<Ret> {
    answer(scope, scope.attached::<Filtered>(this)?.0.clone())
}

fn filter(scope: &Scope, member: Gap) -> Result<Text> {
    let (mut text, words) = (scope.arg::<Vec<u8>>(2)?, scope.world.states.get::<Words>());
    let words = words.borrow();
    let gap = || match scope.is_client() {
        true => scope.gap(member.when("on a client")),
        false => scope.gap(gap_unless(member, "world.filterWords is called")),
    };
    for word in words.0.as_ref().filter(|_| !scope.is_client()).ok_or_else(gap)? {
        for start in 0..text.len() {
            if let Some(found) = text.get_mut(start..start + word.len()).filter(|it| it.eq_ignore_ascii_case(word)) {
                found.fill(b'#');
            }
        }
    }
    Ok(text.as_slice().into())
}

pub fn set_words(scope: &Scope) -> Result<Ret> {
    let words = scope.items(1).ok_or_else(|| scope.bad_argument(1, "a list of words"))?;
    scope.world.states.get::<Words>().borrow_mut().0 = Some(words);
    scope.ret(())
}

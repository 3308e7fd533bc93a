//! `Players`, on a server that nobody has joined.

use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::value::Value;

pub fn bind(api: &mut Api) {
    api.class("Players")
        .stored("LocalPlayer", Value::Nil)
        .method("GetPlayers", |scope, _| scope.ret(Vec::<Instance>::new()))
        .method("GetPlayerByUserId", |scope, _| scope.arg::<f64>(2).and_then(|_| scope.ret(Value::Nil)))
        .method("GetPlayerFromCharacter", |scope, _| scope.opt::<Instance>(2).and_then(|_| scope.ret(Value::Nil)));
    api.class("Teams").method("GetTeams", |scope, this| {
        let tree = scope.tree();
        scope.ret(tree.node(this).children().filter(|&child| tree.node(child).class.name == "Team").collect::<Vec<_>>())
    });
}

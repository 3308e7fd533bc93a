//! Finding children, descendants and ancestors.

use crate::engine::reflection::{Api, Class};
use crate::engine::services::space::{check_none_fallen, check_not_fallen};
use crate::engine::tree::{Instance, Node, Tree};
use crate::engine::world::Scope;
use crate::vm::{Result, Ret, fail};

type ClassTest = fn(&Class, &[u8]) -> bool;

const HAS_CLASS: ClassTest = |class, wanted| class.name.as_bytes() == wanted;
const IS_A: ClassTest = |class, wanted| class.is_a(wanted);

pub fn bind(api: &mut Api) {
    api.class("Instance")
        .method("GetChildren", children)
        .method("children", children)
        .method("GetDescendants", descendants)
        .method("GetFullName", |scope, this| scope.ret(scope.full_name(this)))
        .method("FindFirstChild", |scope, this| {
            let name = scope.arg(2)?;
            scope.refuse_engine_child(this, name)?;
            find_below(scope, this, scope.is_truthy(3), |tree, parent| tree.find_child(parent, name))
        })
        .method("FindFirstChildOfClass", |scope, this| find_child(scope, this, false, HAS_CLASS))
        .method("FindFirstChildWhichIsA", |scope, this| find_child(scope, this, scope.is_truthy(3), IS_A))
        .method("FindFirstDescendant", |_, _| fail("FindFirstDescendant is not enabled"))
        .method("FindFirstAncestor", |scope, this| {
            let name: &[u8] = scope.arg(2)?;
            find_above(scope, scope.parent_of(this), |node| **node.name() == *name)
        })
        .method("FindFirstAncestorOfClass", |scope, this| find_ancestor(scope, this, HAS_CLASS))
        .method("FindFirstAncestorWhichIsA", |scope, this| find_ancestor(scope, this, IS_A))
        .method("GetActor", |scope, this| find_above(scope, Some(this), |node| node.class.is_a("Actor")))
        .method("IsDescendantOf", |scope, this| scope.ret(is_below(scope, this, scope.instance_arg(2)?)?))
        .method("IsAncestorOf", |scope, this| scope.ret(is_below(scope, scope.instance_arg(2)?, this)?));
}

fn children(scope: &Scope, this: Instance) -> Result<Ret> {
    let children: Vec<_> = scope.tree().node(this).children().collect();
    list(scope, this, children)
}

fn descendants(scope: &Scope, this: Instance) -> Result<Ret> {
    let descendants: Vec<_> = scope.tree().subtree(this).skip(1).collect();
    list(scope, this, descendants)
}

fn list(scope: &Scope, root: Instance, below: Vec<Instance>) -> Result<Ret> {
    scope.note_streamed(&below);
    check_none_fallen(scope, root, &below)?;
    scope.ret(below)
}

/// Refuses to vouch for what a search found, if Roblox might not have it there.
pub fn check_found(scope: &Scope, found: Instance) -> Result<()> {
    scope.note_streamed(&[found]);
    check_not_fallen(scope, found)
}

fn is_below(scope: &Scope, instance: Instance, ancestor: Instance) -> Result<bool> {
    let is_below = instance != ancestor && scope.is_inside(instance, ancestor);
    if is_below {
        check_not_fallen(scope, instance)?;
    }
    Ok(is_below)
}

fn find_child(scope: &Scope, this: Instance, recursive: bool, test: ClassTest) -> Result<Ret> {
    let wanted = scope.arg(2)?;
    find_below(scope, this, recursive, |tree, parent| tree.children_where(parent, |class| test(class, wanted)).next())
}

/// A recursive search tries all of an instance's children before it goes into any of them.
fn find_below(
    scope: &Scope,
    this: Instance,
    recursive: bool,
    among_children: impl Fn(&Tree, Instance) -> Option<Instance>,
) -> Result<Ret> {
    let found = if recursive {
        scope.tree().subtree(this).find_map(|parent| among_children(&scope.tree(), parent))
    } else {
        among_children(&scope.tree(), this)
    };
    found.map_or(Ok(()), |found| check_found(scope, found))?;
    scope.ret(found)
}

fn find_ancestor(scope: &Scope, this: Instance, test: ClassTest) -> Result<Ret> {
    let wanted = scope.arg(2)?;
    find_above(scope, scope.parent_of(this), |node| test(node.class, wanted))
}

fn find_above(scope: &Scope, start: Option<Instance>, is_wanted: impl Fn(&Node) -> bool) -> Result<Ret> {
    let tree = scope.tree();
    scope.ret(tree.ancestry(start).find(|&ancestor| is_wanted(tree.node(ancestor))))
}

//! Wearing an `Accessory`, whose handle is welded to the limb that has an attachment of the same name.

use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, Class};
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::Result;

const WELD: &str = "AccessoryWeld";

pub fn bind(api: &mut Api) {
    // The only error here is a gap, which is already in the journal.
    api.class("Accessory").after_move(|scope, it| _ = moved(scope, it.instance));
    api.class("Humanoid")
        .method("GetAccessories", |scope, this| scope.ret(worn(scope, this)))
        .method("RemoveAccessories", |scope, this| {
            scope.ret(worn(scope, this).into_iter().try_for_each(|accessory| scope.destroy(accessory))?)
        })
        .method("AddAccessory", |scope, this| {
            let accessory = scope.arg_of_class(2, "Accessory")?;
            // Roblox says that a client only sometimes makes the weld.
            let character = scope.parent_of(this).filter(|_| !scope.is_client());
            let character = character.ok_or_else(|| scope.gap(Gap::of("Humanoid", "AddAccessory")))?;
            scope.ret(scope.set_parent(accessory, Some(character))?)
        });
}

fn worn(scope: &Scope, humanoid: Instance) -> Vec<Instance> {
    scope.children_of_class(scope.parent_of(humanoid), "Accessory")
}

fn moved(scope: &Scope, accessory: Instance) -> Result<()> {
    let Some(handle) = scope.part_named(accessory, "Handle").filter(|_| !scope.is_client()) else { return Ok(()) };
    let old_weld = scope.tree().find_child(handle, WELD.as_bytes());
    if let Some(weld) = old_weld {
        scope.force_destroy(weld);
    }
    let Some(character) = scope.parent_of(accessory).filter(|&it| scope.humanoid_in(it).is_some()) else {
        return Ok(());
    };
    let limbs = scope.children_of_class(Some(character), "BasePart");
    let sockets = limbs.into_iter().flat_map(|limb| scope.children_of_class(Some(limb), "Attachment"));
    let mut pairs = sockets.filter_map(|socket| {
        let own = scope.tree().find_child(handle, scope.tree().node(socket).name())?;
        scope.class_of(own).is_a("Attachment").then_some((own, socket))
    });
    let Some((own, socket)) = pairs.next() else {
        // A real avatar has more attachments than the simulator's body of blocks, so Roblox might have found a match.
        if scope.player_of(character).is_some() {
            return Err(
                scope.gap(Gap::of("Humanoid", "AddAccessory").when("with no attachment that the character has"))
            );
        }
        return Ok(());
    };
    let weld = scope.create(Class::of("Weld"));
    scope.rename(weld, WELD.into());
    for (part, offset, attachment) in [(keys::PART0, keys::C0, own), (keys::PART1, keys::C1, socket)] {
        scope.write(weld, offset, scope.value_of(attachment, keys::CFRAME)?)?;
        scope.write(weld, part, scope.parent_of(attachment))?;
    }
    scope.set_parent(weld, Some(handle))
}

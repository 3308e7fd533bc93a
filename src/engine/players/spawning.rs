//! Where a new character stands, by the rules on the `SpawnLocation` page.

use glam::Vec3;
use rand::RngExt;

use crate::engine::datatypes::CFrame;
use crate::engine::scheduler::Queue;
use crate::engine::services::space;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::Result;

/// Stands the character on the middle of a spawn, or on the origin if there is none.
pub fn place(scope: &Scope, player: Instance, character: Instance) -> Result<()> {
    let spawn = choose(scope, player)?;
    let ground = spawn.map_or(Ok(Vec3::ZERO), |spawn| top_and_bottom(scope, spawn).map(|ends| ends.0))?;

    let parts: Vec<_> = scope.tree().subtree(character).filter(|&it| scope.class_of(it).is_a("BasePart")).collect();
    let Some(root) = scope.part_named(character, "HumanoidRootPart").or(parts.first().copied()) else { return Ok(()) };
    let mut feet = top_and_bottom(scope, root)?.1;
    for &part in &parts {
        feet.y = feet.y.min(top_and_bottom(scope, part)?.1.y);
    }
    for part in parts {
        let frame: CFrame = scope.get(part, "CFrame")?;
        scope.store_named(part, "CFrame", CFrame { position: frame.position + (ground - feet), ..frame })?;
    }
    space::note_spawn(scope, character, root);

    let seconds = spawn.map_or(Ok(0.0), |spawn| scope.get(spawn, "Duration"))?;
    if seconds > 0.0 {
        let shield = scope.add_child(character, "ForceField", "ForceField");
        scope.after_here(Queue::Task, seconds, move |scope| scope.force_destroy(shield));
    }
    Ok(())
}

fn top_and_bottom(scope: &Scope, part: Instance) -> Result<(Vec3, Vec3)> {
    let (middle, half) =
        (scope.get::<CFrame>(part, "CFrame")?.position, scope.get::<Vec3>(part, "Size")? * Vec3::Y / 2.0);
    Ok((middle + half, middle - half))
}

fn choose(scope: &Scope, player: Instance) -> Result<Option<Instance>> {
    let Some(workspace) = scope.find_service("Workspace") else { return Ok(None) };
    let color = scope.read_named(player, "TeamColor")?;
    let is_on = |spawn, name| scope.get(spawn, name).unwrap_or(false);
    let is_open = |&spawn: &Instance| {
        let is_for_team =
            || !is_on(player, "Neutral") && scope.read_named(spawn, "TeamColor").is_ok_and(|it| it == color);
        scope.is_inside(spawn, workspace) && is_on(spawn, "Enabled") && (is_on(spawn, "Neutral") || is_for_team())
    };
    if let Some(chosen) = scope.reference(player, "RespawnLocation").filter(is_open) {
        return Ok(Some(chosen));
    }
    let spawns: Vec<_> = scope.tree().spawn_locations().into_iter().filter(is_open).collect();
    Ok((!spawns.is_empty()).then(|| spawns[scope.world.random.borrow_mut().random_range(0..spawns.len())]))
}

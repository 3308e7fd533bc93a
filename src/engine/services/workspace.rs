//! `Workspace`.

use glam::Vec3;

use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::vm::Result;

const STUDS_PER_VOXEL: f32 = 4.0;

pub fn bind(api: &mut Api) {
    api.class("Terrain")
        .method("CellCornerToWorld", |scope, _| scope.ret(cell_arg(scope)? * STUDS_PER_VOXEL))
        .method("CellCenterToWorld", |scope, _| scope.ret((cell_arg(scope)? + 0.5) * STUDS_PER_VOXEL))
        .method("WorldToCell", |scope, _| scope.ret((scope.arg::<Vec3>(2)? / STUDS_PER_VOXEL).floor()));
    api.class("Workspace")
        .method("GetServerTimeNow", |scope, _| scope.ret(scope.world.clock.unix_time()))
        .getter("DistributedGameTime", &[], |scope, _| Ok(scope.uptime()))
        .getter("Terrain", &[], |scope, this| {
            let tree = scope.tree();
            Ok(tree.node(this).children().find(|&child| tree.node(child).class.name == "Terrain"))
        })
        .method("PGSIsEnabled", |scope, _| scope.ret(true))
        .stored("FilteringEnabled", true);
}

fn cell_arg(scope: &Scope) -> Result<Vec3> {
    Ok(Vec3::new(scope.arg(2)?, scope.arg(3)?, scope.arg(4)?).trunc())
}

//! `Workspace`.

use crate::engine::reflection::Api;

const STUDS_A_VOXEL: f32 = 4.0;

pub fn bind(api: &mut Api) {
    api.class("Terrain")
        .method("WorldToCell", |scope, _| scope.ret((scope.arg::<glam::Vec3>(2)? / STUDS_A_VOXEL).floor()));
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

//! What becomes of a game's saves when its server stops. The services themselves are specified in `tests/engine`.

use crate::support::Project;

#[test]
fn a_request_already_sent_outlives_its_server_and_a_later_step_does_not() {
    let script = r#"
        local store = game:GetService("DataStoreService"):GetDataStore("coins")
        task.spawn(store.SetAsync, store, "sent", 1)
        store:UpdateAsync("reading", function() return 1 end)"#;
    let test = r#"
        local world = require("@perilune").world
        world.dataStores.slow(4)
        world.boot()
        world.shutdown()
        task.wait(20)
        print(world.dataStores.read("coins", "sent"), world.dataStores.read("coins", "reading"))"#;
    let tree = r#"{ "$className": "DataModel", "ServerScriptService": { "$path": "server" } }"#;
    Project::with_test(test)
        .file("default.project.json", format!(r#"{{ "name": "g", "tree": {tree} }}"#))
        .file("server/Save.server.luau", script)
        .test(&["-v"])
        .passes(1)
        .has("1 nil");
}

//! Mistakes with servers and purchases. What works is specified in `tests/engine`.

use crate::support::{Project, Run};

fn run(body: &str) -> Run {
    let prelude = "local world = require('@perilune').world local server, shop = world.server(), world.marketplace \
                   local market = game:GetService('MarketplaceService')";
    Project::with_test(&format!("{prelude} {body}")).test(&[])
}

#[test]
fn misuse_is_explained() {
    for (body, error) in [
        ("server.crash() server.run(print)", "server 2 has stopped"),
        ("server.shutdown() server.crash()", "server 2 has already stopped"),
        ("server.crash() server.join()", "this server has shut down"),
        ("task.delay(1, server.crash) server.run(task.wait, 5)", "server 2 crashed before it answered"),
        ("task.delay(1, server.crash) server.join().run(task.wait, 5)", "lost its server before it answered"),
        ("server.run(task.defer, error, 'over there') task.wait()", "over there"),
        ("shop.accept(server.join())", "no purchase prompt open"),
        ("shop.buyProduct(server.join(), 5)", "product 5 has no price"),
        ("shop.buyPass(server.join(), 'five')", "an id must be a whole number"),
        ("shop.buyPass(7, 5)", "a buyer is a client or a Player"),
        ("local gone = server.join() gone.leave() shop.buyPass(gone, 5)", "not a player who is in the game"),
    ] {
        run(body).fails_with(error);
    }
}

#[test]
fn what_only_roblox_knows_of_the_shop_needs_the_engine() {
    run("market:GetProductInfo(5)").exits(4).has("MarketplaceService.GetProductInfo");
    run("local it = require('@perilune').network.player() \
         market:PromptGamePassPurchase(it, 1) market:PromptProductPurchase(it, 1)")
    .exits(4)
    .has("MarketplaceService.PromptProductPurchase");
}

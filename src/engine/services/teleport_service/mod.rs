//! `TeleportService`.
//!
//! There is no other place to go to, so a teleport is a gap until a test calls `world.teleports`. From then on each
//! teleport is added to the test's list. The player then leaves the server, or `TeleportInitFailed` fires if the test
//! asked for a failure.

mod settings;

use std::rc::Rc;

use super::players::id_of;
use crate::engine::cloud::lookups::{ROUND_TRIP, answer, gap_unless};
use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::{Api, EnumItem};
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::{Text, Value};
use crate::event::Gap;
use crate::vm::{Kind, Ref, Result, Ret, fail};

const MAX_PARTY: usize = 50;

#[derive(Clone)]
struct Permit {
    /// The test's list of teleports.
    log: Rc<Ref>,
    failure: Option<EnumItem>,
}

#[derive(Default)]
struct Permits(Option<Permit>);

struct TeleportData(Payload);

pub fn bind(api: &mut Api) {
    settings::bind(api);
    api.class("TeleportOptions")
        .method("SetTeleportData", |scope, this| {
            scope.attach(this, TeleportData(payload::copy(scope, 2)?));
            scope.ret(())
        })
        .method("GetTeleportData", |scope, this| scope.ret(&data_of(scope, this)));
    api.class("TeleportAsyncResult").stored("PrivateServerId", "").stored("ReservedServerAccessCode", "");
    api.class("TeleportService")
        .events_on_request(&["TeleportInitFailed"])
        .method("TeleportAsync", teleport_party)
        .method("Teleport", |scope, this| {
            let permit = permit(scope, "Teleport")?;
            let player = match scope.local_player() {
                Some(player) if scope.opt::<Instance>(3)?.is_none() => player,
                _ => scope.arg_of_class(3, "Player")?,
            };
            scope.opt::<Instance>(5)?;
            let options = scope.create_with("TeleportOptions", &[])?;
            if scope.arg_count() >= 4 {
                scope.attach(options, TeleportData(payload::copy(scope, 4)?));
            }
            scope.ret(send(scope, this, &permit, player, options, "".into())?)
        });
}

fn permit(scope: &Scope, member: &str) -> Result<Permit> {
    let permit = scope.world.states.get::<Permits>().borrow().0.clone();
    permit.ok_or_else(|| scope.gap(gap_unless(Gap::of("TeleportService", member), "world.teleports is called")))
}

fn data_of(scope: &Scope, options: Instance) -> Payload {
    scope.find_attached::<TeleportData>(options).map_or(Value::Nil.into(), |data| data.0.clone())
}

fn can_travel(data: &Payload) -> bool {
    !data.holds(&|it| matches!(it, Payload::Reference(_) | Payload::Value(Value::Instance(_))))
}

fn teleport_party(scope: &Scope, service: Instance) -> Result<Ret> {
    if scope.is_client() {
        return fail("TeleportAsync can only be called from the server");
    }
    let permit = permit(scope, "TeleportAsync")?;
    scope.expect(3, Kind::Table)?;
    let party = scope.items::<Instance>(3).unwrap_or_default();
    if !(1..=MAX_PARTY).contains(&party.len()) || party.iter().any(|&player| scope.link_to(player).is_none()) {
        return fail(format!("TeleportAsync takes from 1 to {MAX_PARTY} players who are in this server"));
    }
    let has_options = scope.opt::<Instance>(4)?.is_some();
    let options = if has_options {
        scope.arg_of_class(4, "TeleportOptions")?
    } else {
        scope.create_with("TeleportOptions", &[])?
    };
    let (mut code, job): (Text, Text) =
        (scope.get(options, keys::RESERVED_SERVER_ACCESS_CODE)?, scope.get(options, keys::SERVER_INSTANCE_ID)?);
    let reserves: bool = scope.get(options, keys::SHOULD_RESERVE_SERVER)?;
    if [reserves, !code.is_empty(), !job.is_empty()].into_iter().filter(|&is_set| is_set).count() > 1 {
        return fail("TeleportOptions may choose a server in only one way");
    }
    let mut private_id = String::new();
    if reserves {
        (code, private_id) = (scope.world.new_guid().as_str().into(), scope.world.new_guid());
    }
    party.into_iter().try_for_each(|player| send(scope, service, &permit, player, options, code.clone()))?;
    let result = [("ReservedServerAccessCode", code.into()), ("PrivateServerId", private_id.as_str().into())];
    answer(scope, has_options.then(|| scope.create_with("TeleportAsyncResult", &result)).transpose()?)
}

fn send(
    scope: &Scope,
    service: Instance,
    permit: &Permit,
    player: Instance,
    options: Instance,
    code: Text,
) -> Result<()> {
    let place: f64 = scope.arg(2)?;
    if place < 0.0 {
        return fail("Invalid placeId: it is below 0");
    }
    let (data, job) = (data_of(scope, options), scope.get(options, keys::SERVER_INSTANCE_ID)?);
    if !can_travel(&data) {
        return Err(
            scope.gap(Gap::of("TeleportService", "TeleportAsync").when("with an instance or a function in its data"))
        );
    }
    let unless_empty = |text: Text| Payload::from((!text.is_empty()).then_some(text));
    let entry = Payload::dictionary([
        ("userId", (id_of(scope, player)? as f64).into()),
        ("placeId", place.into()),
        ("data", data.clone()),
        ("accessCode", unless_empty(code.clone())),
        ("jobId", unless_empty(job.clone())),
    ]);
    scope.push(&*permit.log);
    let log = scope.top();
    scope.push(&entry);
    scope.set_item(log, scope.length(log) + 1);
    scope.pop(1);

    let failure = permit.failure;
    scope.server().after_here(Queue::Legacy, ROUND_TRIP * 2.0, move |server| {
        let Some(link) = server.link_to(player) else { return };
        let client = server.in_realm(link.client);
        let Some(result) = failure else { return client.leave() };
        for side in [server, &client] {
            // New options, with which a retry reaches the same server.
            let server = [("ReservedServerAccessCode", code.clone().into()), ("ServerInstanceId", job.clone().into())];
            let options = side.create_with("TeleportOptions", &server).ok();
            let options = options.map(|options| side.attach(options, TeleportData(data.clone())));
            let args = [player.into(), result.into(), result.name().into(), place.into(), options.into()];
            side.fire_requested(service, "TeleportInitFailed", &args);
        }
    });
    Ok(())
}

pub fn allow(scope: &Scope) -> Result<Ret> {
    scope.expect(1, Kind::Table)?;
    let permit = Permit { log: Rc::new(scope.hold(1)), failure: scope.opt(2)? };
    scope.world.states.get::<Permits>().borrow_mut().0 = Some(permit);
    scope.ret(())
}

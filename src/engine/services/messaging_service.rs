//! `MessagingService`.

use rustc_hash::FxHashMap;

use crate::engine::cloud::call::{Call, Service, draw, function_arg};
use crate::engine::cloud::faults::note_write;
use crate::engine::cloud::meter::Meter;
use crate::engine::cloud::saved::Saved;
use crate::engine::cloud::{players_here, servers};
use crate::engine::core::context::Context;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::signal::{Mode, Topic};
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

const MAX_TOPIC_LENGTH: usize = 80;
const MAX_MESSAGE_SIZE: usize = 1024;
const SUBSCRIBES_PER_MINUTE: usize = 240;
const DELIVERY_SECONDS: std::ops::Range<f64> = 0.1..1.0;
const MESSAGE: Topic = Topic::Event("Message");

/// One server's side.
#[derive(Default)]
struct Mailbox {
    /// Each is a topic, and a hidden object to which the callback is connected.
    subscriptions: Vec<(String, Instance)>,
    published: Meter,
    subscribed: Meter,
}

#[derive(Default)]
struct Received {
    by_topic: FxHashMap<String, Meter>,
    by_game: Meter,
}

pub fn bind(api: &mut Api) {
    api.class("MessagingService").method("PublishAsync", publish).method("SubscribeAsync", subscribe);
}

fn topic_arg(scope: &Scope) -> Result<String> {
    let topic: &str = scope.arg(2)?;
    if !(1..=MAX_TOPIC_LENGTH).contains(&topic.chars().count()) {
        return fail(format!("MessagingService: a topic must have between 1 and {MAX_TOPIC_LENGTH} characters"));
    }
    Ok(topic.into())
}

fn publish(scope: &Scope, _: Instance) -> Result<Ret> {
    let topic = topic_arg(scope)?;
    let call = Call::begin(scope, Service::Messaging, &topic, None)?;
    let data = match Saved::from_slot(scope, 3) {
        Some(data) if data.size <= MAX_MESSAGE_SIZE => data.value,
        Some(_) => return fail("MessagingService: the message is larger than 1kB"),
        None => return fail(format!("MessagingService: cannot publish this {}", scope.type_name(3))),
    };
    if !scope.realm.states.get::<Mailbox>().borrow_mut().published.admits(scope, 1, 600 + 240 * players_here(scope)) {
        return fail("MessagingService: this server has published too many messages in the last minute");
    }
    let message = Payload::dictionary([("Data", data), ("Sent", scope.world.clock.unix_time().floor().into())]);
    let serve = move |scope: &Scope| {
        note_write(scope);
        broadcast(scope, &topic, &message);
        Ok(())
    };
    call.exchange(scope, serve, |scope, _, ()| scope.ret(()))
}

fn subscribers(scope: &Scope, topic: &str) -> Vec<Instance> {
    let mailbox = scope.realm.states.get::<Mailbox>();
    let subscriptions = &mailbox.borrow().subscriptions;
    subscriptions.iter().filter(|it| it.0 == topic && scope.is_heard(it.1, &MESSAGE)).map(|it| it.1).collect()
}

/// Delivery is best effort, so a message beyond the limits on receiving is lost without a word.
fn broadcast(scope: &Scope, topic: &str, message: &Payload) {
    let (servers, received) = (servers(scope), scope.world.states.get::<Received>());
    let Received { by_topic, by_game } = &mut *received.borrow_mut();
    for server in &servers {
        let subscribers = subscribers(server, topic);
        if subscribers.is_empty()
            || !by_topic.entry(topic.into()).or_default().admits(scope, 1, 40 + 80 * servers.len())
            || !by_game.admits(scope, 1, 400 + 200 * servers.len())
        {
            continue;
        }
        // Roblox promises no order, so one message may overtake another.
        let (seconds, message) = (draw(scope, DELIVERY_SECONDS), message.clone());
        scope.on_behalf_of(Context { realm: server.realm_id(), ..Context::current(scope) }, |server| {
            server.after_for_caller(Queue::Task, seconds, move |server| {
                subscribers.into_iter().for_each(|it| server.fire(it, &MESSAGE, std::slice::from_ref(&message)));
            });
        });
    }
}

fn subscribe(scope: &Scope, _: Instance) -> Result<Ret> {
    let (topic, callback) = (topic_arg(scope)?, function_arg(scope, 3)?);
    let (call, mailbox) = (Call::begin(scope, Service::Messaging, &topic, None)?, scope.realm.states.get::<Mailbox>());
    if !mailbox.borrow_mut().subscribed.admits(scope, 1, SUBSCRIBES_PER_MINUTE) {
        return fail("MessagingService: this server has subscribed too often in the last minute");
    }
    let register = move |scope: &Scope, _: &Call, ()| {
        let subscriptions = &mut mailbox.borrow_mut().subscriptions;
        subscriptions.retain(|it| scope.is_heard(it.1, &MESSAGE));
        if subscriptions.len() >= 20 + 8 * players_here(scope) {
            return fail("MessagingService: this server has too many subscriptions");
        }
        let subscriber = scope.create_with("BindableEvent", &[])?;
        subscriptions.push((topic, subscriber));
        scope.push(callback);
        scope.ret(scope.connect_handler(subscriber, MESSAGE, scope.hold_top(), Mode::Serial))
    };
    call.exchange(scope, |_| Ok(()), register)
}

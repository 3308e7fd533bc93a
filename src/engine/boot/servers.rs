//! The servers that a world gains after its first, and how they end.

use crate::engine::clock::to_seconds;
use crate::engine::context::{FIRST_SERVER, RealmId};
use crate::engine::reflection::Api;
use crate::engine::reply;
use crate::engine::services::http_service::guid;
use crate::engine::tree::Tree;
use crate::engine::value::Text;
use crate::engine::world::{Phase, Scope};
use crate::vm::{Result, fail};

/// The default is that of the first server, which is not published.
#[derive(Default)]
struct Identity {
    number: u32,
    job_id: String,
    /// The world's game time when it started.
    started: f64,
}

#[derive(Default)]
struct ServersAdded(u32);

pub fn bind(api: &mut Api) {
    api.class("DataModel").getter("JobId", &[], |scope, _| {
        Ok(Text::from(scope.server().realm.states.get::<Identity>().borrow().job_id.as_str()))
    });
}

impl Scope<'_> {
    /// Starts a server from the place as it was loaded. It has not booted.
    pub fn add_server(&self) -> Result<RealmId> {
        let server = self.world.add_realm(Tree::new(self.world.template.clone()), |_| None)?;
        let added = self.world.states.get::<ServersAdded>();
        added.borrow_mut().0 += 1;
        self.in_realm(server).realm.states.get::<Identity>().replace(Identity {
            number: added.borrow().0 + 1,
            job_id: guid(self).to_lowercase(),
            started: to_seconds(self.world.clock.now()),
        });
        self.in_realm(server).make_known_services();
        Ok(server)
    }

    pub(in crate::engine) fn server_name(&self) -> String {
        match self.realm.id {
            FIRST_SERVER => "server".into(),
            _ => format!("server {}", self.realm.states.get::<Identity>().borrow().number),
        }
    }

    /// Seconds since this realm's server started.
    pub(in crate::engine) fn uptime(&self) -> f64 {
        self.world.clock.game_time() - self.server().realm.states.get::<Identity>().borrow().started
    }

    /// Stops this server and its clients at once. No script is told.
    pub fn crash(&self) -> Result<()> {
        if self.realm.phase.get() == Phase::Closed {
            return fail(format!("{} has already stopped", self.realm_name()));
        }
        for link in self.realm.clients.take() {
            self.disconnect_client(&link);
            self.in_realm(link.client).defer_here(|client| reply::fail_all_owed(client, "lost its server"));
        }
        self.close_server("crashed");
        Ok(())
    }

    /// `fate` is told to whoever still waits for an answer from this server.
    pub(super) fn close_server(&self, fate: &'static str) {
        self.realm.phase.set(Phase::Closed);
        if self.realm.id != FIRST_SERVER {
            self.world.live_realms.borrow_mut().retain(|&realm| realm != self.realm.id);
            self.defer_here(move |server| reply::fail_all_owed(server, fate));
        }
    }
}

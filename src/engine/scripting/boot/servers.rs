//! The servers that a world gains after its first, and how they end.

use crate::engine::core::clock::to_seconds;
use crate::engine::core::context::{FIRST_SERVER, RealmId};
use crate::engine::core::reply;
use crate::engine::core::world::{Phase, Scope};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Tree;
use crate::engine::dom::value::Text;
use crate::vm::{Result, fail};

/// What tells a server from the others. The first server has the default: an empty `JobId`, as in an unpublished place.
#[derive(Default)]
struct Identity {
    job_id: String,
    /// The world's game time when it started.
    started: f64,
}

pub fn bind(api: &mut Api) {
    api.class("DataModel").getter("JobId", &[], |scope, _| {
        Ok(Text::from(scope.server().realm.states.get::<Identity>().borrow().job_id.as_str()))
    });
}

impl Scope<'_> {
    /// Starts a server from the place as it was loaded. It has not booted.
    pub fn add_server(&self) -> Result<RealmId> {
        let server = self.world.add_realm(Tree::new(self.world.template.clone()), None)?;
        self.in_realm(server).realm.states.get::<Identity>().replace(Identity {
            job_id: self.world.new_guid().to_lowercase(),
            started: to_seconds(self.world.clock.now()),
        });
        self.in_realm(server).make_known_services();
        Ok(server)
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
        for link in self.links() {
            self.disconnect_client(&link);
            self.in_realm(link.client).defer_here(|client| reply::fail_all_owed(client, "lost its server"));
        }
        self.close_server("crashed");
        Ok(())
    }

    /// `fate`, such as "crashed", goes into the error of each call that still waits for this server's answer.
    pub(super) fn close_server(&self, fate: &'static str) {
        self.realm.phase.set(Phase::Closed);
        if self.realm.id != FIRST_SERVER {
            self.world.live_realms.borrow_mut().retain(|&realm| realm != self.realm.id);
            self.defer_here(move |server| reply::fail_all_owed(server, fate));
        }
    }
}

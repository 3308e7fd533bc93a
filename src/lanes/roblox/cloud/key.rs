//! Whether the API key can do what a run would ask of it.

use reqwest::Method;
use serde_json::{Value, json};

use super::OpenCloud;
use super::http::{Body, Call};
use super::payload::SAVE_PLACE;
use super::task::SCOPE;
use crate::cancellation::Cancellation;
use crate::config::Upload;
use crate::lanes::roblox::Stop;

const INTROSPECT: Call = Call { purpose: "check the key", scope: SCOPE, is_repeatable: true };
const FIX: &str = "edit the key under API Keys in the Creator Dashboard";

impl OpenCloud {
    /// Gives the scopes that a run needs, if the key has them all.
    pub fn check_key(&self, cancellation: &Cancellation) -> Result<Vec<&'static str>, Stop> {
        let body = json!({ "apiKey": self.account.key });
        let key =
            self.connect(cancellation)?.api(INTROSPECT, Method::POST, "api-keys/v1/introspect", &Body::Json(&body))?;
        if key["expired"] == true || key["enabled"] == false {
            return Err(Stop::broke("the API key has expired, or is disabled", FIX));
        }
        let universe = self.account.universe.to_string();
        let lists = |list: &Value, item: &str| list.as_array().is_some_and(|list| list.iter().any(|it| it == item));
        let is_granted = |needed: &&str| {
            let (name, operation) = needed.split_once(':').unwrap_or_default();
            key["scopes"].as_array().into_iter().flatten().any(|scope| {
                let ids = &scope["universeIds"];
                let is_here = ids.is_null() || lists(ids, "*") || lists(ids, &universe);
                scope["name"] == name && lists(&scope["operations"], operation) && is_here
            })
        };
        let saving = (self.settings.upload == Upload::Place).then_some(SAVE_PLACE.scope);
        let needed: Vec<_> = [SCOPE].into_iter().chain(saving).collect();
        match needed.iter().find(|scope| !is_granted(scope)) {
            Some(scope) => Err(Stop::broke(format!("the API key lacks {scope} for universe {universe}"), FIX)),
            None => Ok(needed),
        }
    }
}

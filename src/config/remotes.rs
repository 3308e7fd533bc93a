//! The `remotes` setting: remotes that a game expects to find, and that its project does not describe.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Value;

const CLASSES: [&str; 3] = ["RemoteEvent", "UnreliableRemoteEvent", "RemoteFunction"];

#[derive(Clone)]
pub struct Remote {
    /// Such as `ReplicatedStorage.Remotes`.
    pub parent: String,
    pub name: String,
    pub class: &'static str,
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct Remotes(pub Vec<Remote>);

impl TryFrom<BTreeMap<String, Value>> for Remotes {
    type Error = String;
    fn try_from(parents: BTreeMap<String, Value>) -> Result<Self, String> {
        let mut remotes = Self::default();
        parents.iter().try_for_each(|(parent, declared)| remotes.add(parent, declared))?;
        Ok(remotes)
    }
}

impl JsonSchema for Remotes {
    fn schema_name() -> Cow<'static, str> {
        "Remotes".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let name = json_schema!({ "description": "The name of a RemoteEvent.", "type": "string" });
        let classes = json_schema!({
            "description": "Names, each with its class.",
            "type": "object",
            "additionalProperties": { "enum": CLASSES },
        });
        let list = json_schema!({ "type": "array", "items": { "anyOf": [name, classes] } });
        json_schema!({ "type": "object", "additionalProperties": { "anyOf": [name, classes, list] } })
    }
}

impl Remotes {
    /// A bare name is a `RemoteEvent`, a table gives each name its class, and a list holds either.
    fn add(&mut self, parent: &str, declared: &Value) -> Result<(), String> {
        let mut push = |name: &str, class| self.0.push(Remote { parent: parent.into(), name: name.into(), class });
        match declared {
            Value::String(name) => push(name, CLASSES[0]),
            Value::Array(items) => items.iter().try_for_each(|item| self.add(parent, item))?,
            Value::Table(classes) => {
                for (name, class) in classes {
                    let class = CLASSES.into_iter().find(|known| class.as_str() == Some(known));
                    push(
                        name,
                        class.ok_or_else(|| {
                            format!("the remote {parent}.{name} must be one of {}", CLASSES.join(", "))
                        })?,
                    );
                }
            }
            _ => return Err(format!("the remotes of {parent} must be names, or tables from a name to a class")),
        }
        Ok(())
    }
}

//! Each DataModel of the fake is a world of the simulator. This answers what `studio.luau` asks.

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use rbx_dom_weak::types::{Ref, Variant};
use rbx_dom_weak::{InstanceBuilder, WeakDom, ustr};
use serde_json::{Map, Value, json};

use super::note;
use super::socket::Socket;

const STACK_SIZE: usize = 64 << 20;

#[derive(Clone)]
pub struct Window {
    pub place: Option<Vec<u8>>,
    pub plugin: Option<Vec<u8>>,
    pub facts: Value,
}

/// The simulator has no Studio services, so the scripts of `plugin/` and the recorder get a `game` that does.
fn read(bytes: &[u8]) -> WeakDom {
    let mut dom = rbx_binary::from_reader(bytes).unwrap();
    let is_ours = |id| {
        dom.ancestors_of(id)
            .any(|it| matches!(&*it.name, "PeriluneStudio" | "PeriluneRunner" | "PeriluneListener" | "recorder"))
    };
    let ours: Vec<_> = dom.descendants().map(|it| it.referent()).filter(|&id| is_ours(id)).collect();
    for id in ours {
        if let Some(Variant::String(source)) = dom.get_by_ref_mut(id).unwrap().properties.get_mut(&ustr("Source")) {
            source.insert_str(0, "local game = _G.fakeGame or game; ");
        }
    }
    dom
}

fn to_json(value: &Variant) -> Value {
    match value {
        Variant::String(text) => json!(text),
        Variant::BinaryString(bytes) => json!(String::from_utf8_lossy(bytes.as_ref())),
        Variant::Bool(flag) => json!(flag),
        Variant::Float64(number) => json!(number),
        Variant::Enum(item) => json!(item.to_u32()),
        Variant::Ref(target) => json!({ "id": target.to_string() }),
        Variant::Attributes(all) => all.iter().map(|(name, value)| (name, to_json(value))).collect(),
        other => panic!("the fake cannot build {other:?}"),
    }
}

/// Enough of an instance for the projects of these tests.
fn describe(dom: &WeakDom, id: Ref) -> Value {
    let instance = dom.get_by_ref(id).unwrap();
    let property = |name: &str| Some((name.to_owned(), to_json(instance.properties.get(&ustr(name))?)));
    let properties: Map<_, _> =
        ["Source", "Value", "Disabled", "RunContext"].into_iter().filter_map(property).collect();
    json!({
        "id": id.to_string(),
        "class": instance.class.as_str(),
        "name": instance.name,
        "properties": properties,
        "attributes": property("Attributes").map(|(_, all)| all),
        "children": Vec::from_iter(instance.children().iter().map(|&child| describe(dom, child))),
    })
}

impl Window {
    fn dom(&self) -> WeakDom {
        let mut dom = self.place.as_deref().map_or_else(|| WeakDom::new(InstanceBuilder::new("DataModel")), read);
        if let Some(mut plugin) = self.plugin.as_deref().map(read) {
            let home = dom.insert(dom.root_ref(), InstanceBuilder::new("SoundService"));
            plugin.transfer(plugin.root().children()[0], &mut dom, home);
        }
        dom
    }

    pub fn edit(&self) -> Result<Vec<u8>, String> {
        self.run(Value::Null)
    }

    fn run(&self, playtest: Value) -> Result<Vec<u8>, String> {
        let (window, sockets) = (self.clone(), Mutex::new(HashMap::<String, Socket>::new()));
        let ask = move |question: &str, bytes: &[u8]| {
            let (text, mut sockets) = (String::from_utf8_lossy(bytes), sockets.lock().unwrap());
            let (id, rest) = text.split_once(' ').unwrap_or((&text, ""));
            match question {
                "facts" => return json!([window.facts, playtest]).to_string().into(),
                "play" => return window.run(serde_json::from_slice(bytes).unwrap()).unwrap(),
                "poll" => return sockets[id].events.try_recv().unwrap_or_default().into(),
                "deserialize" => {
                    let dom = read(bytes);
                    return describe(&dom, dom.root().children()[0]).to_string().into();
                }
                "dial" => _ = sockets.insert(id.into(), Socket::dial(rest.into())),
                "send" => _ = sockets[id].outgoing.send(std::str::from_utf8(&bytes[id.len() + 1..]).unwrap().into()),
                "close" => _ = sockets.remove(id),
                "rest" => thread::sleep(Duration::from_millis(16)),
                "note" => note(&text),
                "crash" => std::process::exit(139),
                _ => panic!("no such question: {question}"),
            }
            Vec::new()
        };
        let dom = self.dom();
        let body = move || perilune::fake_roblox::run(dom, true, include_str!("studio.luau"), ask);
        thread::Builder::new().stack_size(STACK_SIZE).spawn(body).unwrap().join().unwrap()
    }
}

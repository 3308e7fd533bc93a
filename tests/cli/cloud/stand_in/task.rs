//! Running what was really sent, in the simulator: no Script starts, no player joins, and none of
//! perilune's libraries is there unless it was uploaded.

use std::sync::{Arc, Mutex};

use rbx_dom_weak::{InstanceBuilder, WeakDom, ustr};
use rbx_reflection::ClassTag;
use serde_json::Value;

pub struct Ended {
    /// What `task.luau` returned.
    pub ending: Value,
    pub output: Vec<u8>,
}

fn service(dom: &mut WeakDom, class: &str) -> rbx_dom_weak::types::Ref {
    let found = dom.root().children().iter().copied().find(|&child| dom.get_by_ref(child).unwrap().class == class);
    found.unwrap_or_else(|| dom.insert(dom.root_ref(), InstanceBuilder::new(class)))
}

/// The place that a test experience starts with, which is not empty.
pub fn host_place() -> Vec<u8> {
    let leftover =
        InstanceBuilder::new("ReplicatedStorage").with_child(InstanceBuilder::new("Folder").with_name("Shared"));
    let dom = WeakDom::new(InstanceBuilder::new("DataModel").with_child(leftover));
    let mut bytes = Vec::new();
    rbx_binary::to_writer(&mut bytes, &dom, dom.root().children()).unwrap();
    bytes
}

pub fn run(place: &[u8], input: Option<&[u8]>, is_http_enabled: bool, script: &str, mut facts: Value) -> Ended {
    let mut dom = rbx_binary::from_reader(place).unwrap();
    if is_http_enabled {
        let http = service(&mut dom, "HttpService");
        dom.get_by_ref_mut(http).unwrap().properties.insert(ustr("HttpEnabled"), true.into());
    }
    if let Some(model) = input.map(|bytes| rbx_binary::from_reader(bytes).unwrap()) {
        let classes = &rbx_reflection_database::get_bundled().classes;
        let is_refused = |class: &str| {
            [ClassTag::Service, ClassTag::NotCreatable].iter().any(|tag| classes[class].tags.contains(tag))
        };
        if let Some(refused) = model.descendants().skip(1).find(|instance| is_refused(&instance.class)) {
            facts["inputError"] = format!("cannot deserialize a {}", refused.class).into();
        }
        let storage = service(&mut dom, "ServerStorage");
        let holder = dom.insert(storage, InstanceBuilder::new("Folder").with_name("BinaryInput"));
        for top in model.clone_multiple_into_external(model.root().children(), &mut dom) {
            dom.transfer_within(top, holder);
        }
    }

    let (script, output) = (script.to_owned(), Arc::new(Mutex::new(Vec::new())));
    let slot = output.clone();
    let ask = move |name: &str, bytes: &[u8]| match name {
        "facts" => facts.to_string().into_bytes(),
        "script" => script.clone().into_bytes(),
        _ => std::mem::replace(&mut *slot.lock().unwrap(), bytes.to_vec()),
    };
    let ending = perilune::fake_roblox::run(dom, false, include_str!("task.luau"), ask).unwrap();
    Ended { ending: serde_json::from_slice(&ending).unwrap(), output: output.lock().unwrap().clone() }
}

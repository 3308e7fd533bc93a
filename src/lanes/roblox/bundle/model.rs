//! A bundle as a model, for `harness/mount.luau` to lay over a place that is already running.

use rbx_dom_weak::types::{Attributes, Ref, Variant};
use rbx_dom_weak::{Instance, InstanceBuilder, WeakDom, ustr};
use rbx_reflection::ClassTag;

use super::{Bundle, HARNESS, place_bytes};
use crate::lanes::roblox::Stop;
use crate::place::EMPTY_TERRAIN_BYTES;
use crate::syntax::has_member;

const CLASS_ATTRIBUTE: &str = "PeriluneClass";
/// The place's own contents of these are removed even if the project puts nothing there.
const EMPTIED_SERVICES: [&str; 5] =
    ["Workspace", "ReplicatedFirst", "ServerScriptService", "StarterGui", "StarterPack"];
/// Properties that change how code behaves, even if the code never reads them.
const FELT_PROPERTIES: [&str; 2] = ["SignalBehavior", "SmoothGrid"];
const CARRIED_PROPERTIES: [&str; 2] = ["Attributes", "Tags"];

fn is_creatable(instance: &Instance) -> bool {
    let class = rbx_reflection_database::get_bundled().classes.get(instance.class.as_str());
    class.is_none_or(|class| !class.tags.contains(&ClassTag::NotCreatable) && !class.tags.contains(&ClassTag::Service))
}

fn children<'a>(dom: &'a WeakDom, parent: &'a Instance) -> impl Iterator<Item = &'a Instance> {
    parent.children().iter().filter_map(|&child| dom.get_by_ref(child))
}

/// The services, and those of their children that Roblox makes itself.
fn fixed(dom: &WeakDom) -> impl Iterator<Item = &Instance> {
    children(dom, dom.root()).flat_map(|service| {
        let is_fixed =
            |child: &&Instance| !is_creatable(child) || child.class == "Camera" && service.class == "Workspace";
        children(dom, service).filter(is_fixed).chain([service])
    })
}

fn is_default(instance: &Instance, property: &str, value: &Variant) -> bool {
    let database = rbx_reflection_database::get_bundled();
    let class = database.classes.get(instance.class.as_str());
    match value {
        Variant::Ref(_) | Variant::UniqueId(_) => true,
        Variant::BinaryString(bytes) => AsRef::<[u8]>::as_ref(bytes).len() <= EMPTY_TERRAIN_BYTES,
        Variant::Enum(item) if property == "SignalBehavior" => item.to_u32() == 0,
        _ => class.and_then(|class| database.find_default_property(class, property)) == Some(value),
    }
}

impl Bundle {
    /// As a `.rbxm`: one Folder, with a Folder for each service.
    pub fn model(&self) -> Result<Vec<u8>, Stop> {
        let mut dom = self.copy();
        for class in EMPTIED_SERVICES {
            if !children(&dom, dom.root()).any(|service| service.class == class) {
                dom.insert(dom.root_ref(), InstanceBuilder::new(class));
            }
        }
        for referent in Vec::from_iter(fixed(&dom).map(Instance::referent)) {
            let Some(instance) = dom.get_by_ref_mut(referent) else { continue };
            instance.properties.retain(|name, _| CARRIED_PROPERTIES.contains(&name.as_str()));
            let attributes = match instance.properties.remove(&ustr("Attributes")) {
                Some(Variant::Attributes(attributes)) => attributes,
                _ => Attributes::new(),
            };
            let class = std::mem::replace(&mut instance.class, ustr("Folder")).to_string();
            instance.properties.insert(ustr("Attributes"), attributes.with(CLASS_ATTRIBUTE, class.clone()).into());
            instance.name = class;
        }
        let uncreatable: Vec<Ref> =
            dom.descendants().skip(1).filter(|it| !is_creatable(it)).map(Instance::referent).collect();
        uncreatable.into_iter().rev().for_each(|instance| dom.destroy(instance));

        let services = dom.root().children().to_vec();
        let holder = dom.insert(dom.root_ref(), InstanceBuilder::new("Folder"));
        services.into_iter().for_each(|service| dom.transfer_within(service, holder));
        place_bytes(&dom)
    }

    /// The properties that a model cannot carry, and that the project's code names or would feel.
    pub fn lost_in_model(&self) -> Vec<String> {
        let projects = children(&self.dom, self.dom.root()).flat_map(|service| children(&self.dom, service));
        let scripts =
            projects.filter(|top| top.name != HARNESS).flat_map(|top| self.dom.descendants_of(top.referent()));
        let sources: Vec<&str> = scripts
            .filter_map(|script| match script.properties.get(&ustr("Source"))? {
                Variant::String(source) => Some(source.as_str()),
                _ => None,
            })
            .collect();
        let matters = |name: &str| {
            let is_named = || sources.iter().any(|source| has_member(source, &[name]));
            FELT_PROPERTIES.contains(&name)
                || !CARRIED_PROPERTIES.contains(&name) && name != "HttpEnabled" && is_named()
        };
        let holders = fixed(&self.dom).filter(|instance| instance.class != "Camera");
        let mut lost: Vec<_> = holders
            .flat_map(|instance| instance.properties.iter().map(move |(name, value)| (instance, name, value)))
            .filter(|(instance, name, value)| !is_default(instance, name, value) && matters(name))
            .map(
                |(instance, name, _)| {
                    if name == "SmoothGrid" { "terrain".into() } else { format!("{}.{name}", instance.class) }
                },
            )
            .collect();
        lost.sort();
        lost
    }
}

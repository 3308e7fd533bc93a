//! A damaged model is read or refused, and never crashes the run.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rbx_binary::{CompressionType, Serializer};
use rbx_dom_weak::{InstanceBuilder, WeakDom};
use rbx_types::{Attributes, Content, Font, NumberSequence, NumberSequenceKeypoint};

use super::{Mutator, seeds, survives};
use crate::support::Project;

/// Has each kind of value that holds a count.
fn contents() -> WeakDom {
    let keypoints = [0.0, 1.0].map(|time| NumberSequenceKeypoint::new(time, 1.0, 0.0)).to_vec();
    let sequence = NumberSequence { keypoints };
    let attributes = Attributes::new().with("a", sequence.clone()).with("b", "text").with("c", Font::default());
    let top = InstanceBuilder::new("Folder").with_property("Attributes", attributes).with_children([
        InstanceBuilder::new("Beam").with_property("Transparency", sequence),
        InstanceBuilder::new("TextLabel").with_property("FontFace", Font::default()),
        InstanceBuilder::new("ImageLabel").with_property("ImageContent", Content::from_uri("rbxassetid://1")),
    ]);
    WeakDom::new(top)
}

fn model(compression: CompressionType) -> Vec<u8> {
    let (dom, mut bytes) = (contents(), Vec::new());
    Serializer::new().compression_type(compression).serialize(&mut bytes, &dom, &[dom.root_ref()]).unwrap();
    bytes
}

#[test]
fn a_huge_count_anywhere_in_a_model() {
    let script = r#"local roblox, whole = require("@lune/roblox"), require("@lune/fs").readFile("m.rbxm")
        assert(#roblox.deserializeModel(whole)[1]:GetChildren() == 3)
        local refused = 0
        for at = 1, #whole - 4 do
            local isRead, why = pcall(roblox.deserializeModel, whole:sub(1, at) .. "\255\255\255\127" .. whole:sub(at + 5))
            assert(isRead or tostring(why):find("not a whole Roblox model"), why)
            refused += if isRead then 0 else 1
        end
        assert(refused > #whole / 3)"#;
    for compression in [CompressionType::None, CompressionType::Lz4, CompressionType::Zstd] {
        let project = Project::empty().file("m.rbxm", model(compression)).file("a.luau", script);
        project.run_in("", &["run", "a.luau"]).exits(0).lacks("panicked");
    }
}

#[test]
fn models_in_a_project() {
    let whole = model(CompressionType::None);
    for seed in seeds(4) {
        let (mut mutator, mut bytes) = (Mutator::new(seed), whole.clone());
        bytes[mutator.below(whole.len())] = mutator.pick(&[0, 1, 127, 255]);
        let run =
            survives(seed, Project::with_test("").file("src/m.rbxm", bytes).test(&[]), &[0, 64]).lacks("panicked");
        assert!(run.code == Some(0) || run.text.contains("src/m.rbxm"), "seed {seed}:\n{}", run.text);
    }
}

#[test]
fn a_model_that_the_reader_panics_at_is_only_a_damaged_file() {
    let mut bytes = model(CompressionType::None);
    let parents = bytes.windows(4).position(|name| name == b"PRNT").unwrap();
    // The last byte of the first child's id.
    bytes[parents + 16 + 5 + 3 * 4] = 100;
    let run = Project::with_test("").file("src/m.rbxm", bytes).test(&[]).exits(64);
    run.has("src/m.rbxm: this is not a whole Roblox model (it is damaged)").lacks("panicked");
}

#[test]
fn a_huge_count_in_the_attributes_of_an_xml_model() {
    // One attribute, `a`: a ColorSequence of four billion keypoints.
    let attributes = BASE64_STANDARD.encode(b"\x01\0\0\0\x01\0\0\0a\x19\xff\xff\xff\xff");
    let (start, end) = attributes.split_at(8);
    for (class, text) in [("Folder", attributes.clone()), ("Unheard", format!("<![CDATA[{start}\n{end}]]>"))] {
        let property = format!(r#"<BinaryString name="AttributesSerialize">{text}</BinaryString>"#);
        let xml =
            format!(r#"<roblox version="4"><Item class="{class}"><Properties>{property}</Properties></Item></roblox>"#);
        let project = Project::with_test("").file("src/m.rbxmx", xml);
        project.test(&[]).exits(64).has("src/m.rbxmx: this is not a whole Roblox model");
        let script = "require('@lune/roblox').deserializeModel(require('@lune/fs').readFile('src/m.rbxmx'))";
        project.file("a.luau", script).run_in("", &["run", "a.luau"]).exits(1).has("not a whole Roblox model");
    }
}

#[test]
fn xml_models() {
    let (dom, mut xml) = (contents(), Vec::new());
    rbx_xml::to_writer_default(&mut xml, &dom, &[dom.root_ref()]).unwrap();
    let xml = String::from_utf8(xml).unwrap();
    for seed in seeds(1) {
        let mut mutator = Mutator::new(seed);
        let mutants: String = (0..200).map(|_| format!("{:?},\n", mutator.text(&xml))).collect();
        let script = format!(
            "local roblox, outcomes = require('@lune/roblox'), {{}}
            for _, text in {{ {mutants} }} do outcomes[pcall(roblox.deserializeModel, text)] = true end
            assert(outcomes[true] and outcomes[false])"
        );
        Project::empty().file("a.luau", script).run_in("", &["run", "a.luau"]).exits(0).lacks("panicked");
    }
}

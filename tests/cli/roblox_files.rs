//! `@lune/roblox`. What it writes is read here by rbx-dom alone.

use rbx_dom_weak::types::*;
use rbx_dom_weak::{Instance, InstanceBuilder, WeakDom, ustr};

use crate::support::{Project, Run};

const PRELUDE: &str = "local fs, roblox = require('@lune/fs'), require('@lune/roblox') \
    local Instance, Vector3, Color3, Enum = roblox.Instance, roblox.Vector3, roblox.Color3, roblox.Enum \
    local function raises(text, body) local _, why = pcall(body) assert(string.find(tostring(why), text, 1, true), why) end";

/// Has something of each kind that a reader could drop.
fn place() -> WeakDom {
    let bytes = |bytes: &[u8]| BinaryString::from(bytes.to_vec());
    let attributes = Attributes::new()
        .with("Small", 1.5_f32)
        .with("Whole", 7)
        .with("Bytes", bytes(b"\xff\0"))
        .with("Future", EnumItem { ty: "NotYetAnEnum".into(), value: 3 });
    let mut packed = Vec::new();
    Attributes::new().with("Level", 2.0_f64).to_writer(&mut packed).unwrap();
    let mesh = InstanceBuilder::new("MeshPart")
        .with_name("Rock ".repeat(30))
        .with_property("PhysicalConfigData", SharedString::new(b"\0mesh".to_vec()))
        .with_property("UniqueId", UniqueId::new(1, 2, 3))
        .with_property("SourceAssetId", (1_i64 << 60) + 1)
        .with_property("NotYetAProperty", 4.5_f32)
        .with_property("Attributes", attributes)
        .with_property("Tags", Tags::from(vec!["b".to_owned(), "a".to_owned()]));
    let gadget = InstanceBuilder::new("NotYetAClass")
        .with_name("Gadget")
        .with_property("Target", mesh.referent())
        .with_property("AttributesSerialize", bytes(&packed))
        .with_property("Tags", bytes(b"new"));
    let pointer = InstanceBuilder::new("ObjectValue").with_property("Value", gadget.referent());
    let module = InstanceBuilder::new("ModuleScript").with_property("Source", "return 6 * 7");
    let model = InstanceBuilder::new("Model").with_children([mesh, gadget, pointer, module]);
    WeakDom::new(InstanceBuilder::new("DataModel").with_child(InstanceBuilder::new("Workspace").with_child(model)))
}

fn with_files(project: Project) -> Project {
    let (dom, mut place_bytes, mut model_bytes) = (place(), Vec::new(), Vec::new());
    rbx_binary::to_writer(&mut place_bytes, &dom, dom.root().children()).unwrap();
    rbx_binary::to_writer(&mut model_bytes, &dom, &[named(&dom, "Model").referent()]).unwrap();
    project.file("in.rbxl", place_bytes).file("in.rbxm", model_bytes)
}

fn script(body: &str) -> (Project, Run) {
    let project = with_files(Project::empty()).file("main.luau", format!("{PRELUDE}\n{body}"));
    let run = project.run_in("", &["run", "main.luau"]).exits(0);
    (project, run)
}

fn read(project: &Project, path: &str) -> WeakDom {
    rbx_binary::from_reader(&*std::fs::read(project.path(path)).unwrap()).unwrap()
}

fn named<'a>(dom: &'a WeakDom, name: &str) -> &'a Instance {
    dom.descendants().find(|instance| instance.name.starts_with(name)).unwrap()
}

fn describe(dom: &WeakDom) -> Vec<String> {
    let lines = dom.descendants().skip(1).flat_map(|instance| {
        let path = format!("{} {}", instance.class, dom.full_path_of(instance.referent(), "/"));
        let mut lines = Vec::from_iter(instance.properties.iter().map(|(name, value)| match value {
            Variant::Ref(target) => format!("{path} {name} {:?}", dom.get_by_ref(*target).map(|it| &it.name)),
            value => format!("{path} {name} {value:?}"),
        }));
        lines.sort();
        [path].into_iter().chain(lines)
    });
    lines.collect()
}

#[test]
fn a_place_loses_nothing_through_either_format() {
    let (project, _) = script(
        "local place = roblox.deserializePlace(fs.readFile('in.rbxl'))
        fs.writeFile('binary.rbxl', roblox.serializePlace(place))
        local xml = roblox.serializePlace(place, true)
        assert(string.find(xml, '<roblox ') == 1)
        fs.writeFile('xml.rbxl', roblox.serializePlace(roblox.deserializePlace(xml)))",
    );
    let original = describe(&read(&project, "in.rbxl"));
    assert!(original.iter().any(|line| line.contains("Gadget Target Some(\"Rock")));
    assert_eq!(describe(&read(&project, "binary.rbxl")), original);
    assert_eq!(describe(&read(&project, "xml.rbxl")), original);
}

#[test]
fn edits_are_saved_under_the_names_that_files_use() {
    let (project, _) = script(
        "local model = roblox.deserializeModel(fs.readFile('in.rbxm'))[1]
        local rock = model:FindFirstChildOfClass('MeshPart')
        assert(rock.PhysicalConfigData == '\\0mesh' and rock.NotYetAProperty == 4.5 and model.Gadget.Target == rock)
        assert(model.Gadget:GetAttribute('Level') == 2 and model.Gadget:HasTag('new'))
        rock.Position, rock.MeshId, rock.NotYetAProperty = Vector3.new(1, 2, 3), 'rbxassetid://9', 8
        rock:SetAttribute('Side', Enum.NormalId.Top) rock:RemoveTag('b')
        model.ModuleScript.Source = 'return 1'
        raises('Vector3 expected, got string', function() rock.Size = 'big' end)
        raises('Float32 expected, got boolean', function() rock.NotYetAProperty = true end)
        local copy = model:Clone()
        copy.Name, copy:FindFirstChildOfClass('MeshPart').Name = 'Copy', 'Pebble'
        assert(copy.Gadget.Target == copy.Pebble and copy.Pebble.UniqueId ~= rock.UniqueId)
        fs.writeFile('out.rbxm', roblox.serializeModel({ copy, model }))",
    );
    let dom = read(&project, "out.rbxm");
    let property = |name, key| named(&dom, name).properties[&ustr(key)].clone();
    assert_eq!(property("Rock", "CFrame"), CFrame::new(Vector3::new(1.0, 2.0, 3.0), Matrix3::identity()).into());
    assert_eq!(property("Rock", "MeshContent"), Content::from_uri("rbxassetid://9").into());
    assert_eq!(property("Rock", "NotYetAProperty"), 8.0_f32.into());
    assert_eq!(property("Rock", "UniqueId"), UniqueId::new(1, 2, 3).into());
    assert_eq!(property("Rock", "Tags"), Tags::from(vec!["a".to_owned()]).into());
    assert_eq!(property("ModuleScript", "Source"), "return 1".into());
    let Variant::Attributes(attributes) = property("Rock", "Attributes") else { panic!("no attributes") };
    assert_eq!((attributes.len(), attributes.get("Small")), (5, Some(&1.5_f32.into())));
}

#[test]
fn a_script_builds_places_and_extends_classes() {
    script(
        "local place = Instance.new('DataModel')
        assert(place:FindService('Lighting') == nil and place:GetService('Lighting') == place.Lighting)
        local terrain = place.Workspace.Terrain
        terrain:SetMaterialColor(Enum.Material.Sand, Color3.new(1, 0, 0) * 0.2)
        local again = roblox.deserializePlace(roblox.serializePlace(place))
        assert(again.Workspace.Terrain:GetMaterialColor(Enum.Material.Sand) == Color3.fromRGB(51, 0, 0))
        raises('needs a running game', function() place:GetService('CollectionService'):GetTagged('a') end)

        roblox.registerClass('Base') roblox.registerClass('Derived', 'Base') roblox.registerService('Shop')
        raises('already a class', function() roblox.registerClass('Part') end)
        local stock = 0
        roblox.implementProperty('Base', 'Stock', function() return stock end, function(_, count) stock = count end)
        roblox.implementProperty('Instance', 'Answer', function() return 42 end)
        roblox.implementMethod('Shop', 'Later', function(self, ...) require('@lune/task').wait() return self, ... end)
        local derived, shop = Instance.new('Derived'), place:GetService('Shop')
        derived.Stock += 2
        assert(stock == 2 and derived:IsA('Base') and derived.Answer == 42 and select(3, shop:Later(1, 2)) == 2)
        raises('read only', function() derived.Answer = 1 end)
        local frame = Instance.new('Frame')
        frame.AbsoluteSize = roblox.Vector2.one
        assert(frame.AbsoluteSize == roblox.Vector2.one and roblox.NumberRange.new(2, 1).Max == 2)
        assert(roblox.BrickColor.new('Really red').R == 1 and tostring(Enum.Axis) == 'Enum.Axis')
        derived:Destroy()
        raises('destroyed', function() return derived.Name end)

        raises('not a whole Roblox place', function() roblox.deserializePlace(string.sub(fs.readFile('in.rbxl'), 1, 90)) end)
        local damaged = buffer.fromstring(fs.readFile('in.rbxm'))
        buffer.writeu8(damaged, 44, 1)
        raises('it is cut short or damaged', function() roblox.deserializeModel(damaged) end)
        raises('not a whole Roblox model', function() roblox.deserializeModel('') end)
        raises('this is a Terrain', function() roblox.serializePlace(terrain) end)
        raises('array of Instances', function() roblox.serializeModel({ 1 }) end)",
    );
}

#[test]
fn the_reflection_database_describes_classes_and_enums() {
    script(
        "local database = roblox.getReflectionDatabase()
        local part = database:FindClass(' part ')
        assert(part == database:GetClass('Part') and database:GetClass('part') == nil)
        assert(part.Properties.Shape.Datatype == 'Enum.PartType' and part.DefaultProperties.Shape == Enum.PartType.Block)
        assert(table.find(database:GetClass('Workspace').Tags, 'Service') and database:GetEnum('Axis').Items.Z == 2)
        assert(table.find(database:GetClassNames(), part.Superclass) and table.find(database:GetEnumNames(), 'Axis'))",
    );
}

#[test]
fn the_cookie_comes_from_the_environment_first() {
    let project = Project::empty().file("main.luau", "print(require('@lune/roblox').getAuthCookie())");
    project.env("ROBLOSECURITY", "made-up").run_in("", &["run", "main.luau"]).exits(0).has(".ROBLOSECURITY=made-up");
    Project::with_test(
        "local cookie = require('@lune/roblox').getAuthCookie
        assert(cookie(true) == 'made-up' and cookie(false) == '.ROBLOSECURITY=made-up; Domain=.roblox.com')",
    )
    .env("ROBLOSECURITY", "made-up")
    .test(&[])
    .passes(1);
}

#[test]
fn a_variable_says_where_studio_is() {
    let script =
        "local roblox = require('@lune/roblox') for _, part in { 'Application', 'Content', 'BuiltinPlugin' } do
        print((roblox[`studio{part}Path`]():gsub('\\\\', '/'))) end";
    let run = |folder: &str, program: &str| {
        let project = Project::empty().file("main.luau", script).file(program, "");
        project.env("ROBLOX_STUDIO_PATH", folder).run_in("", &["run", "main.luau"])
    };
    for (folder, program, resources) in [
        ("Roblox/Versions/a", "Roblox/Versions/a/RobloxStudioBeta.exe", "Roblox/Versions/a"),
        ("Roblox", "Roblox/Versions/a/RobloxStudioBeta.exe", "Roblox/Versions/a"),
        ("Studio.app", "Studio.app/Contents/MacOS/RobloxStudio", "Studio.app/Contents/Resources"),
    ] {
        let expected = format!("{program}\n{resources}/content\n{resources}/BuiltInPlugins\n");
        assert_eq!(run(folder, program).exits(0).text, expected);
    }
    run("Roblox", "Roblox/Versions/a/RobloxPlayerBeta.exe").exits(1).has("not found: ROBLOX_STUDIO_PATH is");
}

#[test]
fn in_a_game_a_file_s_instances_are_live_and_follow_roblox() {
    let body = format!(
        "{PRELUDE} local model = roblox.deserializeModel(fs.readFile('in.rbxm'))[1]
        local rock = model:FindFirstChildOfClass('MeshPart')
        model.Parent = workspace
        assert(game.CollectionService:GetTagged('a')[1] == rock and require(model.ModuleScript) == 42)
        assert(require('@perilune').network.client(function() return workspace.Model.ObjectValue.Value.Name end) == 'Gadget')
        raises('lacking capability Plugin', function() return model.ModuleScript.Source end)
        raises('not a valid member', function() return rock.PhysicalConfigData end)
        raises('arithmetic', function() return Color3.new() + Color3.new() end)
        raises('invalid range', function() return roblox.NumberRange.new(2, 1) end)
        roblox.implementMethod('HttpService', 'JSONEncode', error)
        assert(game.HttpService:JSONEncode(1) == '1')
        assert(roblox.deserializePlace(fs.readFile('in.rbxl')):GetService('Workspace') ~= workspace)
        fs.writeFile('out.rbxl', roblox.serializePlace(game))
        rock:Destroy() assert(rock.Name)"
    );
    let project = with_files(Project::with_test(&body));
    project.test(&[]).passes(1);
    let saved = describe(&read(&project, "out.rbxl")).join("\n");
    assert!(saved.contains("Workspace/Model/Gadget Target") && saved.contains("Shared/a.spec Source"), "{saved}");
    assert!(!saved.contains("ReplicatedStorage/Perilune"), "{saved}");
}

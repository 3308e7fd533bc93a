//! A new character: the place's `StarterCharacter`, or a body of blocks with R15's names and joints.

use glam::{Vec3, vec3};

use crate::engine::core::world::Scope;
use crate::engine::datatypes::CFrame;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, Class, EnumItem};
use crate::engine::dom::tree::Instance;
use crate::engine::space::CHARACTER_ROOT;
use crate::event::Gap;
use crate::vm::Result;

const ROOT_SIZE: Vec3 = vec3(2.0, 2.0, 1.0);
const HIP_HEIGHT: f64 = 2.0;

/// Name, joint, the part that the joint leads to, size, and position from the root.
type Limb = (&'static str, &'static str, &'static str, Vec3, Vec3);

const TRUNK: [Limb; 3] = [
    ("LowerTorso", "Root", CHARACTER_ROOT, vec3(2.0, 0.4, 1.0), vec3(0.0, -0.8, 0.0)),
    ("UpperTorso", "Waist", "LowerTorso", vec3(2.0, 1.6, 1.0), vec3(0.0, 0.2, 0.0)),
    ("Head", "Neck", "UpperTorso", vec3(1.0, 1.0, 1.0), vec3(0.0, 1.5, 0.0)),
];

/// The right side, which the left mirrors.
const SIDE: [Limb; 6] = [
    ("UpperArm", "Shoulder", "UpperTorso", vec3(1.0, 0.9, 1.0), vec3(1.5, 0.55, 0.0)),
    ("LowerArm", "Elbow", "UpperArm", vec3(1.0, 0.8, 1.0), vec3(1.5, -0.3, 0.0)),
    ("Hand", "Wrist", "LowerArm", vec3(1.0, 0.3, 1.0), vec3(1.5, -0.85, 0.0)),
    ("UpperLeg", "Hip", "LowerTorso", vec3(1.0, 0.9, 1.0), vec3(0.5, -1.45, 0.0)),
    ("LowerLeg", "Knee", "UpperLeg", vec3(1.0, 0.8, 1.0), vec3(0.5, -2.3, 0.0)),
    ("Foot", "Ankle", "LowerLeg", vec3(1.0, 0.3, 1.0), vec3(0.5, -2.85, 0.0)),
];

/// Part, attachment, and its position in the part.
const ATTACHMENTS: [(&str, &str, Vec3); 4] = [
    (CHARACTER_ROOT, "RootAttachment", Vec3::ZERO),
    ("Head", "HatAttachment", vec3(0.0, 0.5, 0.0)),
    ("LeftHand", "LeftGripAttachment", vec3(0.0, -0.15, 0.0)),
    ("RightHand", "RightGripAttachment", vec3(0.0, -0.15, 0.0)),
];

/// A property of `StarterPlayer`, and the humanoid's that it sets.
const FROM_STARTER: [(&str, &str); 5] = [
    ("CharacterWalkSpeed", "WalkSpeed"),
    ("CharacterJumpPower", "JumpPower"),
    ("CharacterJumpHeight", "JumpHeight"),
    ("CharacterUseJumpPower", "UseJumpPower"),
    ("CharacterMaxSlopeAngle", "MaxSlopeAngle"),
];

/// A value in the humanoid, and the property of its description that sets it.
const SCALES: [(&str, &str); 6] = [
    ("BodyDepthScale", "DepthScale"),
    ("BodyHeightScale", "HeightScale"),
    ("BodyProportionScale", "ProportionScale"),
    ("BodyTypeScale", "BodyTypeScale"),
    ("BodyWidthScale", "WidthScale"),
    ("HeadScale", "HeadScale"),
];

/// The regeneration that the page for `Humanoid.Health` describes.
const HEALTH_SCRIPT: &str = r#"
local humanoid = script.Parent:FindFirstChildOfClass("Humanoid")
local isHealing = false
local function heal()
	if isHealing then return end
	isHealing = true
	while humanoid.Health > 0 and humanoid.Health < humanoid.MaxHealth do
		task.wait(1)
		if humanoid.Health > 0 then humanoid.Health += humanoid.MaxHealth / 100 end
	end
	isHealing = false
end
if humanoid then
	humanoid.HealthChanged:Connect(heal)
	heal()
end"#;

pub fn bind(api: &mut Api) {
    api.class("NumberValue").setter("Value", |scope, this, value| {
        let resizes_body = scope.parent_of(this).is_some_and(|parent| {
            scope.class_of(parent).name == "Humanoid"
                && SCALES.iter().any(|(name, _)| scope.name_of(this) == *name)
                && scope.get(parent, keys::AUTOMATIC_SCALING_ENABLED).unwrap_or(true)
        });
        if resizes_body && scope.value_of(this, keys::VALUE)? != value {
            return Err(scope.gap(Gap::of("Humanoid", scope.name_of(this))));
        }
        scope.store_value(this, keys::VALUE, value)
    });
}

pub fn build(scope: &Scope, player: Instance) -> Result<Instance> {
    let character = match clone_starter(scope, "StarterCharacter", "Model")? {
        Some(character) => character,
        None => default_body(scope)?,
    };
    scope.rename(character, scope.name_of(player).as_str().into());
    scope.store_value(character, keys::ARCHIVABLE, false)?;
    if let Some(humanoid) = clone_starter(scope, "StarterHumanoid", "Humanoid")? {
        if let Some(old) = scope.humanoid_in(character) {
            scope.force_destroy(old);
        }
        scope.rename(humanoid, "Humanoid".into());
        scope.move_instance(humanoid, Some(character));
    }
    if let Some(humanoid) = scope.humanoid_in(character) {
        scope.write(humanoid, keys::AUTO_JUMP_ENABLED, scope.value_of(player, keys::AUTO_JUMP_ENABLED)?)?;
        if scope.value_of(humanoid, keys::DISPLAY_NAME)? == "".into() {
            scope.write(humanoid, keys::DISPLAY_NAME, scope.value_of(player, keys::DISPLAY_NAME)?)?;
        }
        if scope.children_of_class(Some(humanoid), "Animator").is_empty() {
            scope.add_child(humanoid, "Animator", "Animator");
        }
    }
    scope.copy_children(scope.starter_child("StarterCharacterScripts"), character, |_| true)?;
    if scope.tree().find_child(character, b"Health").is_none() {
        scope.store_value(scope.add_child(character, "Script", "Health"), keys::SOURCE, HEALTH_SCRIPT)?;
    }
    Ok(character)
}

fn clone_starter(scope: &Scope, name: &str, class: &str) -> Result<Option<Instance>> {
    let candidates = scope.children_of_class(scope.find_service("StarterPlayer"), class);
    match candidates.into_iter().find(|&it| scope.name_of(it) == name) {
        Some(starter) => scope.clone_instance(starter),
        None => Ok(None),
    }
}

fn default_body(scope: &Scope) -> Result<Instance> {
    let model = scope.create(Class::of("Model"));
    let root = add_part(scope, model, CHARACTER_ROOT, ROOT_SIZE, Vec3::ZERO)?;
    scope.store_value(root, keys::TRANSPARENCY, 1.0)?;
    scope.write(model, keys::PRIMARY_PART, root)?;
    TRUNK.into_iter().try_for_each(|limb| add_limb(scope, model, "", 1.0, limb))?;
    for (side, sign) in [("Left", -1.0), ("Right", 1.0)] {
        SIDE.into_iter().try_for_each(|limb| add_limb(scope, model, side, sign, limb))?;
    }
    for (part, name, position) in ATTACHMENTS {
        if let Some(part) = scope.part_named(model, part) {
            scope.store_value(scope.add_child(part, "Attachment", name), keys::CFRAME, CFrame::at(position))?;
        }
    }
    let humanoid = scope.add_child(model, "Humanoid", "Humanoid");
    scope.store_value(humanoid, keys::RIG_TYPE, EnumItem::of("HumanoidRigType", "R15"))?;
    scope.store_value(humanoid, keys::HIP_HEIGHT, HIP_HEIGHT)?;
    if let Some(starter) = scope.find_service("StarterPlayer") {
        FROM_STARTER
            .iter()
            .try_for_each(|(from, to)| scope.write_named(humanoid, to, scope.read_named(starter, from)?))?;
    }
    let description = scope.add_child(humanoid, "HumanoidDescription", "HumanoidDescription");
    for (name, source) in SCALES {
        let scale = scope.add_child(humanoid, "NumberValue", name);
        scope.store_value(scale, keys::VALUE, scope.read_named(description, source)?)?;
    }
    scope.add_child(model, "BodyColors", "Body Colors");
    Ok(model)
}

fn add_part(scope: &Scope, model: Instance, name: &str, size: Vec3, position: Vec3) -> Result<Instance> {
    let part = scope.add_child(model, "Part", name);
    scope.store_value(part, keys::SIZE, size)?;
    scope.store_value(part, keys::CFRAME, CFrame::at(position))?;
    scope.store_value(part, keys::CAN_COLLIDE, name.ends_with("Torso") || name == "Head")?;
    Ok(part)
}

fn add_limb(
    scope: &Scope,
    model: Instance,
    side: &str,
    sign: f32,
    (name, joint, above, size, position): Limb,
) -> Result<()> {
    let position = position * vec3(sign, 1.0, 1.0);
    let part = add_part(scope, model, &format!("{side}{name}"), size, position)?;
    let above = scope.part_named(model, &format!("{side}{above}")).or_else(|| scope.part_named(model, above));
    let origin = match above {
        Some(above) => scope.get(above, keys::CFRAME)?.position,
        None => Vec3::ZERO,
    };
    let joint = scope.add_child(part, "Motor6D", &format!("{side}{joint}"));
    scope.store_value(joint, keys::C0, CFrame::at(position - origin))?;
    scope.write(joint, keys::PART0, above)?;
    scope.write(joint, keys::PART1, part)
}

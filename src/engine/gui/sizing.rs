//! How large a GUI object is, given the room that it has.

use glam::{BVec2, Vec2};

use super::layouts::arrange;
use crate::engine::datatypes::{UDim, UDim2, Vector2};
use crate::engine::dom::keys::{self, Key};
use crate::engine::dom::reflection::EnumItem;
use crate::engine::dom::tree::{Instance, Tree};

/// The space in which children are laid out.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: Vec2,
    /// What the `UIScale`s above multiply an offset by.
    pub zoom: f32,
}

/// A scale of a parent's size. If that size is unknown, so is any scale of it but zero.
pub fn share(fraction: Vec2, whole: Vec2) -> Vec2 {
    Vec2::select(fraction.cmpeq(Vec2::ZERO), Vec2::ZERO, fraction * whole)
}

/// Unlike `max`, this keeps an unknown length unknown.
pub fn larger(left: Vec2, right: Vec2) -> Vec2 {
    unknown_where(left.is_nan_mask() | right.is_nan_mask(), left.max(right))
}

pub fn unknown_where(axes: BVec2, lengths: Vec2) -> Vec2 {
    Vec2::select(axes, Vec2::NAN, lengths)
}

impl Room {
    pub fn resolve(self, x: UDim, y: UDim) -> Vec2 {
        share(Vec2::new(x.scale, y.scale), self.size) + Vec2::new(x.offset as f32, y.offset as f32) * self.zoom
    }

    pub fn lengths(self, tree: &Tree, instance: Instance, key: Key<UDim2>) -> Vec2 {
        tree.get_stored(instance, key).map_or(Vec2::NAN, |UDim2 { x, y }| self.resolve(x, y))
    }

    /// Where the room that an object's `UIPadding` leaves starts, and how much the padding takes in all.
    pub fn padding(self, tree: &Tree, object: Instance) -> (Vec2, Vec2) {
        let Some(padding) = modifier(tree, object, "UIPadding") else { return (Vec2::ZERO, Vec2::ZERO) };
        let side = |name| tree.get_stored::<UDim>(padding, name).unwrap_or_default();
        let start = self.resolve(side(keys::PADDING_LEFT), side(keys::PADDING_TOP));
        (start, start + self.resolve(side(keys::PADDING_RIGHT), side(keys::PADDING_BOTTOM)))
    }
}

pub fn modifier(tree: &Tree, object: Instance, class: &str) -> Option<Instance> {
    tree.children_of_class(object, class).next()
}

pub fn pair(tree: &Tree, instance: Instance, key: Key<Vector2>) -> Vec2 {
    tree.get_stored(instance, key).unwrap_or_default().0
}

pub fn own_zoom(tree: &Tree, object: Instance) -> f32 {
    modifier(tree, object, "UIScale").map_or(1.0, |scale| tree.number(scale, keys::SCALE))
}

/// The axes that an `AutomaticSize` property names.
pub fn automatic_axes(tree: &Tree, object: Instance, key: Key<EnumItem>) -> BVec2 {
    let axes = tree.choice(object, key);
    BVec2::new(axes.contains('X'), axes.contains('Y'))
}

/// The size that an object's children need. On the `open` axes, the object's own size depends on this, so it counts as
/// unknown.
pub fn content_size(tree: &Tree, object: Instance, room: Room, open: BVec2) -> Vec2 {
    let has_text = tree.get_stored(object, keys::TEXT).is_some_and(|text| !text.is_empty());
    let has_folder =
        tree.children_of_class(object, "Folder").any(|folder| modifier(tree, folder, "GuiObject").is_some());
    if has_text || has_folder || tree.node(object).class.is_a("TextBox") {
        return Vec2::NAN;
    }
    let room = Room { size: unknown_where(open, room.size), ..room };
    let (_, padding) = room.padding(tree, object);
    arrange(tree, object, Room { size: room.size - padding, ..room }).summary.content + padding
}

pub fn size_of(tree: &Tree, object: Instance, room: Room) -> Vec2 {
    let basis = match tree.choice(object, keys::SIZE_CONSTRAINT) {
        "RelativeXX" => Vec2::splat(room.size.x),
        "RelativeYY" => Vec2::splat(room.size.y),
        _ => room.size,
    };
    let mut size = Room { size: basis, ..room }.lengths(tree, object, keys::GUI_SIZE);
    let open = automatic_axes(tree, object, keys::AUTOMATIC_SIZE);
    if open.any() {
        size = Vec2::select(open, larger(size, content_size(tree, object, Room { size, ..room }, open)), size);
    }
    constrained(tree, object, size, room) * own_zoom(tree, object)
}

fn constrained(tree: &Tree, object: Instance, size: Vec2, room: Room) -> Vec2 {
    let limited = |size: Vec2| {
        modifier(tree, object, "UISizeConstraint").map_or(size, |limits| {
            let [least, most] = [keys::MIN_SIZE, keys::MAX_SIZE].map(|name| pair(tree, limits, name) * room.zoom);
            unknown_where(size.is_nan_mask(), size.min(most).max(least))
        })
    };
    let size = limited(size);
    let Some(aspect) = modifier(tree, object, "UIAspectRatioConstraint") else { return size };
    let shape = Vec2::new(tree.number(aspect, keys::ASPECT_RATIO), 1.0);
    let fitted = |within: Vec2| if within.is_nan() { Vec2::NAN } else { shape * (within / shape).min_element() };
    let size = match (tree.choice(aspect, keys::ASPECT_TYPE), tree.choice(aspect, keys::DOMINANT_AXIS)) {
        ("FitWithinMaxSize", _) => fitted(size),
        (_, "Width") => fitted(-larger(-shape * size.x / shape.x, -room.size)),
        _ => fitted(-larger(-shape * size.y, -room.size)),
    };
    // Roblox does not say which constraint wins.
    if limited(size).abs_diff_eq(size, 1e-3) { size } else { Vec2::NAN }
}

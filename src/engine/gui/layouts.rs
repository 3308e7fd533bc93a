//! Where the children of one container go: each by its own `Position`, or in a list or a grid.

use glam::{Vec2, Vec2Swizzles};

use super::sizing::{Room, larger, modifier, own_zoom, pair, share, size_of};
use crate::engine::dom::keys;
use crate::engine::dom::tree::{Instance, Tree};

/// Keeps rounding from pushing the last cell of a row that fits exactly into the next.
const FIT_SLACK: f32 = 1e-3;

pub struct Slot {
    pub object: Instance,
    /// From the top left corner of the container's [`Room`].
    pub position: Vec2,
    pub size: Vec2,
}

#[derive(Clone, Copy)]
pub struct Summary {
    pub content: Vec2,
    pub cell_size: Vec2,
    pub cell_count: Vec2,
}

impl Summary {
    pub const UNKNOWN: Self = Self { content: Vec2::NAN, cell_size: Vec2::NAN, cell_count: Vec2::NAN };
}

pub struct Arrangement {
    pub slots: Vec<Slot>,
    pub summary: Summary,
}

pub fn layout_of(tree: &Tree, container: Instance) -> Option<Instance> {
    modifier(tree, container, "UIGridStyleLayout")
}

pub fn arrange(tree: &Tree, container: Instance, room: Room) -> Arrangement {
    let objects = tree.children_of_class(container, "GuiObject");
    let Some(layout) = layout_of(tree, container) else { return freely(tree, objects, room) };
    let (mut shown, hidden): (Vec<_>, Vec<_>) = objects.partition(|&object| tree.flag(object, keys::VISIBLE));
    match tree.choice(layout, keys::SORT_ORDER) {
        "LayoutOrder" => {
            shown.sort_by_cached_key(|&it| tree.get_stored(it, keys::LAYOUT_ORDER).map(|order| order as i64))
        }
        _ => shown.sort_by_key(|&object| tree.node(object).name()),
    }
    let is_list = tree.node(layout).class.is_a("UIListLayout");
    let laid_out = if is_list { list(tree, layout, &shown, room) } else { grid(tree, layout, &shown, room) };
    let unplaced = |object, size| Slot { object, position: Vec2::NAN, size };
    let mut arrangement = laid_out.unwrap_or_else(|| Arrangement {
        slots: shown.iter().map(|&object| unplaced(object, Vec2::NAN)).collect(),
        summary: Summary::UNKNOWN,
    });
    let size = |object| if is_list { size_of(tree, object, room) } else { Vec2::NAN };
    arrangement.slots.extend(hidden.into_iter().map(|object| unplaced(object, size(object))));
    arrangement
}

pub fn free_slot(tree: &Tree, object: Instance, room: Room) -> Slot {
    let size = size_of(tree, object, room);
    let position = room.lengths(tree, object, keys::GUI_POSITION) - share(pair(tree, object, keys::ANCHOR_POINT), size);
    Slot { object, position, size }
}

fn freely(tree: &Tree, objects: impl Iterator<Item = Instance>, room: Room) -> Arrangement {
    let slots: Vec<_> = objects.map(|object| free_slot(tree, object, room)).collect();
    let shown = slots.iter().filter(|slot| tree.flag(slot.object, keys::VISIBLE));
    let content = shown.fold(Vec2::ZERO, |content, slot| larger(content, slot.position + slot.size));
    Arrangement { slots, summary: Summary { content, ..Summary::UNKNOWN } }
}

/// The fraction of the spare room that goes before the content: 0 for left or top, 1 for right or bottom.
fn alignment(tree: &Tree, layout: Instance) -> Vec2 {
    let fraction = |name| match tree.choice(layout, name) {
        "Center" => 0.5,
        "Right" | "Bottom" => 1.0,
        _ => 0.0,
    };
    Vec2::new(fraction(keys::HORIZONTAL_ALIGNMENT), fraction(keys::VERTICAL_ALIGNMENT))
}

/// Swaps the axes of a vertical layout, so that X is always the way in which it fills.
fn turner(tree: &Tree, layout: Instance) -> fn(Vec2) -> Vec2 {
    if tree.choice(layout, keys::FILL_DIRECTION) == "Vertical" { Vec2::yx } else { |lengths| lengths }
}

/// `None` for a list that flexes or wraps, which is not simulated.
fn list(tree: &Tree, layout: Instance, objects: &[Instance], room: Room) -> Option<Arrangement> {
    let flexes =
        [keys::HORIZONTAL_FLEX, keys::VERTICAL_FLEX].into_iter().any(|name| tree.choice(layout, name) != "None")
            || tree.choice(layout, keys::ITEM_LINE_ALIGNMENT) != "Automatic"
            || objects.iter().any(|&object| modifier(tree, object, "UIFlexItem").is_some());
    if flexes || tree.flag(layout, keys::WRAPS) {
        return None;
    }
    let (turn, padding) = (turner(tree, layout), tree.get_stored(layout, keys::PADDING)?);
    let (gap, space, align) = (turn(room.resolve(padding, padding)).x, turn(room.size), turn(alignment(tree, layout)));
    let sizes: Vec<_> = objects.iter().map(|&object| turn(size_of(tree, object, room))).collect();
    let length = sizes.iter().map(|size| size.x).reduce(|length, next| length + gap + next).unwrap_or(0.0);
    let content = sizes.iter().copied().fold(Vec2::ZERO, larger).with_x(length);
    let mut along = 0.0;
    let slot = |(&object, size): (&Instance, Vec2)| {
        let position = share(align, space - size.with_x(length)) + Vec2::new(along, 0.0);
        along += size.x + gap;
        Slot { object, position: turn(position), size: turn(size) }
    };
    let slots = objects.iter().zip(sizes).map(slot).collect();
    Some(Arrangement { slots, summary: Summary { content: turn(content), ..Summary::UNKNOWN } })
}

/// `None` for a layout that is not a grid, or if a constraint, `UIScale` or `AutomaticSize` changes a cell's size.
fn grid(tree: &Tree, layout: Instance, objects: &[Instance], room: Room) -> Option<Arrangement> {
    let is_constrained = |instance| {
        ["UISizeConstraint", "UIAspectRatioConstraint"].iter().any(|class| modifier(tree, instance, class).is_some())
    };
    let is_odd = |&object: &Instance| {
        is_constrained(object) || own_zoom(tree, object) != 1.0 || tree.choice(object, keys::AUTOMATIC_SIZE) != "None"
    };
    if !tree.node(layout).class.is_a("UIGridLayout") || is_constrained(layout) || objects.iter().any(is_odd) {
        return None;
    }
    let turn = turner(tree, layout);
    let [cell, gap] = [keys::CELL_SIZE, keys::CELL_PADDING].map(|name| room.lengths(tree, layout, name));
    let fitting = (turn((room.size + gap) / (cell + gap)).x + FIT_SLACK).floor();
    let (total, most) = (objects.len() as f32, tree.number(layout, keys::FILL_DIRECTION_MAX_CELLS));
    let per_line = if fitting.is_nan() && total > 1.0 {
        fitting
    } else {
        fitting.min(if most > 0.0 { most } else { total }).min(total).max(1.0)
    };
    let cell_count = if objects.is_empty() { Vec2::ZERO } else { turn(Vec2::new(per_line, (total / per_line).ceil())) };
    let content = larger(cell_count * (cell + gap) - gap, Vec2::ZERO);
    let start = share(alignment(tree, layout), room.size - content);
    let corner = tree.choice(layout, keys::START_CORNER);
    let is_mirrored = glam::BVec2::new(corner.ends_with("Right"), corner.starts_with("Bottom"));
    let slot = |(index, &object): (usize, &Instance)| {
        let at = turn(Vec2::new(index as f32 % per_line, (index as f32 / per_line).floor()));
        let at = Vec2::select(is_mirrored, cell_count - 1.0 - at, at);
        Slot { object, position: start + share(at, cell + gap), size: cell }
    };
    let slots = objects.iter().enumerate().map(slot).collect();
    Some(Arrangement { slots, summary: Summary { content, cell_size: cell, cell_count } })
}

//! The easing curves. Roblox shows `Back`, `Bounce`, `Elastic` and `Exponential` only as graphs, so
//! those have the customary constants.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::engine::dom::reflection::EnumItem;

const BACK_OVERSHOOT: f64 = 1.70158;
const ELASTIC_PERIOD: f64 = 0.3;

pub fn ease(alpha: f64, style: EnumItem, direction: EnumItem) -> f64 {
    let (alpha, curve) = (alpha.clamp(0.0, 1.0), |alpha| ease_in(alpha, style.name()));
    match direction.name() {
        "In" => curve(alpha),
        "Out" => 1.0 - curve(1.0 - alpha),
        _ if alpha < 0.5 => curve(alpha * 2.0) / 2.0,
        _ => 1.0 - curve(2.0 - alpha * 2.0) / 2.0,
    }
}

fn ease_in(alpha: f64, style: &str) -> f64 {
    let exponential = || (10.0 * (alpha - 1.0)).exp2();
    match style {
        _ if alpha == 0.0 || alpha == 1.0 => alpha,
        "Sine" => 1.0 - (alpha * FRAC_PI_2).cos(),
        "Quad" => alpha.powi(2),
        "Cubic" => alpha.powi(3),
        "Quart" => alpha.powi(4),
        "Quint" => alpha.powi(5),
        "Circular" => 1.0 - (1.0 - alpha * alpha).sqrt(),
        "Exponential" => exponential(),
        "Back" => alpha * alpha * ((BACK_OVERSHOOT + 1.0) * alpha - BACK_OVERSHOOT),
        "Elastic" => exponential() * ((alpha - 1.0) * TAU / ELASTIC_PERIOD).cos(),
        "Bounce" => {
            // Four arcs of one parabola, each half as wide as the next. Widths are in elevenths.
            let position = alpha * 11.0;
            let arcs = [(0.5, 0.5), (2.0, 1.0), (5.0, 2.0), (11.0, 4.0)];
            let height = |(middle, reach): (f64, f64)| (reach * reach - (position - middle).powi(2)) / 16.0;
            arcs.into_iter().map(height).fold(0.0, f64::max)
        }
        _ => alpha,
    }
}

//! `TweenService:SmoothDamp`: one step of a critically damped spring.

use std::f32::consts::PI;

use glam::{DVec3, Mat3, Quat, Vec3};

use crate::engine::core::clock::{FRAME, to_seconds};
use crate::engine::core::world::Scope;
use crate::engine::datatypes::{CFrame, Vector2};
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret};

const MIN_SMOOTH_TIME: f64 = 1e-4;

struct Spring {
    smooth_time: f64,
    max_speed: f64,
    seconds: f64,
}

impl Spring {
    /// The new position and velocity.
    fn step(&self, [current, target, velocity]: [DVec3; 3]) -> [DVec3; 2] {
        let frequency = 2.0 / self.smooth_time;
        // The speed is limited by aiming for a nearer target.
        let offset = (current - target).clamp_length_max(self.max_speed * self.smooth_time);
        let (drift, decay) = ((velocity + offset * frequency) * self.seconds, (-frequency * self.seconds).exp());
        [current - offset + (offset + drift) * decay, (velocity - drift * frequency) * decay]
    }

    fn step_vectors(&self, vectors: [Vec3; 3]) -> [Vec3; 2] {
        self.step(vectors.map(|vector| vector.as_dvec3())).map(|vector| vector.as_vec3())
    }

    /// A velocity's rotation stands for so many radians a second about its axis.
    fn step_frames(&self, frames @ [current, target, velocity]: [CFrame; 3]) -> [CFrame; 2] {
        let turn = |rotation: Mat3| {
            let turn = Quat::from_mat3(&rotation).normalize();
            if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
        };
        let [position, speed] = self.step_vectors(frames.map(|frame| frame.position));
        let turns = [turn(current.rotation * target.rotation.transpose()), Vec3::ZERO, turn(velocity.rotation)];
        let [left, spin] = self.step_vectors(turns);
        // Past half a turn, a rotation would read as one the other way.
        let rotation = |turn: Vec3| Mat3::from_quat(Quat::from_scaled_axis(turn.clamp_length_max(PI - 1e-3)));
        [
            CFrame { position, rotation: rotation(left) * target.rotation },
            CFrame { position: speed, rotation: rotation(spin) },
        ]
    }
}

pub fn smooth_damp(scope: &Scope, _: Instance) -> Result<Ret> {
    let spring = Spring {
        smooth_time: scope.arg::<f64>(5)?.max(MIN_SMOOTH_TIME),
        max_speed: scope.opt(6)?.unwrap_or(f64::INFINITY).max(0.0),
        seconds: scope.opt(7)?.unwrap_or(to_seconds(FRAME)),
    };
    if let Some(current) = scope.read::<CFrame>(2) {
        scope.ret(spring.step_frames([current, scope.arg(3)?, scope.arg(4)?]))
    } else if let Some(current) = scope.read::<Vec3>(2) {
        scope.ret(spring.step_vectors([current, scope.arg(3)?, scope.arg(4)?]))
    } else if let Some(current) = scope.read::<Vector2>(2) {
        let vectors = [current, scope.arg(3)?, scope.arg(4)?].map(|vector| vector.0.extend(0.0));
        scope.ret(spring.step_vectors(vectors).map(|vector| Vector2(vector.truncate())))
    } else {
        let numbers: [f64; 3] = [scope.arg(2)?, scope.arg(3)?, scope.arg(4)?];
        scope.ret(spring.step(numbers.map(|number| DVec3::X * number)).map(|vector| vector.x))
    }
}

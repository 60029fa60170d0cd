//! Making one short recording stand for a bench. Each scene is a piece of a shot, into which the things are pasted
//! in other places, among strangers, under occluders and in other light.

mod canvas;
mod colour;
mod cutouts;
mod light;
mod pose;
mod shape;

use Addition::{Clutter, Thing, WrongColour, WrongSize};
use canvas::Canvas;
use colour::{Colour, Tint};
use cutouts::Cutouts;
use fastrand::Rng;
use gamma_models::compact::Crop;
use gamma_vision::mask::Extent;
use gamma_world::classes::Role;
use pose::{Pose, Spot, colour_at, value_at};
use shape::Shape;

use crate::shot::Shot;

/// A scene's side, as a share of the frame's. A piece holds most of what the network looks at, and is trained on faster.
const SIDE_SHARE: f32 = 0.5625;
/// The network's coarsest cell.
const SIDE_STEP: u32 = 16;
const AS_FILMED_CHANCE: f32 = 0.15;
const REMOVAL_CHANCE: f32 = 0.25;
const OTHER_TABLE_CHANCE: f32 = 0.2;
const MOST_ADDITIONS: usize = 9;
const MOST_OCCLUDERS: usize = 2;
/// How often an addition goes on or beside a thing, where a detector has most to learn.
const NEIGHBOUR_CHANCE: f32 = 0.35;
/// A cut-out is a stranger once its hue is this many degrees from every class's.
const STRANGE_HUE: f32 = 45.0;

#[derive(Clone, Copy)]
enum Addition {
    Thing,
    WrongColour,
    WrongSize,
    Clutter,
}

/// Each is drawn as often as it stands here.
const ADDITIONS: [Addition; 10] =
    [Thing, Thing, Thing, Thing, Thing, WrongColour, WrongColour, WrongSize, Clutter, Clutter];

pub struct Scenes<'a> {
    shots: &'a [Shot],
    classes: Vec<Cutouts<'a>>,
    side: u32,
}

impl<'a> Scenes<'a> {
    /// `roles` has each class's. Every class must show in some shot.
    pub fn new(shots: &'a [Shot], roles: &[Role]) -> Self {
        let (width, height) = shots[0].picture.dimensions();
        let side = ((SIDE_SHARE * width.max(height) as f32) as u32).next_multiple_of(SIDE_STEP);
        Self { shots, classes: (0..).zip(roles).map(|(class, role)| Cutouts::new(shots, class, *role)).collect(), side }
    }

    pub fn make(&self, rng: &mut Rng) -> Crop {
        let shot = self.any_shot(rng);
        let mut canvas = Canvas::of(shot, self.view_of(shot, rng), self.side);
        if !chance(rng, AS_FILMED_CHANCE) {
            self.rearrange(&mut canvas, rng);
        }
        Crop { picture: light::expose(&canvas, rng), boxes: canvas.boxes(), unlabelled: shot.unlabelled.clone() }
    }

    fn rearrange(&self, canvas: &mut Canvas, rng: &mut Rng) {
        // Or a thing that never moves would be known by its place, and found there once it has gone.
        if let Some(extent) = any_extent(canvas, rng)
            && chance(rng, REMOVAL_CHANCE)
        {
            let sides = [extent.width(), extent.height()].map(|side| side as f32 + 4.0);
            let shape = Shape::rectangle(extent.centre(), sides);
            self.fill_with_background(canvas, &shape, rng);
        }
        if chance(rng, OTHER_TABLE_CHANCE) {
            let (paint, share) = (colour::random(rng), between(rng, 0.1, 0.6));
            canvas.repaint_background(|old| {
                [0, 1, 2].map(|channel| old[channel] + share * (paint[channel] - old[channel]))
            });
        }
        for _ in 0..rng.usize(1..=MOST_ADDITIONS) {
            let class = &self.classes[rng.usize(..self.classes.len())];
            let spot = self.spot_in(canvas, rng);
            match ADDITIONS[usize::from(rng.u8(..ADDITIONS.len() as u8))] {
                Thing => paste_thing(canvas, class, spot, rng),
                WrongColour => self.paste_in_another_colour(canvas, class, spot, rng),
                WrongSize => paint_in_another_size(canvas, class, spot, rng),
                Clutter => {
                    let area = class.area * between(rng, 0.3, 2.0);
                    paint_shape(canvas, &Shape::random(rng, spot, area, 3.0), colour::random(rng), rng);
                }
            }
        }
        for _ in 0..rng.usize(..=MOST_OCCLUDERS) {
            let Some(extent) = any_extent(canvas, rng) else { return };
            let (spot, area) = (near(extent, 0.6, rng), extent.area as f32 * between(rng, 0.3, 1.5));
            let shape = Shape::random(rng, spot, area, 5.0);
            self.fill_with_background(canvas, &shape, rng);
        }
    }

    fn any_shot(&self, rng: &mut Rng) -> &'a Shot {
        &self.shots[rng.usize(..self.shots.len())]
    }

    /// Half of the views are about a thing, and the others anywhere.
    fn view_of(&self, shot: &Shot, rng: &mut Rng) -> Pose {
        let side = self.side as f32;
        let (from, to) = match rng.choice(&shot.parts) {
            Some(part) if rng.bool() => (part.extent.centre(), [(); 2].map(|()| side * between(rng, 0.2, 0.8))),
            _ => {
                let sides = [shot.picture.width(), shot.picture.height()];
                (sides.map(|side| side as f32 * between(rng, 0.2, 0.8)), [side / 2.0; 2])
            }
        };
        if rng.bool() {
            return Pose::new(from, to, 1.0, 0.0, rng.bool());
        }
        Pose::new(from, to, between(rng, 0.8, 1.25), between(rng, -10.0, 10.0), rng.bool())
    }

    fn spot_in(&self, canvas: &Canvas, rng: &mut Rng) -> Spot {
        if chance(rng, NEIGHBOUR_CHANCE)
            && let Some(extent) = any_extent(canvas, rng)
        {
            return near(extent, 0.8, rng);
        }
        [(); 2].map(|()| between(rng, 0.0, self.side as f32))
    }

    /// From somewhere in some shot, so that it looks like the room or the arm.
    fn fill_with_background(&self, canvas: &mut Canvas, shape: &Shape, rng: &mut Rng) {
        let shot = self.any_shot(rng);
        let from = [shot.picture.width(), shot.picture.height()].map(|side| side as f32 * between(rng, 0.15, 0.85));
        let (pose, plain) = (Pose::new(from, shape.centre, 1.0, 0.0, rng.bool()), colour::random(rng));
        canvas.fill(shape, |spot| {
            let source = pose.source_of(spot);
            let is_background = shot.unlabelled.is_empty() && value_at(&shot.layout, source) == 0;
            Some(if is_background { colour_at(&shot.picture, source) } else { plain })
        });
    }

    /// The right shape in the wrong colour: a blue cube, on a bench that was taught a red one and a green one.
    fn paste_in_another_colour(&self, canvas: &mut Canvas, class: &Cutouts, spot: Spot, rng: &mut Rng) {
        let Some(hue) = colour::hue(class.colour) else { return };
        let turn = between(rng, STRANGE_HUE, 360.0 - STRANGE_HUE);
        let is_taken = |other: &Cutouts| {
            let is_as_large = (other.area / class.area).ln().abs() < 1.0;
            is_as_large
                && colour::hue(other.colour).is_some_and(|it| colour::degrees_apart(it, hue + turn) < STRANGE_HUE)
        };
        if !self.classes.iter().any(is_taken) {
            let (shot, part) = class.pick(rng);
            let pose = pose_of(class.role, part.extent, spot, rng);
            canvas.paste_stranger(shot, part, pose, Tint::new(turn, between(rng, 0.7, 1.3)));
        }
    }
}

fn paste_thing(canvas: &mut Canvas, class: &Cutouts, spot: Spot, rng: &mut Rng) {
    let (shot, part) = class.pick(rng);
    let pose = pose_of(class.role, part.extent, spot, rng);
    canvas.paste_thing(shot, part, pose, Tint::new(between(rng, -4.0, 4.0), between(rng, 0.75, 1.25)));
}

/// What can be picked up may lie any way round. The rest stays about upright.
fn pose_of(role: Role, extent: Extent, spot: Spot, rng: &mut Rng) -> Pose {
    let most_degrees = if role == Role::Object && rng.bool() { 180.0 } else { 20.0 };
    let degrees = between(rng, -most_degrees, most_degrees);
    Pose::new(extent.centre(), spot, between(rng, 0.75, 1.3), degrees, rng.bool())
}

/// The right colour in the wrong size: a yellow sponge, on a bench that was taught a banana.
fn paint_in_another_size(canvas: &mut Canvas, class: &Cutouts, spot: Spot, rng: &mut Rng) {
    let most = (canvas.side * canvas.side) as f32 / 4.0;
    let area = class.area * between(rng, 2.5, 7.0);
    if area < most {
        let colour = Tint::new(between(rng, -10.0, 10.0), between(rng, 0.8, 1.3)).apply(class.colour);
        paint_shape(canvas, &Shape::random(rng, spot, area, 2.0), colour, rng);
    }
}

/// Lit from one side, as a solid is.
fn paint_shape(canvas: &mut Canvas, shape: &Shape, colour: Colour, rng: &mut Rng) {
    let slope = [(); 2].map(|()| between(rng, -0.4, 0.4) / shape.reach());
    canvas.fill(shape, |[x, y]| {
        let light = 1.0 + slope[0] * (x - shape.centre[0]) + slope[1] * (y - shape.centre[1]);
        Some(colour.map(|level| level * light))
    });
}

fn any_extent(canvas: &Canvas, rng: &mut Rng) -> Option<Extent> {
    rng.choice(canvas.extents()).map(|(_, extent)| extent)
}

/// Within this many of the extent's sides from its centre.
fn near(extent: Extent, sides: f32, rng: &mut Rng) -> Spot {
    let ([x, y], mut offset) = (extent.centre(), |side: u32| side as f32 * between(rng, -sides, sides));
    [x + offset(extent.width()), y + offset(extent.height())]
}

fn between(rng: &mut Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * rng.f32()
}

fn chance(rng: &mut Rng, share: f32) -> bool {
    rng.f32() < share
}

//! Moves the editor's camera with the mouse, the keyboard and the trackpad.

use egui::{Event, InputState, Key, PointerButton, Pos2, Response};
use glam::{Vec2, Vec3};

use super::camera::OrbitCamera;
use super::screen::Screen;
use super::scrolling::{Scrolling, in_points};

pub(super) const RADIANS_PER_POINT: f32 = 0.006;
/// Points of scrolling that halve the distance.
const SCROLL_PER_DOUBLING: f32 = 180.0;
const FLY_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::E, Vec3::Y),
    (Key::Q, Vec3::NEG_Y),
];

/// What the pointer is doing to the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gesture {
    Orbit,
    Pan,
    Fly,
}

/// Turns input into camera movement.
pub(super) struct Navigator {
    gesture: Option<Gesture>,
    /// Metres a second.
    fly_speed: f32,
    /// The keys that are down, by their place on the keyboard.
    flying: [bool; FLY_KEYS.len()],
    /// Those that went down since the camera last moved.
    tapped: [bool; FLY_KEYS.len()],
    scrolling: Scrolling,
    /// The user has said that all scrolling comes from a trackpad.
    pub scrolling_orbits: bool,
}

impl Default for Navigator {
    fn default() -> Self {
        Self {
            gesture: None,
            fly_speed: 6.0,
            flying: Default::default(),
            tapped: Default::default(),
            scrolling: Scrolling::default(),
            scrolling_orbits: false,
        }
    }
}

impl Navigator {
    pub(super) fn gesture(&self) -> Option<Gesture> {
        self.gesture
    }

    pub(super) fn fly_speed(&self) -> f32 {
        self.fly_speed
    }

    /// `surface` gives the point of the scene that is seen at a place on screen.
    pub(super) fn steer(
        &mut self,
        input: &InputState,
        pointer: Pointer,
        screen: &Screen,
        camera: &mut OrbitCamera,
        surface: impl Fn(Pos2) -> Option<Vec3>,
    ) {
        let before = std::mem::replace(&mut self.gesture, gesture_of(input, pointer));
        // Pointer movement from before the press is no part of the gesture.
        let moved = match (before, input.pointer.press_origin(), input.pointer.latest_pos()) {
            (None, Some(origin), Some(now)) => now - origin,
            _ => input.pointer.delta(),
        };
        let moved = Vec2::new(moved.x, moved.y);
        if self.gesture == Some(Gesture::Fly) {
            return self.fly(input, moved, camera);
        }
        (self.flying, self.tapped) = Default::default();
        if before == Some(Gesture::Fly)
            && let Some(ahead) = surface(screen.rect.center())
        {
            camera.focus_at(screen.depth(ahead));
        }
        match self.gesture {
            Some(Gesture::Orbit) => camera.orbit(moved * RADIANS_PER_POINT),
            Some(Gesture::Pan) => pan(camera, screen, moved),
            _ => {}
        }
        let orbits = self.scrolling.is_trackpad(input) || self.scrolling_orbits;
        if let Some(at) = pointer.hovering {
            scroll((input, orbits), at, screen, camera, surface);
        }
    }

    fn fly(&mut self, input: &InputState, moved: Vec2, camera: &mut OrbitCamera) {
        if moved != Vec2::ZERO {
            camera.look(moved * RADIANS_PER_POINT * 0.6);
        }
        let faster = (input.smooth_scroll_delta().y / SCROLL_PER_DOUBLING).exp2();
        self.fly_speed = (self.fly_speed * faster).clamp(0.05, 2000.0);

        let was_flying = self.flying;
        for event in &input.events {
            if let Event::Key { key, physical_key, pressed, .. } = event
                && let Some(index) =
                    FLY_KEYS.iter().position(|(fly, _)| *fly == physical_key.unwrap_or(*key))
            {
                self.flying[index] = *pressed;
                self.tapped[index] |= *pressed;
            }
        }
        // Only the first pass of a frame has time to move in.
        if input.stable_dt == 0.0 {
            return;
        }
        // A tap that began and ended within one slow frame still moves.
        let tapped = std::mem::take(&mut self.tapped);
        let active = (0..FLY_KEYS.len()).filter(|index| was_flying[*index] || tapped[*index]);
        let heading: Vec3 = active.map(|index| FLY_KEYS[index].1).sum();
        let speed = self.fly_speed * if input.modifiers.shift { 3.0 } else { 1.0 };
        camera.shift(heading.normalize_or_zero() * speed * input.stable_dt.min(0.25));
    }
}

/// How the pointer stands to the viewport, read before egui's input is locked.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    held_here: bool,
    hovering: Option<Pos2>,
}

impl Pointer {
    pub(super) fn of(response: &Response) -> Self {
        Self { held_here: response.is_pointer_button_down_on(), hovering: response.hover_pos() }
    }
}

fn gesture_of(input: &InputState, pointer: Pointer) -> Option<Gesture> {
    let down = |button| pointer.held_here && input.pointer.button_down(button);
    if down(PointerButton::Secondary) {
        Some(Gesture::Fly)
    } else if down(PointerButton::Middle) || (down(PointerButton::Primary) && input.modifiers.alt) {
        Some(if input.modifiers.shift { Gesture::Pan } else { Gesture::Orbit })
    } else {
        None
    }
}

fn pan(camera: &mut OrbitCamera, screen: &Screen, points: Vec2) {
    camera.shift(Vec3::new(-points.x, points.y, 0.0) * screen.metres_per_point(camera.pivot()));
}

/// A wheel or a pinch zooms to the cursor. Two fingers on a trackpad orbit, or pan with Shift.
fn scroll(
    (input, orbits): (&InputState, bool),
    at: Pos2,
    screen: &Screen,
    camera: &mut OrbitCamera,
    surface: impl Fn(Pos2) -> Option<Vec3>,
) {
    let mut factor = 1.0 / input.zoom_delta();
    if orbits {
        // egui turns a scroll with Shift sideways, so the events themselves are read.
        for event in &input.events {
            match *event {
                Event::MouseWheel { unit, delta, modifiers, .. } if modifiers.shift_only() => {
                    pan(camera, screen, in_points(unit, delta));
                }
                Event::MouseWheel { unit, delta, modifiers, .. } if modifiers.is_none() => {
                    camera.orbit(in_points(unit, delta) * RADIANS_PER_POINT);
                }
                _ => {}
            }
        }
    } else {
        factor *= (-input.smooth_scroll_delta().y / SCROLL_PER_DOUBLING).exp2();
    }
    if input.rotation_delta() != 0.0 {
        camera.orbit(Vec2::new(-input.rotation_delta(), 0.0));
    }
    if factor != 1.0 {
        let anchor = surface(at).or_else(|| screen.on_plane(at, camera.pivot(), screen.forward()));
        camera.zoom(factor, anchor.unwrap_or(camera.pivot()));
    }
}

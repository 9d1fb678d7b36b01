//! The instances that a pose moves: those that bend, and those that its nodes carry.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::arena::{Arena, Span};
use super::disturbance::Disturbance;
use super::mirrored::Mirrored;
use super::motion;
use crate::assets::flex::Flex;
use crate::assets::{Bounds, DataId, Part};
use crate::components::{GlobalTransform, Pose, Posing};
use crate::data::{Checkpoint, Entity, World};
use crate::infra::gpu::{Buffer, Compiler, Gpu, GpuError};

/// It matches `Bend` in `bend.wgsl`, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Bend {
    center: Vec3,
    share: f32,
    scale: Vec3,
    sets: u32,
    joints: [u32; 2],
    weights: [u32; 2],
    influences: u32,
    shifts: u32,
    padding: [u32; 2],
}

/// One pose, with the instances that follow it.
struct Figure {
    owner: Entity,
    /// Room for both of its keys.
    keys: Span,
    /// The number of each key that the GPU holds.
    uploaded: [u32; 2],
    /// The pose's revision that its members show.
    shown: Option<u32>,
    members: SmallVec<[Member; 1]>,
}

struct Member {
    slot: u32,
    /// Its batch's.
    bounds: Bounds,
    node: Option<usize>,
    kind: Kind,
}

enum Kind {
    /// From its mesh to its node.
    Carried(Box<Affine3A>),
    /// With its place among the bends, and where its joints and weights begin in a key.
    Bent { bend: u32, flex: DataId, joints: u32, weights: u32 },
}

struct HeldFlex {
    flex: Arc<Flex>,
    span: Span,
    users: u32,
    is_uploaded: bool,
}

#[derive(Default)]
pub(super) struct Figures {
    /// By their poses' ids.
    all: IndexMap<DataId, Figure, FxBuildHasher>,
    figure_of_slot: FxHashMap<u32, DataId>,
    flexes: FxHashMap<DataId, HeldFlex>,
    /// Whether any of either may have come, or lost its last user.
    have_changed: bool,
    bends: Mirrored<Bend>,
    vacant_bends: Vec<u32>,
    arena: Arena,
    /// Each key that the GPU lacks: its figure's place, and which of the two it is.
    outdated: Vec<(u32, u8)>,
    has_told_of_refusal: bool,
}

impl Figures {
    /// The bends and the arena.
    pub fn buffers(&self) -> Result<[&Buffer; 2], GpuError> {
        let both = self.bends.buffer.as_ref().zip(self.arena.buffer.as_ref());
        both.map(Into::into).ok_or(GpuError::OutOfMemory("figures"))
    }

    /// Says whether the part can join. One that cannot keeps its rest pose.
    pub fn make_room(&mut self, gpu: &Gpu, posing: &Posing<'_>, part: &Part) -> bool {
        self.have_changed = true;
        let has_room = self.admit(gpu, posing, part).is_some();
        if !has_room && !std::mem::replace(&mut self.has_told_of_refusal, true) {
            tracing::warn!(
                "The graphics device has no room for more poses; some models do not move"
            );
        }
        has_room
    }

    fn admit(
        &mut self,
        gpu: &Gpu,
        Posing { owner, pose, .. }: &Posing<'_>,
        part: &Part,
    ) -> Option<()> {
        if !self.all.contains_key(&pose.id) {
            let keys = self.arena.allocate(gpu, 2 * pose.words_a_key())?;
            let members = SmallVec::new();
            self.all.insert(
                pose.id,
                Figure { owner: *owner, keys, uploaded: [0; 2], shown: None, members },
            );
        }
        let flex = part.deform.as_ref().and_then(|it| it.mesh.flex.clone());
        if let Some(flex) = flex.filter(|flex| !self.flexes.contains_key(&flex.id)) {
            let (influences, shifts) = flex.word_counts();
            let span = self.arena.allocate(gpu, influences + shifts)?;
            self.flexes.insert(flex.id, HeldFlex { flex, span, users: 0, is_uploaded: false });
        }
        Some(())
    }

    /// For a part that room was made for. Returns its pose, and its place among the bends.
    pub fn join(
        &mut self,
        slot: u32,
        posing: &Posing<'_>,
        part: &Part,
        bounds: Bounds,
    ) -> (Affine3A, u32) {
        let deform = part.deform.as_deref();
        let held = deform.and_then(|it| self.flexes.get_mut(&it.mesh.flex.as_ref()?.id));
        let (mut bend, mut kind) = (0, Kind::Carried(part.inner.into()));
        if let Some((deform, HeldFlex { flex, span, users, .. })) = deform.zip(held) {
            *users += 1;
            bend = self.vacant_bends.pop().unwrap_or(self.bends.values.len() as u32);
            let (influences, shifts) = flex.word_counts();
            let shifts = if shifts > 0 { span.start + influences as u32 } else { 0 };
            let (sets, influences) = (flex.sets() as u32, span.start);
            self.bends.set(bend as usize, Bend { sets, influences, shifts, ..Bend::default() });
            let [joints, weights] = posing.pose.words_of(deform).map(|word| word as u32);
            kind = Kind::Bent { bend, flex: flex.id, joints, weights };
        }
        let member = Member { slot, bounds, node: part.holder, kind };
        let Some(figure) = self.all.get_mut(&posing.pose.id) else { return (posing.frame, bend) };
        let placed = member.place(figure.keys, posing.pose, &posing.frame, &mut self.bends);
        figure.members.push(member);
        self.figure_of_slot.insert(slot, posing.pose.id);
        (placed, bend)
    }

    pub fn leave(&mut self, slot: u32) {
        let figure = self.figure_of_slot.remove(&slot).and_then(|id| self.all.get_mut(&id));
        let Some(Figure { members, .. }) = figure else { return };
        let Some(at) = members.iter().rposition(|member| member.slot == slot) else { return };
        if let Kind::Bent { bend, flex, .. } = members.remove(at).kind {
            self.vacant_bends.push(bend);
            self.flexes.entry(flex).and_modify(|held| held.users -= 1);
        }
        self.have_changed = true;
    }

    /// Moves the members of each figure that has moved or has another pose.
    pub fn follow(
        &mut self,
        world: &World,
        since: Checkpoint,
        poses: &mut Mirrored<motion::Pose>,
        disturbance: &mut Disturbance,
    ) {
        let may_have_moved = world.has_changed::<GlobalTransform>(since);
        if self.have_changed {
            self.drop_unused();
        } else if !may_have_moved && !world.has_changed::<Pose>(since) {
            return;
        }
        for (index, figure) in (0..).zip(self.all.values_mut()) {
            let Some(pose) = world.get::<Pose>(figure.owner) else { continue };
            let is_new = figure.shown.replace(pose.revision) != Some(pose.revision);
            let Some(at) =
                world.get::<GlobalTransform>(figure.owner).filter(|_| is_new || may_have_moved)
            else {
                continue;
            };
            for member in &figure.members {
                let placed = member.place(figure.keys, pose, &at.pose, &mut self.bends);
                let (held, rows) = (poses.values[member.slot as usize], motion::rows(&placed));
                if rows != held || is_new && matches!(member.kind, Kind::Bent { .. }) {
                    let from = member.bounds.transformed(&motion::affine(&held));
                    disturbance.add_move(from, member.bounds.transformed(&placed));
                    poses.set(member.slot as usize, rows);
                }
            }
            figure.note_outdated(index, pose, &mut self.outdated);
        }
    }

    fn drop_unused(&mut self) {
        for (_, figure) in self.all.extract_if(.., |_, figure| figure.members.is_empty()) {
            self.arena.free(figure.keys);
        }
        for (_, held) in self.flexes.extract_if(|_, held| held.users == 0) {
            self.arena.free(held.span);
        }
        if self.all.is_empty() {
            self.arena.clear();
        }
    }

    /// It must come after each [`Self::follow`].
    pub fn upload(
        &mut self,
        (gpu, compiler): (&Gpu, &Compiler),
        world: &World,
    ) -> Result<(), GpuError> {
        let mut outdated = std::mem::take(&mut self.outdated);
        let is_blank = self.arena.fit(gpu)?;
        if is_blank {
            outdated.clear();
            for (index, figure) in (0..).zip(self.all.values_mut()) {
                figure.uploaded = [0; 2];
                if let Some(pose) = world.get(figure.owner) {
                    figure.note_outdated(index, pose, &mut outdated);
                }
            }
        }
        if std::mem::take(&mut self.have_changed) || is_blank {
            for held in self.flexes.values_mut().filter(|held| is_blank || !held.is_uploaded) {
                self.arena.write_flex(gpu, held.span, &held.flex);
                held.is_uploaded = true;
            }
        }
        let words_of = |(index, _): &(u32, u8)| self.all[*index as usize].keys.words as usize / 2;
        let words = outdated.iter().map(words_of).sum();
        let runs = outdated.drain(..).map(|(index, key)| {
            let Figure { owner, keys, .. } = &self.all[index as usize];
            let run = world
                .get::<Pose>(*owner)
                .map_or(&[][..], |pose| &pose.keys[usize::from(key)].words);
            (
                keys.start + u32::from(key) * keys.words / 2,
                &run[..run.len().min(keys.words as usize / 2)],
            )
        });
        let scattered = self.arena.scatter((gpu, compiler), runs, words);
        self.outdated = outdated;
        scattered.and(self.bends.upload(gpu))
    }
}

impl Figure {
    fn note_outdated(&mut self, index: u32, pose: &Pose, outdated: &mut Vec<(u32, u8)>) {
        for (which, (held, key)) in (0..).zip(self.uploaded.iter_mut().zip(&pose.keys)) {
            if std::mem::replace(held, key.number) != key.number && !key.words.is_empty() {
                outdated.push((index, which));
            }
        }
    }
}

impl Member {
    /// Returns the pose of its instance. `frame` leads from the model to the world.
    #[inline]
    fn place(
        &self,
        keys: Span,
        pose: &Pose,
        frame: &Affine3A,
        bends: &mut Mirrored<Bend>,
    ) -> Affine3A {
        let (bend, joints, weights) = match &self.kind {
            Kind::Carried(inner) => {
                return *frame
                    * self.node.and_then(|node| pose.node(node)).unwrap_or_default()
                    * **inner;
            }
            Kind::Bent { bend, joints, weights, .. } => (*bend as usize, joints, weights),
        };
        let (center, size) = (pose.bent.center(), pose.bent.size());
        // A flat box could not be led into and out of again.
        let stretch = size.max(Vec3::splat(1e-2 * size.max_element() + 1e-12)) / self.bounds.size();
        let starts = pose.order().map(|key| keys.start + key as u32 * keys.words / 2);
        let row = Bend {
            center,
            share: pose.share,
            scale: stretch.recip(),
            joints: starts.map(|start| start + joints),
            weights: starts.map(|start| start + weights),
            ..bends.values[bend]
        };
        bends.set(bend, row);
        let boxed = Affine3A::from_mat3_translation(glam::Mat3::from_diagonal(stretch), center);
        pose.skin_frame(self.node, frame) * boxed
    }
}

//! What a scene asks for that the engine will not do.

use super::Engine;
use crate::assets::ModelLightKind;
use crate::components::{
    Animator, Blockout, BlockoutResolver, Budget, BudgetRule, Environment, Geometry,
    GlobalTransform, Joint, Light, LightKind, ModelImport, RigidBody,
};
use crate::core::{Diagnostic, likely_word};
use crate::data::{Entity, World};
use crate::reflect::{FieldPath, Reflected, Step, Value};
use crate::scene::{EntityId, Remark};

const NAMES_LISTED: usize = 8;

impl Engine {
    /// Warns of what reads well and yet will not happen: a name in a `Budget` that no agent or
    /// strategy has, a second `Budget` or `Environment`, lights past their limits, a blockout that
    /// is no solid, a joint with no body, a reference to no entity, and a clip or a variant that a model lacks. Models count once they have loaded.
    #[doc(hidden)]
    pub fn review(&mut self) -> Vec<Diagnostic> {
        self.sync();
        let (world, mut remarks) = (&self.edited.world, Vec::new());
        let budgets = || world.query::<(&EntityId, &Budget)>();
        for (id, budget) in budgets() {
            for (index, rule) in budget.rules.iter().enumerate() {
                remarks.extend(self.unknown_names(rule).into_iter().map(|(field, cause)| Remark {
                    entity: *id,
                    component: Budget::schema().name,
                    path:
                        FieldPath::field("rules").then(Step::Index(index)).then(Step::Field(field)),
                    cause,
                }));
            }
        }
        remarks.extend(names_not_in_models(world));
        remarks.extend(self.loose_references());
        remarks.extend(joints_with_no_body(world));
        if let Some(blockouts) =
            self.resources.get::<BlockoutResolver>().filter(|_| self.play.is_none())
        {
            remarks.extend(blockouts.problems.iter().filter_map(|(entity, cause)| {
                let (component, path) = (Blockout::schema().name, FieldPath::default());
                Some(Remark { entity: *world.get(*entity)?, component, path, cause: cause.clone() })
            }));
        }
        let skies = world.query::<(&EntityId, &Environment, &GlobalTransform)>();
        let skies: Vec<_> = skies.filter(|(.., at)| !at.hidden).map(|(id, ..)| *id).collect();
        remarks.extend(one_too_many::<Budget>(&Vec::from_iter(budgets().map(|(id, _)| *id))));
        remarks.extend(one_too_many::<Environment>(&skies));

        let mut warnings = self.document.place_remarks(remarks);
        for cause in surplus_lights(world) {
            let mut warning = Diagnostic::warning(cause);
            warning.file = self.document.path().map(Into::into);
            warnings.push(warning);
        }
        warnings
    }

    fn loose_references(&self) -> Vec<Remark> {
        let (world, mut remarks) = (&self.edited.world, Vec::new());
        for kind in self.registry.iter().filter(|kind| kind.is_late_built_in()) {
            for (entity, id) in world.query::<(Entity, &EntityId)>() {
                let Some(mut value) = kind.read(world, entity) else { continue };
                value.visit_mut(&mut |leaf| match leaf {
                    Value::Entity(to)
                        if !to.is_empty()
                            && !self.document.contains(EntityId::new(to.as_str())) =>
                    {
                        let component = kind.schema().name;
                        let cause =
                            format!("this {component} names \"{to}\", and there is no such entity");
                        remarks.push(Remark {
                            entity: *id,
                            component,
                            path: FieldPath::default(),
                            cause,
                        });
                    }
                    _ => {}
                });
            }
        }
        remarks
    }

    /// Each of the rule's fields that names nothing, with the cause.
    fn unknown_names(&self, rule: &BudgetRule) -> Vec<(&'static str, String)> {
        let agent = match self.governor.names().agent(&rule.agent) {
            Ok(agent) => agent,
            Err(cause) => return vec![("agent", format!("this rule does nothing: {cause}"))],
        };
        let unknown = |(field, name): (&'static str, &String)| {
            let cause = self.governor.names().strategy(agent, name).err()?;
            Some((field, format!("this {field} does nothing: {cause}")))
        };
        [("floor", &rule.floor), ("pin", &rule.pin)].into_iter().filter_map(unknown).collect()
    }
}

fn joints_with_no_body(world: &World) -> impl Iterator<Item = Remark> {
    let joints = world.query::<(Entity, &EntityId, &Joint)>();
    joints.filter(|it| !world.lineage(it.0).any(|above| world.has::<RigidBody>(above))).map(
        |(_, id, _)| Remark {
            entity: *id,
            component: Joint::schema().name,
            path: FieldPath::default(),
            cause: "this Joint does nothing, as the entity has no RigidBody".into(),
        },
    )
}

fn names_not_in_models(world: &World) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let placed = world.query::<(&EntityId, &Geometry, Option<&Animator>, Option<&ModelImport>)>();
    for (id, geometry, animator, import) in placed.filter(|it| !it.1.is_placeholder()) {
        let Some(model) = geometry.whole() else { continue };
        let mut remark = |component, field, cause| {
            remarks.push(Remark { entity: *id, component, path: FieldPath::field(field), cause });
        };
        let clips = animator
            .into_iter()
            .flat_map(|it| [("clip", &it.clip), ("blend_clip", &it.blend_clip)]);
        for (field, name) in clips.filter(|(field, name)| *field == "clip" || !name.is_empty()) {
            if model.clip(name).is_none() {
                let cause = lacking("clip", name, model.clips.iter().map(|clip| &*clip.name));
                remark(Animator::schema().name, field, cause);
            }
        }
        let variant = import.map(|it| &it.variant).filter(|it| !it.is_empty());
        if let Some(name) = variant.filter(|name| !model.variants.contains(name)) {
            let cause = lacking("variant", name, model.variants.iter().map(String::as_str));
            remark(ModelImport::schema().name, "variant", cause);
        }
        for file in geometry.clip_files_that_miss() {
            let cause = format!("{} has no clip that moves a node of this model", file.display());
            remark(ModelImport::schema().name, "clips", cause);
        }
    }
    remarks
}

fn lacking<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let listed: Vec<_> = known.clone().take(NAMES_LISTED).map(|it| format!("{it:?}")).collect();
    match likely_word(name, known) {
        _ if listed.is_empty() => format!("the model has no {what}s, so this does nothing"),
        Some(likely) => format!("the model has no {what} {name:?}; did you mean {likely:?}?"),
        None => format!("the model has no {what} {name:?}; it has such as {}", listed.join(", ")),
    }
}

fn one_too_many<T: Reflected>(holders: &[EntityId]) -> Option<Remark> {
    let (component, count) = (T::schema().name, holders.len());
    let cause =
        format!("{count} entities have this component, and the scene uses only one {component}");
    Some(Remark { entity: *holders.get(1)?, component, path: FieldPath::default(), cause })
}

fn surplus_lights(world: &World) -> impl Iterator<Item = String> {
    let (mut suns, mut lamps) = (0, 0);
    let mut count = |is_sun: bool, intensity: f32| {
        *(if is_sun { &mut suns } else { &mut lamps }) += usize::from(intensity > 0.0);
    };
    for (light, _) in world.query::<(&Light, &GlobalTransform)>().filter(|(_, at)| !at.hidden) {
        count(light.kind == LightKind::Directional, light.intensity);
    }
    let shown = world.query::<(&Geometry, &GlobalTransform)>().filter(|(_, at)| !at.hidden);
    for light in shown.filter_map(|(geometry, _)| geometry.model()).flat_map(|model| &model.lights)
    {
        count(light.kind == ModelLightKind::Directional, light.intensity);
    }
    [Light::surplus_of_suns(suns), Light::surplus_of_lamps(lamps)].into_iter().flatten()
}

//! How rapier's bodies and colliders name their entities.

use crate::data::Entity;

pub(super) fn user_data_of(entity: Entity) -> u128 {
    entity.to_bits().into()
}

pub(super) fn entity_of(user_data: u128) -> Entity {
    Entity::from_bits(user_data as u64)
}

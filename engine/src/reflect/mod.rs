//! Components as data: values, schemas and paths, so that tools need not know a component's type.

mod any;
mod color;
mod convert;
mod described;
mod error;
mod kind;
mod path;
mod reference;
mod registry;
mod schema;
mod value;

pub use any::AnyValue;
pub(crate) use any::{LINKS, unlinked};
pub use color::Color;
pub use convert::{Reflect, Reflected};
pub use error::ReflectError;
pub use khora_macros::Reflect;
pub use kind::{FieldKind, Variant, VariantSchema};
pub use path::{FieldPath, Step};
pub use reference::{AssetKind, AssetPath, EntityRef};
pub use registry::{ComponentRegistry, ComponentType};
pub use schema::{ComponentSchema, FieldSchema};
pub use value::Value;

//! Fields that point at something else: a file or an entity.

use std::fmt;
use std::sync::Arc;

/// What sort of file a path field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AssetKind {
    /// A model.
    Model,
    /// An image for a surface.
    Texture,
    /// A panorama of the surroundings.
    Environment,
    /// A recording.
    Sound,
    /// Another scene.
    Scene,
    /// Any file.
    Any,
    /// A material that many entities share.
    Material,
    /// A terrain's heights and paint.
    Terrain,
    /// Luau code.
    Script,
    /// A typeface.
    Font,
}

impl AssetKind {
    /// The usual endings of such files, in lower case; none for [`AssetKind::Any`].
    pub const fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Model => &["glb", "gltf", "fbx", "obj"],
            Self::Texture => &["png", "jpg", "jpeg", "webp", "ktx2", "tga", "bmp"],
            Self::Environment => &["hdr", "exr", "png", "jpg", "jpeg"],
            Self::Material => &["material.ron"],
            Self::Terrain => &["terrain"],
            Self::Script => &["luau"],
            Self::Font => &["ttf", "otf"],
            Self::Sound => &["wav", "ogg", "flac", "mp3"],
            Self::Scene => &["ron"],
            Self::Any => &[],
        }
    }
}

macro_rules! reference_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Arc<str>);

        impl $name {
            /// Refers to `text`, or to nothing when that is empty.
            pub fn new(text: impl Into<Arc<str>>) -> Self {
                Self(text.into())
            }

            /// The reference as written.
            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// Whether it refers to nothing.
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self::new(text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

reference_type! {
    /// A file's path: relative to the scene in a document, and resolved in a world.
    AssetPath
}

reference_type! {
    /// Another entity of the scene, by its stable id.
    EntityRef
}

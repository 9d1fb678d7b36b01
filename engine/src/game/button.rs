//! All that can be pressed.

macro_rules! buttons {
    ($($key:ident)*) => {
        /// A mouse button, a gamepad's, or a key named by its place on a US keyboard, so that WASD has
        /// the same shape in every layout. A gamepad's are named as an Xbox one's, and each way that
        /// a stick leans is a button too.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Button {
            $(#[doc = concat!("`", stringify!($key), "`")] $key,)*
        }

        impl Button {
            /// Every button.
            pub const ALL: &[Self] = &[$(Self::$key),*];

            /// The button with this variant name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($key) => Some(Self::$key),)*
                    _ => None,
                }
            }

            /// Its variant's name.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$key => stringify!($key),)*
                }
            }
        }
    };
}

buttons! {
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Num0 Num1 Num2 Num3 Num4 Num5 Num6 Num7 Num8 Num9
    ArrowUp ArrowDown ArrowLeft ArrowRight Space Enter Tab Backspace Escape Shift Control Alt
    MouseLeft MouseMiddle MouseRight
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    PadA PadB PadX PadY PadUp PadDown PadLeft PadRight PadStart PadSelect
    PadLeftBumper PadRightBumper PadLeftTrigger PadRightTrigger PadLeftStick PadRightStick
    LeftStickUp LeftStickDown LeftStickLeft LeftStickRight
    RightStickUp RightStickDown RightStickLeft RightStickRight
}

impl Button {
    /// The button that a person means by `typed`, in any letter case, or else what to tell them.
    #[doc(hidden)]
    pub fn typed(typed: &str) -> Result<Self, String> {
        let names = || Self::ALL.iter().map(|button| button.name());
        let is_meant = |name: &str| {
            let short = name.strip_prefix("Num").or(name.strip_prefix("Arrow")).unwrap_or(name);
            name.eq_ignore_ascii_case(typed) || short.eq_ignore_ascii_case(typed)
        };
        names().position(is_meant).map(|place| Self::ALL[place]).ok_or_else(|| {
            let advice = match crate::core::likely_word(typed, names()) {
                Some(likely) => format!("did you mean {likely}?"),
                None => "they have names such as D, Space, MouseLeft and PadA".into(),
            };
            format!("there is no button {typed:.40?}; {advice}")
        })
    }

    pub(super) fn is_on_a_pad(self) -> bool {
        self as u8 >= Self::PadA as u8
    }

    pub(super) fn bit(self) -> u128 {
        1 << self as u8
    }
}

//! The way between a type of the logic and its stored type.

use anyhow::Result;
use gamma_world::{
    geometry::{Pose, Position},
    stamp::Stamp,
};

use crate::standard::CompressedImage;

pub trait Storable: Sized {
    /// Its type in the newest format.
    type Stored;

    fn store(&self) -> Self::Stored;

    /// Refuses what the stored type can say and the logic's cannot.
    fn load(stored: Self::Stored) -> Result<Self>;
}

/// For two structs that agree field for field. Those after a semicolon are stored under another name.
///
/// A field that is added to either struct, and not here, is a compile error.
macro_rules! fields {
    ($logic:ty => $stored:ty { $($field:ident),* $(; $($ours:ident as $theirs:ident),*)? }) => {
        impl Storable for $logic {
            type Stored = $stored;

            fn store(&self) -> Self::Stored {
                Self::Stored { $($field: self.$field.store(),)* $($($theirs: self.$ours.store(),)*)? }
            }

            fn load(stored: Self::Stored) -> Result<Self> {
                Ok(Self {
                    $($field: Storable::load(stored.$field)?,)*
                    $($($ours: Storable::load(stored.$theirs)?,)*)?
                })
            }
        }
    };
}

/// For two enums with the same variants, in any order.
macro_rules! variants {
    ($logic:ty => $stored:ty { $($variant:ident),* }) => {
        impl Storable for $logic {
            type Stored = $stored;

            fn store(&self) -> Self::Stored {
                match self { $(Self::$variant => <$stored>::$variant,)* }
            }

            fn load(stored: Self::Stored) -> Result<Self> {
                Ok(match stored { $(Self::Stored::$variant => Self::$variant,)* })
            }
        }
    };
}

pub(crate) use {fields, variants};

/// For numbers, text and ROS's own messages, whose layout is not ours to change.
macro_rules! stored_as_they_are {
    ($($type:ty),*) => {
        $(impl Storable for $type {
            type Stored = Self;

            fn store(&self) -> Self {
                self.clone()
            }

            fn load(stored: Self) -> Result<Self> {
                Ok(stored)
            }
        })*
    };
}

stored_as_they_are!(bool, i32, u32, u64, f32, f64, String, Stamp, Pose, Position, CompressedImage);

impl<T: Storable> Storable for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn load(stored: Self::Stored) -> Result<Self> {
        stored.map(T::load).transpose()
    }
}

impl<T: Storable> Storable for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }

    fn load(stored: Self::Stored) -> Result<Self> {
        stored.into_iter().map(T::load).collect()
    }
}

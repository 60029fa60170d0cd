//! All that a pack is taught from.

use gamma_world::sampling::FrameSpec;

use crate::{
    folder::{Folder, Index},
    marks::Marks,
};

pub struct Lesson {
    pub folder: Folder,
    pub index: Index,
    pub marks: Marks,
    pub frame: FrameSpec,
}

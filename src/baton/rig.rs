//! What Baton needs of the world. Each call returns once it is done.

use gamma_arm::primitive::{Effect, Fault, Primitive};
use gamma_bank::beliefs::Beliefs;
use gamma_harness::verdict::Verdict;
use gamma_world::window::{Detection, Window};

pub trait Rig {
    fn perform(&mut self, primitive: Primitive) -> Result<Effect, Fault>;

    /// The newest window, and what the bank says.
    fn scene(&mut self) -> (Window, Beliefs);

    fn await_tick(&mut self) -> Result<(), Fault>;

    /// A view that was taken after the last primitive had ended.
    fn wrist_view(&mut self) -> Result<WristView, Fault>;

    fn publish(&mut self, verdict: Verdict);
}

/// In the pack's frame.
pub struct WristView {
    pub png: Vec<u8>,
    pub detections: Vec<Detection>,
}

/// A language model that can be shown a picture.
pub trait Model: Send {
    fn ask(&self, system: &str, user: &str, png: Option<&[u8]>) -> anyhow::Result<String>;
}

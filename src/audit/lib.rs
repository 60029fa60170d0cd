//! Judging a recorded run again, with no model and no ROS.
//!
//! [`record`] streams a bag's ticks, and [`verify`] runs the harness on each. [`Run`] keeps the little that a diagnosis
//! needs, so memory hardly grows with a run's length.

pub mod agreement;
pub mod corpus;
pub mod defects;
pub mod difference;
pub mod notes;
mod reading;
pub mod record;
pub mod reference;
pub mod report;
mod run;
mod sentence;
mod streams;
pub mod summary;
mod text;
pub mod variant;
pub mod verify;

use agreement::Agreement;
use defects::Defect;
use reference::Reference;
pub use run::{Moment, Run, When};
use serde::Serialize;

/// A run and its diagnosis.
#[derive(Serialize)]
pub struct Audit {
    #[serde(flatten)]
    pub run: Run,
    pub agreement: Option<Agreement>,
    pub defects: Vec<Defect>,
    #[serde(skip)]
    pub reference: Option<Reference>,
}

impl Audit {
    pub fn new(run: Run, reference: Option<Reference>) -> Self {
        Self {
            agreement: reference.as_ref().map(|reference| Agreement::of(&run, reference)),
            defects: reference.as_ref().map_or(vec![], |reference| defects::find(&run, reference)),
            run,
            reference,
        }
    }
}

//! A run and its diagnosis.

use gamma_tasks::reference::Reference;
use serde::Serialize;

use crate::{
    agreement::Agreement,
    cause::{self, Cause},
    defects::{self, Defect},
    run::Run,
};

#[derive(Serialize)]
pub struct Audit {
    #[serde(flatten)]
    pub run: Run,
    pub agreement: Option<Agreement>,
    pub defects: Vec<Defect>,
    /// For a run that did not succeed.
    pub cause: Option<Cause>,
    #[serde(skip)]
    pub reference: Option<Reference>,
}

impl Audit {
    pub fn new(run: Run, reference: Option<Reference>) -> Self {
        let defects = reference.as_ref().map_or(vec![], |reference| defects::find(&run, reference));
        Self {
            agreement: reference.as_ref().map(|reference| Agreement::of(&run, reference)),
            cause: cause::likeliest(&run, defects.first()),
            defects,
            run,
            reference,
        }
    }
}

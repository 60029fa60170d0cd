//! A run and its diagnosis.

use gamma_tasks::reference::Reference;
use serde::Serialize;

use crate::{
    agreement::Agreement,
    defects::{self, Defect},
    run::Run,
};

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

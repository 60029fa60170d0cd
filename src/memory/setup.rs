//! What a record keeps of how each stage was set up.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

impl Setting {
    pub fn new(name: &str, value: impl ToString) -> Self {
        Self { name: name.into(), value: value.to_string() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub node: String,
    pub version: String,
    pub parameters: Vec<Setting>,
    /// The name of each model and adapter, and what identifies its weights.
    pub models: Vec<Setting>,
    /// The harness's alone, as [`crate::pack::Pack::files`] gives them.
    pub pack: Vec<Setting>,
}

impl Setup {
    pub fn new(node: &str, parameters: Vec<Setting>) -> Self {
        Self { node: node.into(), version: env!("CARGO_PKG_VERSION").into(), parameters, ..Self::default() }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|it| it.name == name).map(|it| &*it.value)
    }
}

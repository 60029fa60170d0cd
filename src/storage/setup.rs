//! What a record keeps of how each stage was set up.

use gamma_harness::{RULES_VERSION, switches::Switches};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;

pub use crate::stored::current::{Setting, Setup};

impl Setting {
    pub fn new(name: &str, value: impl ToString) -> Self {
        Self { name: name.into(), value: value.to_string() }
    }

    /// The harness's parameters that set these switches.
    pub fn of_switches(Switches { admit, defer, correct, reject, raise, ask }: Switches) -> Vec<Self> {
        vec![
            Self::new("admit", admit),
            Self::new("defer", defer),
            Self::new("correct", correct),
            Self::new("reject", reject),
            Self::new("raise", raise),
            Self::new("ask", ask),
        ]
    }
}

/// The executor's parameters that tell of its policy.
pub const POLICY_NAME: &str = "policy_name";
pub const POLICY_URL: &str = "policy_url";
/// Among the executor's models: the policy server's metadata, as JSON.
pub const POLICY_METADATA: &str = "policy";

impl Setup {
    pub fn new(node: &str, parameters: Vec<Setting>) -> Self {
        Self { node: node.into(), version: env!("CARGO_PKG_VERSION").into(), parameters, ..Self::default() }
    }

    /// Adds what only the harness records: the version of its rules, and its pack.
    pub fn of_harness(self, pack: &Pack) -> Self {
        let files = pack.files().iter().map(|file| Setting::new(&file.name, &file.text));
        Self { rules: RULES_VERSION.into(), pack: files.collect(), ..self }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|it| it.name == name).map(|it| &*it.value)
    }

    /// The reverse of [`Setting::of_switches`]. A switch that is not recorded was on.
    pub fn switches(&self) -> Switches {
        let is_on = |name| self.parameter(name) != Some("false");
        Switches {
            admit: is_on("admit"),
            defer: is_on("defer"),
            correct: is_on("correct"),
            reject: is_on("reject"),
            raise: is_on("raise"),
            ask: is_on("ask"),
        }
    }

    pub fn pack_files(&self) -> Vec<TextFile> {
        self.pack.iter().map(|file| TextFile { name: file.name.clone(), text: file.value.clone() }).collect()
    }
}

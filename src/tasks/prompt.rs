//! A pack's prompts: Jinja templates, set up as transformers sets up a chat template.

use crate::spec::{AgentRole, PackSpec};
use gamma_bank::Bank;
use gamma_text::yaml::{FileError, TextFile};
use gamma_world::window::Phase;
use minijinja::{Environment, UndefinedBehavior, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;

/// The instructions that one rendering may take. A bank of 1,000 lines needs about 10,000.
const FUEL: u64 = 2_000_000;
/// This character stands on each side of a frame's number, where the frame goes.
pub const FRAME_MARK: char = '\u{fffc}';

macro_rules! prompt {
    ($name:literal) => {
        (concat!("prompts/", $name), include_str!(concat!("../../config/packs/robomme/prompts/", $name)))
    };
}

/// The files of a new pack, and of one that names no prompts, with their text. They name nothing of any scene.
pub const DEFAULT_FILES: [(&str, &str); 4] = [
    prompt!("writer_system.jinja"),
    prompt!("writer_user.jinja"),
    prompt!("reasoner_system.jinja"),
    prompt!("reasoner_user.jinja"),
];

pub(crate) fn default_file(name: &str) -> TextFile {
    let text = DEFAULT_FILES.iter().find(|(its, _)| *its == name).map_or("", |(_, text)| text);
    TextFile { name: name.into(), text: text.into() }
}

#[derive(Debug)]
pub struct Prompt {
    file: String,
    templates: Environment<'static>,
}

/// What a prompt can name. `docs/models.md` describes each.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variables {
    instruction: String,
    phase: String,
    bank: Vec<String>,
    classes: Vec<String>,
    sentences: Vec<String>,
    finished: String,
    #[serde(flatten)]
    pub writers: Option<WritersVariables>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WritersVariables {
    pub subgoal: String,
    pub frames: Vec<FrameVariables>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FrameVariables {
    pub image: String,
    pub seconds: f64,
    pub detections: Vec<DetectionVariables>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DetectionVariables {
    pub class: String,
    pub point: String,
}

impl Variables {
    pub fn new(spec: &PackSpec, instruction: &str, phase: Phase, bank: &Bank) -> Self {
        Self {
            instruction: instruction.replace(FRAME_MARK, " "),
            phase: phase.to_string(),
            bank: bank.lines().iter().map(|line| line.entry.text.replace(FRAME_MARK, " ")).collect(),
            classes: spec.classes.keys().cloned().collect(),
            sentences: spec.sentences_for_models().map(|(_, sentence)| sentence.text.to_string()).collect(),
            finished: spec.finished.clone(),
            writers: None,
        }
    }

    /// As if the bank had gained a line.
    pub fn with_line(mut self, line: &str) -> Self {
        self.bank.push(line.into());
        self
    }

    /// With an item in each list, so that the body of each loop is tried.
    pub(crate) fn example(spec: &PackSpec, role: AgentRole) -> Self {
        let frame = FrameVariables { image: String::new(), seconds: 0.0, detections: vec![Default::default()] };
        let writers = WritersVariables { subgoal: String::new(), frames: vec![frame] };
        let empty = Self::new(spec, "", Phase::Execution, &Bank::default());
        Self { bank: vec![String::new()], writers: (role == AgentRole::Writer).then_some(writers), ..empty }
    }
}

impl Prompt {
    pub(crate) fn compile(source: &TextFile) -> Result<Self, FileError> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_fuel(Some(FUEL));
        let added = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().and_then(|syntax| {
            templates.set_syntax(syntax);
            templates.add_template_owned("prompt", source.with_plain_spaces().replace("\r\n", "\n").replace('\r', "\n"))
        });
        added.map_err(|error| mistake(&source.name, &error))?;
        Ok(Self { file: source.name.clone(), templates })
    }

    pub(crate) fn source(&self) -> String {
        self.templates.get_template("prompt").map(|template| template.source().trim_end().into()).unwrap_or_default()
    }

    pub fn render(&self, variables: &Variables) -> Result<String, FileError> {
        let rendered = self.templates.get_template("prompt").and_then(|template| template.render(Serde(variables)));
        rendered.map_err(|error| mistake(&self.file, &error))
    }
}

fn mistake(file: &str, error: &minijinja::Error) -> FileError {
    let detail = error.detail().map_or(String::new(), |detail| format!(": {detail}"));
    let message = format!("{}{detail}; docs/models.md says what a prompt can hold", error.kind());
    FileError { file: file.into(), line: error.line(), message }
}

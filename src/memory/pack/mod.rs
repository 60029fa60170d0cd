//! Packs: a scene, its sentences and its tasks, as data.

mod describing;
mod instruction;
mod numbers;
mod prompt;
mod spec;
mod spelling;
mod template;
mod validate;
pub(crate) mod wording;

use std::cell::RefCell;

use indexmap::IndexMap;
pub use instruction::{InstructionError, MAX_INSTRUCTION_CHARS, Slots, Task, words};
pub(crate) use prompt::{DetectionVariables, FRAME_MARK, FrameVariables, Prompt, Variables, WritersVariables};
use sha2::{Digest, Sha256};
pub use spec::*;
use template::Part;
pub use template::Template;
pub use validate::{FRAME_SIDE, MAX_CLASS_COUNT};

use crate::{
    geometry::Point,
    harness::WindowError,
    plan::Script,
    setup::Setting,
    step::{Step, Subgoal, Value},
    window::Window,
    yaml::{FileError, TextFile},
};

/// Of each of a pack's text files.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A pack that has passed every check that can be made without a scene.
#[derive(Debug)]
pub struct Pack {
    spec: PackSpec,
    scripts: IndexMap<String, Script>,
    prompts: IndexMap<String, Prompt>,
    digest: String,
    files: Vec<Setting>,
}

impl Pack {
    /// `read` gives the file that the pack names, or says why it cannot.
    pub fn parse(file: &TextFile, read: impl Fn(&str) -> Result<TextFile, String>) -> Result<Self, FileError> {
        let (scripts, prompts) = Default::default();
        let mut pack = Self { spec: file.parse()?, scripts, prompts, digest: String::new(), files: vec![] };
        let files = RefCell::new(vec![Setting::new("pack.yaml", &file.text)]);
        let read = |name: &str| read(name).inspect(|it| files.borrow_mut().push(Setting::new(name, &it.text)));
        validate::check(&pack, file)?;

        // Two hosts hold the same pack even if one saved it with other line ends or comments.
        let mut digest = Sha256::new_with_prefix(format!("{:?}", file.parse::<serde_yaml::Value>()?));
        for (index, task) in pack.spec.tasks.iter().enumerate() {
            let Some(name) = &task.script else { continue };
            let source = read(name).map_err(|why| file.error_at(&["tasks", &index.to_string(), "script"], why))?;
            source.text.split_whitespace().for_each(|word| digest.update(word));
            pack.scripts.insert(name.clone(), Script::compile(&source)?);
        }
        pack.digest = hex::encode(&digest.finalize()[..8]);
        pack.prompts = pack.read_prompts(file, read)?;
        Ok(Self { files: files.take(), ..pack })
    }

    /// The reverse of [`Self::files`].
    pub fn from_files(files: &[Setting]) -> Result<Self, FileError> {
        let read = |name: &str| {
            let file = files.iter().find(|file| file.name == name).ok_or_else(|| format!("there is no {name}"))?;
            if file.value.len() > MAX_FILE_BYTES {
                return Err(format!("{name} is larger than the limit of 1 MB"));
            }
            Ok(TextFile { name: name.into(), text: file.value.clone() })
        };
        let missing = |message| FileError { file: "the pack".into(), line: None, message };
        Self::parse(&read("pack.yaml").map_err(missing)?, read)
    }

    /// The text of every file but the weights, with `pack.yaml` first.
    pub fn files(&self) -> &[Setting] {
        &self.files
    }

    fn read_prompts(
        &self,
        file: &TextFile,
        read: impl Fn(&str) -> Result<TextFile, String>,
    ) -> Result<IndexMap<String, Prompt>, FileError> {
        let mut prompts = IndexMap::new();
        for (role, spec) in self.spec.prompts.iter().flat_map(PromptsSpec::by_role) {
            for (turn, name) in [("system", &spec.system), ("user", &spec.user)] {
                let prompt = Prompt::compile(&read(name).map_err(|why| file.error_at(&["prompts", role, turn], why))?)?;
                prompt.render(&Variables::example(self, role == "writer"))?;
                prompts.insert(name.clone(), prompt);
            }
        }
        Ok(prompts)
    }

    pub fn spec(&self) -> &PackSpec {
        &self.spec
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Of an agent's prompt files, and of what they show of the pack. `None` if it has none.
    pub fn prompts_digest(&self, role: &str) -> Option<String> {
        let (_, spec) = self.spec.prompts.iter().flat_map(PromptsSpec::by_role).find(|(its, _)| *its == role)?;
        let mut digest = Sha256::new();
        for prompt in [self.prompt(&spec.system), self.prompt(&spec.user)] {
            digest.update(prompt.source());
            digest.update(prompt.render(&Variables::example(self, role == "writer")).ok()?);
        }
        Some(hex::encode(&digest.finalize()[..8]))
    }

    /// A stage with another tick or other classes than the window's would go wrong with no sign of it.
    pub fn accepts(&self, window: &Window) -> Result<(), WindowError> {
        if window.pack_digest == self.digest {
            return Ok(());
        }
        Err(WindowError::OtherPack { theirs: window.pack_digest.clone(), ours: self.digest.clone() })
    }

    pub(crate) fn script(&self, name: &str) -> &Script {
        &self.scripts[name]
    }

    pub(crate) fn prompt(&self, name: &str) -> &Prompt {
        &self.prompts[name]
    }

    pub fn role(&self, class: &str) -> Option<Role> {
        self.spec.classes.get(class).map(|class| class.role)
    }

    /// The classes that the name of a class, a group or a set stands for.
    pub fn members<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let (classes, set) = (self.spec.classes.iter(), self.spec.sets.get(name).map_or(&[][..], Vec::as_slice));
        classes
            .filter(move |(class, spec)| *class == name || spec.group.as_deref() == Some(name) || set.contains(class))
            .map(|(class, _)| &**class)
    }

    /// All of the frame is, in a pack that outlines none.
    pub fn is_in_work_area(&self, point: Point) -> bool {
        self.spec.work_area.as_ref().is_none_or(|area| area.contains(point))
    }

    pub fn is_a(&self, class: &str, name: &str) -> bool {
        self.members(name).any(|member| member == class)
    }

    /// A step as the policy reads it. `None` if it does not fit its sentence.
    pub fn say(&self, step: &Step) -> Option<String> {
        let sentence = self.spec.sentences.get(&step.sentence)?;
        sentence.text.parts().iter().map(|part| self.say_part(sentence, step, part)).collect()
    }

    fn say_part(&self, sentence: &Sentence, step: &Step, part: &Part) -> Option<String> {
        match part {
            Part::Text(text) => Some(text.clone()),
            Part::Point(slot) => Some(step.object(slot)?.point.to_string()),
            Part::Slot(slot) | Part::Words(slot) => match (&sentence.slots[slot], step.value(slot)?) {
                (SlotType::Count, Value::Number(number)) => Some(numbers::cardinal(*number)),
                (SlotType::Times, Value::Number(number)) => Some(numbers::times(*number)),
                (SlotType::Ordinal, Value::Number(number)) => Some(numbers::ordinal(*number)),
                (SlotType::OneOf(words), Value::Word(word)) if words.contains(word) => Some(word.clone()),
                (SlotType::Class(name), Value::Object(it)) if self.is_a(&it.class, name) => Some(it.class.clone()),
                _ => None,
            },
        }
    }

    /// With no step, the subgoal that says that the plan is completed.
    pub fn subgoal(&self, plan_step: u32, step: Option<Step>) -> Option<Subgoal> {
        let text = step.as_ref().map_or_else(|| Some(self.spec.finished.clone()), |step| self.say(step))?;
        Some(Subgoal { plan_step, step, text })
    }
}

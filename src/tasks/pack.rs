//! Packs: a scene, its sentences and its tasks, as data.

use std::sync::Arc;

use gamma_bank::step::Step;
use gamma_evidence::Predicate;
use gamma_text::yaml::{FileError, TextFile};
use gamma_world::classes::ClassTable;
use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use crate::{
    digest::{self, Contents, SPEC_FILE},
    lexicon::Lexicon,
    prompt::{self, Prompt, Variables},
    script::Script,
    spec::{AgentRole, PackSpec},
    validate,
};

/// Of each of a pack's text files.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A pack that has passed every check that can be made without a scene.
#[derive(Debug)]
pub struct Pack {
    spec: PackSpec,
    classes: Arc<ClassTable>,
    lexicon: Lexicon,
    scripts: IndexMap<String, Script>,
    prompts: IndexMap<String, Prompt>,
    digest: String,
    files: Vec<TextFile>,
}

impl Pack {
    /// `read` gives the file that the pack names, or says why it cannot.
    pub fn parse(file: &TextFile, read: impl Fn(&str) -> Result<TextFile, String>) -> Result<Self, FileError> {
        let mut spec: PackSpec = file.parse()?;
        spec.inherit();
        validate::check(&spec, file)?;

        let mut files = vec![TextFile { name: SPEC_FILE.into(), text: file.text.clone() }];
        let mut read = |name: &str, key: &[&str]| {
            let source = read(name).map_err(|why| file.error_at(key, why))?;
            files.push(TextFile { name: name.into(), text: source.text.clone() });
            Ok::<_, FileError>(source)
        };
        let mut scripts = IndexMap::new();
        for (index, task) in spec.tasks.iter().enumerate() {
            let Some(name) = &task.script else { continue };
            scripts.insert(name.clone(), Script::compile(&read(name, &["tasks", &index.to_string(), "script"])?)?);
        }
        let mut prompts = IndexMap::new();
        for role in AgentRole::ALL {
            let named = spec.prompts().of(role);
            for (turn, name) in [("system", &named.system), ("user", &named.user)] {
                let source = match spec.prompts {
                    Some(_) => read(name, &["prompts", role.name(), turn])?,
                    None => prompt::default_file(name),
                };
                let prompt = Prompt::compile(&source)?;
                prompt.render(&Variables::example(&spec, role))?;
                prompts.insert(name.clone(), prompt);
            }
        }
        let digest = Contents::of(&files)?.digest();
        Ok(Self {
            classes: Arc::new(spec.class_table()),
            lexicon: Lexicon::of(&spec),
            spec,
            scripts,
            prompts,
            digest,
            files,
        })
    }

    /// The reverse of [`Self::files`].
    pub fn from_files(files: &[TextFile]) -> Result<Self, FileError> {
        check_sizes(files)?;
        let read = |name: &str| digest::find(files, name).cloned().map_err(|error| error.message);
        Self::parse(digest::find(files, SPEC_FILE)?, read)
    }

    /// Every file but the weights, by its name within the pack, with `pack.yaml` first.
    pub fn files(&self) -> &[TextFile] {
        &self.files
    }

    pub fn spec(&self) -> &PackSpec {
        &self.spec
    }

    pub fn classes(&self) -> &Arc<ClassTable> {
        &self.classes
    }

    /// Tells this pack from others. Each window names the pack that it was made with by this.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// A digest of an agent's prompt files, and of what they show of the pack.
    pub fn prompts_digest(&self, role: AgentRole) -> Option<String> {
        let named = self.spec.prompts().of(role);
        let mut digest = Sha256::new();
        for prompt in [self.prompt(&named.system), self.prompt(&named.user)] {
            digest.update(prompt.source());
            digest.update(prompt.render(&Variables::example(&self.spec, role)).ok()?);
        }
        Some(hex::encode(&digest.finalize()[..8]))
    }

    /// What must hold for the step to be completed, on a bench that measures all it needs. Empty if its sentence is none
    /// of this pack's.
    pub fn predicates(&self, step: &Step) -> &[Predicate] {
        self.spec.sentences.get(&step.sentence).map_or(&[], |sentence| &sentence.evidence)
    }

    /// `name` is a file that the pack's `prompts` name.
    pub fn prompt(&self, name: &str) -> &Prompt {
        &self.prompts[name]
    }

    /// For each thing that a text names, the classes that it may be. The grammar need not read the text.
    pub fn mentions(&self, text: &str) -> Vec<Vec<String>> {
        self.lexicon.mentions(text)
    }

    pub(crate) fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    pub(crate) fn script(&self, name: &str) -> &Script {
        &self.scripts[name]
    }
}

/// For files that come out of a record. Those on disk are measured as they are read.
pub fn check_sizes(files: &[TextFile]) -> Result<(), FileError> {
    match files.iter().find(|file| file.text.len() > MAX_FILE_BYTES) {
        Some(file) => Err(FileError {
            file: file.name.clone(),
            line: None,
            message: "it is larger than the limit of 1 MB".into(),
        }),
        None => Ok(()),
    }
}

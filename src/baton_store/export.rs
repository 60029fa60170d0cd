//! The YAML of `gamma baton export` and `import`, which people also write by hand.

use anyhow::Result;
use gamma_baton::lesson::Attempt;
use gamma_text::yaml::{FileError, TextFile};
use serde::Deserialize;

use crate::stored::{self, Stored, current};

#[derive(Debug, PartialEq)]
pub struct Export {
    /// The robot that the memory was made for. A file that is written by hand may leave it out.
    pub robot: Option<String>,
    pub attempts: Vec<Attempt>,
}

impl Export {
    pub fn parse(file: &TextFile) -> Result<Self, FileError> {
        /// Read first and alone, so that a newer file is refused for its format and not for a field.
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Version { format } = file.parse()?;
        let current::Export { robot, attempts, .. } = stored::read_export(format, file)?;
        let attempts = attempts.load();
        for (number, attempt) in attempts.iter().enumerate() {
            for (at, lesson) in attempt.lessons.iter().enumerate() {
                let path = ["attempts", &number.to_string(), "lessons", &at.to_string()];
                lesson.check().map_err(|why| file.error_at(&path, why))?;
            }
        }
        Ok(Self { robot, attempts })
    }

    pub fn to_yaml(&self) -> Result<String> {
        let export = current::Export {
            format: stored::FORMAT,
            robot: self.robot.clone(),
            attempts: Stored::store(&self.attempts),
        };
        Ok(serde_yaml::to_string(&export)?)
    }
}

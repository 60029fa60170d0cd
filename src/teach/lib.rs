//! `gamma teach`: from a recording and a box round each thing to a pack that runs. Start at `lesson.rs`.
//!
//! SAM 2.1 follows each box, and its masks train `compact` on made-up scenes. SAM runs only here: it is far too slow on
//! a CPU for a robot, and must be shown each thing. Training starts from all but the last layer of a detector that was
//! learnt on RoboMemArena, and so has seen only renders.

#![warn(clippy::print_stdout, clippy::print_stderr)]

mod draft;
mod folder;
mod follow;
mod intake;
mod layout;
mod lesson;
mod losses;
mod marks;
mod marks_file;
mod options;
mod page;
mod palette;
mod progress;
mod recording;
mod scenes;
mod shot;
mod source;
mod stages;
mod stillness;
mod survey;
mod trail;
mod training;

use std::process::ExitCode;

use anyhow::Result;
use gamma_grounding::labels::Score;
use gamma_text::terminal::say;
use intake::Intake;
use lesson::Lesson;
pub use options::Options;
use sha2::{Digest, Sha256};
use stages::Teacher;

pub fn run(options: &Options) -> Result<ExitCode> {
    // The quick refusals come before a model's download, and every refusal before the folder is made.
    let intake = Intake::check(options)?;
    let listener = options.marks.is_none().then(|| page::listen(options.port)).transpose()?;
    let teacher = Teacher::load(options)?;
    let lesson = intake.store()?;
    if let Some(listener) = listener {
        return page::serve(listener, lesson, &teacher, !options.no_browser).map(|()| ExitCode::SUCCESS);
    }
    let losses = lesson.follow(&teacher.follower, &|_| {})?;
    losses.iter().for_each(|loss| log::warn!("{loss}"));
    if !losses.is_empty() {
        log::info!("that is right for a thing that is hidden. To see and correct the masks, run again with no --marks");
    }
    report(&lesson, &lesson.train(&teacher, &|_| {})?);
    Ok(ExitCode::SUCCESS)
}

fn report(lesson: &Lesson, score: &Score) {
    say(format_args!("On frames that were held out, against SAM 2.1's masks:\n{score}"));
    training::doubts(score).iter().for_each(|doubt| log::warn!("{doubt}"));
    let folder = lesson.folder.path.display();
    say(format_args!("The pack is {folder}. Try it on another recording with `gamma pack check` or `gamma replay`."));
}

/// A short name for a folder, from all that decides what is in it.
fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

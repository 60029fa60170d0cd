//! `recorder`: writes each episode's topics to a rosbag2.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use gamma_memory::{
    agents::{Claims, Proposal},
    bank::Bank,
    episode::{Directive, Episode},
    harness::{Decision, Verdicts},
    stamp::Stamp,
    window::Window,
};
use gamma_pipeline::catalog;
use gamma_storage::{bag::BagWriter, messages::Frames, topics};

use crate::{
    board::{Board, Mail},
    ros::{Kind, Parameter, Start},
};

const BAG_FOLDER: Parameter = Parameter {
    name: "bag_folder",
    kind: Kind::Text,
    default: "",
    description: "Each episode becomes a bag in this folder, named by its id. Empty means `~/.ros/gamma/bags`.",
};

pub const PARAMETERS: &[&Parameter] = &[&BAG_FOLDER];

/// An episode's last messages may come after its end, as they travel on other topics.
const LINGER: Duration = Duration::from_millis(500);

pub async fn run(start: Start) -> Result<()> {
    let folder = catalog::data_path(start.parameters.text(&BAG_FOLDER), "bags")?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear::<Window>()?.hear::<Frames>()?.hear::<Claims>()?.hear::<Verdicts>()?;
    wiring.hear::<Bank>()?.hear::<Proposal>()?.hear::<Decision>()?.hear::<Directive>()?;
    wiring.every(LINGER, || Some(Mail::Timer));

    let (mut node, mut board, mut recorder) =
        (wiring.start()?, Board::default(), Recorder { folder, ..Recorder::default() });
    while board.wait(&mut node).await? {
        if let Err(error) = recorder.record(&mut board, node.now()) {
            recorder.bag = None;
            recorder.is_open = false;
            node.fault(&error)?;
        }
    }
    recorder.close()
}

#[derive(Default)]
struct Recorder {
    folder: PathBuf,
    episode: Episode,
    is_open: bool,
    /// Made with the first tick, so that an episode with none leaves no bag.
    bag: Option<BagWriter>,
    /// The newest tick's end, and when the last message came.
    latest: (Stamp, Duration),
}

impl Recorder {
    fn record(&mut self, board: &mut Board, now: Duration) -> Result<()> {
        if board.episode.id != self.episode.id {
            self.close()?;
            // An episode that was over before this node came up is only an echo of latched topics.
            (self.is_open, self.latest) = (board.episode.is_running(), (Stamp(0), now));
        }
        if board.episode != self.episode {
            (self.episode, self.latest.1) = (board.episode.clone(), now);
        }
        for mail in board.take_all() {
            self.write(&mail)?;
            self.latest.1 = now;
        }
        if !self.episode.is_running() && now >= self.latest.1 + LINGER {
            self.close()?;
        }
        Ok(())
    }

    fn write(&mut self, mail: &Mail) -> Result<()> {
        // The directive that waits for the first frame has no time.
        let is_untimed = matches!(mail, Mail::Directive(directive) if directive.tick.end == Stamp(0));
        let Some(end) = mail.tick().map(|tick| tick.end).filter(|_| self.is_open && !is_untimed) else { return Ok(()) };
        self.latest.0 = self.latest.0.max(end);
        let bag = match &mut self.bag {
            Some(bag) => bag,
            None => {
                let bag = self.bag.insert(BagWriter::create(&self.folder.join(&self.episode.id))?);
                bag.write(&topics::EPISODE, end, &self.episode).map(|()| bag)?
            }
        };
        match mail {
            Mail::Episode(_) | Mail::Timer => Ok(()),
            Mail::Window(window) => bag.write(&topics::WINDOW, end, window),
            Mail::Frames(frames) => bag.write_frames(frames),
            Mail::Claims(claims) => bag.write(&topics::CLAIMS, end, claims),
            Mail::Verdicts(verdicts) => bag.write(&topics::VERDICTS, end, verdicts),
            Mail::Bank(bank) => bag.write(&topics::BANK, end, bank),
            Mail::Proposal(proposal) => bag.write(&topics::PROPOSAL, end, proposal),
            Mail::Decision(decision) => bag.write(&topics::DECISION, end, decision),
            Mail::Directive(directive) => bag.write(&topics::SUBGOAL, end, directive).and_then(|()| bag.flush()),
        }
    }

    fn close(&mut self) -> Result<()> {
        self.is_open = false;
        let Some(mut bag) = self.bag.take() else { return Ok(()) };
        bag.write(&topics::EPISODE, self.latest.0, &self.episode)?;
        let folder = bag.folder().to_owned();
        bag.finish().map(|()| log::info!("recorded {}", folder.display()))
    }
}

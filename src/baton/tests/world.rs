//! A world in which a door needs a hand from the side, a skill needs the posture that it began in, and a cubby is low.

use std::{fs, sync::Arc};

use anyhow::{Result, ensure};
use gamma_baton::{
    Report, SkillMemory, Subtask, Transitions,
    agent::search::Search,
    explorer::{Ending, Explorer},
    posture::{
        Attitude,
        Direction::{Down, Forward, Left},
        Posture,
    },
    skill::Move,
    trial::{Bench, Played, TrialPlan},
};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;

pub const HOME: Posture = Posture { attitude: Attitude { pointing: Down, facing: Forward }, height: 0.26, width: 0.08 };
pub const PICK: &str = "pick up the can";

pub fn pack() -> Arc<Pack> {
    let read = |name: &str| {
        let text = fs::read_to_string(format!("{}/../../config/packs/kitchen/{name}", env!("CARGO_MANIFEST_DIR")));
        Ok(TextFile { name: name.into(), text: text.unwrap() })
    };
    Arc::new(Pack::parse(&read("pack.yaml").unwrap(), read).unwrap())
}

pub fn chain(instruction: &str) -> Vec<Subtask> {
    gamma_baton::decompose(&pack(), instruction).unwrap()
}

#[derive(Default)]
pub struct World {
    /// Each episode's instruction.
    pub tried: Vec<String>,
    pub interrupted_after: Option<usize>,
    /// A skill that does this no longer works.
    pub broken: Option<Move>,
    pub level_standoffs: Vec<f64>,
    pub transitions: Transitions,
}

impl World {
    pub fn explore(&mut self, memory: &mut SkillMemory, instruction: &str, budget: u32) -> Result<Ending> {
        let (chain, journal) = (&chain(instruction), &mut |_: &_| Ok(()));
        let agent = &mut Search { level_standoffs: self.level_standoffs.clone() };
        let transitions = self.transitions;
        Explorer { chain, memory, agent, bench: self, journal, budget, transitions }.explore()
    }
}

impl Bench for World {
    fn attempt(&mut self, trial: &TrialPlan) -> Result<Played> {
        ensure!(Some(self.tried.len()) != self.interrupted_after, "interrupted");
        self.tried.push(trial.instruction.clone());
        let (mut played, mut hand) = (Played { episode: self.tried.len().to_string(), ..Played::default() }, HOME);
        let mut previous = None::<Subtask>;
        for (subtask, brief) in chain(&trial.instruction).into_iter().zip(&trial.briefs) {
            let (began, skill) = (hand, brief.skill.clone());
            let turns = skill.staging.iter().filter_map(|it| if let Move::Orient(it) = it { Some(*it) } else { None });
            hand.attitude = brief.entry.attitude.into_iter().chain(turns).last().unwrap_or(hand.attitude);
            let pointing = hand.attitude.pointing;
            let works = match &*subtask.kind {
                _ if self.broken.as_ref().is_some_and(|it| skill.staging.contains(it)) => false,
                "open the door" | "close the door" | "put the can in the cubby" => pointing == Left,
                PICK => pointing == Down || skill.turns_to().is_some(),
                _ => true,
            };
            played.reports.push(Report {
                subtask: subtask.kind.clone(),
                previous: previous.as_ref().map(|it| it.kind.clone()),
                taker: previous.filter(Subtask::takes).map(|it| it.kind),
                began,
                outcome: if works { Ok((skill.clone(), pointing)) } else { Err("it bumped".into()) },
                skill,
            });
            if !works {
                break;
            }
            previous = Some(subtask);
        }
        Ok(played)
    }
}

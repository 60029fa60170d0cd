//! Episodes in a simulator, as fast as it steps.

use std::process;

use anyhow::{Result, bail};
use gamma_arm::{Robot, embodiment::Embodiment};
use gamma_baton::{
    Baton, Source, Transitions,
    explorer::{Bench, Played, Trial},
};
use gamma_catalog::PackFolder;
use gamma_episode::Episode;
use gamma_grounding::detector::Detector;
use gamma_storage::run_record::dated_name;

use super::{explore::Place, lockstep::Lockstep, simulator::Simulator};

pub struct World {
    pub simulator: Simulator,
    pub pack: PackFolder,
    pub robot: Robot,
    pub embodiment: Embodiment,
    pub detector: Box<dyn Detector>,
}

pub struct Simulated {
    world: World,
    baton: Baton,
    episodes: u32,
}

impl Simulated {
    pub fn new(place: &Place, transitions: Transitions) -> Result<Self> {
        let (pack, robot, embodiment) = (place.pack()?, place.robot()?, gamma_catalog::embodiment(&place.embodiment)?);
        let (detector, _) = place.models.detector(place.detector, &pack)?;
        let baton = Baton::new(pack.pack.clone(), transitions, place.model()?);
        let world = World { simulator: Simulator::start(&place.simulator)?, pack, robot, embodiment, detector };
        Ok(Self { world, baton, episodes: 0 })
    }

    /// A trial ends at its first failure. Any other episode shows its bank and its gates as they come.
    pub fn play(&mut self, after: &[String], instruction: &str, source: &Source) -> Result<(Episode, Played)> {
        self.episodes += 1;
        let id = dated_name(format_args!("{}_{}", process::id(), self.episodes));
        let (mut played, is_trial) =
            (Played { episode: id.clone(), ..Played::default() }, matches!(source, Source::Trial(_)));
        let episode = Episode { id, instruction: instruction.into(), ..Episode::default() };
        let mut graph = Lockstep::new(&mut self.world, after, episode, !is_trial)?;
        while let Some(goal) = graph.next_goal()? {
            let report = self.baton.execute(&mut graph, source, &goal);
            graph.answer(&goal, report.as_ref().and_then(|it| it.outcome.as_ref()).map(drop));
            match report {
                Ok(report) => played.reports.push(report),
                Err(why) if graph.episode().is_running() => bail!(why),
                Err(why) => played.refusal = Some(why),
            }
            if is_trial && played.has_failed() {
                break;
            }
        }
        played.refusal.get_or_insert_with(|| graph.episode().reason.clone());
        Ok((graph.episode().clone(), played))
    }
}

impl Bench for Simulated {
    fn attempt(&mut self, Trial { after, instruction, briefs }: &Trial) -> Result<Played> {
        Ok(self.play(after, instruction, &Source::Trial(briefs.clone()))?.1)
    }
}

//! Episodes in a simulator, as fast as it steps.

use std::{process, sync::Arc};

use anyhow::{Result, bail};
use gamma_baton::{
    Baton, SkillMemory,
    trial::{Bench, Played, TrialPlan},
};
use gamma_episode::Episode;
use gamma_storage::run_record::dated_name;

use super::{
    lockstep::{Lockstep, World},
    place::Place,
    simulator::Simulator,
};

pub struct Simulated {
    world: World,
    baton: Baton,
    episodes: u32,
}

impl Simulated {
    pub fn new(place: &Place) -> Result<Self> {
        let folder = place.pack()?;
        let robot = place.robot()?;
        let embodiment = Arc::new(gamma_catalog::embodiment(&place.embodiment)?);
        let (detector, _) = place.models.detector(place.detector, &folder)?;
        let baton = Baton::new(Arc::clone(&folder.pack), place.transitions(), place.model()?);
        let simulator = Simulator::start(&place.simulator)?;
        Ok(Self { world: World { simulator, pack: folder.pack, robot, embodiment, detector }, baton, episodes: 0 })
    }

    /// Runs one episode from the memory, and shows its bank and its gates as they come.
    pub fn run(&mut self, instruction: &str, memory: &SkillMemory) -> Result<Episode> {
        let episode = self.next_episode(instruction);
        let mut graph = Lockstep::new(&mut self.world, &[], episode)?;
        run_skills(&mut self.baton, &mut graph, memory)?;
        Ok(graph.episode().clone())
    }

    fn next_episode(&mut self, instruction: &str) -> Episode {
        self.episodes += 1;
        let id = dated_name(format_args!("{}_{}", process::id(), self.episodes));
        Episode { id, instruction: instruction.into(), ..Episode::default() }
    }
}

impl Bench for Simulated {
    fn attempt(&mut self, TrialPlan { after, instruction, briefs }: &TrialPlan) -> Result<Played> {
        let episode = self.next_episode(instruction);
        let mut graph = Lockstep::new(&mut self.world, after, episode)?;
        graph.begin_trial(briefs.clone());
        run_skills(&mut self.baton, &mut graph, &SkillMemory::default())?;
        let mut played = graph.end_trial();
        played.refusal.get_or_insert_with(|| graph.episode().reason.clone());
        Ok(played)
    }
}

/// A refusal in a running episode is an error: its cause is the simulator or the memory, which no retry would mend.
fn run_skills(baton: &mut Baton, graph: &mut Lockstep, memory: &SkillMemory) -> Result<()> {
    while let Some(job) = graph.next_job(memory)? {
        let report = baton.execute(graph, &job.source, &job.goal);
        graph.handle_report(&job, &report);
        if let Err(why) = report
            && graph.episode().is_running()
        {
            bail!(why);
        }
    }
    Ok(())
}

//! The kitchen's pack, and an episode in it.

use std::{fs, sync::Arc};

use gamma_bank::step::Subgoal;
use gamma_episode::{Directive, Episode};
use gamma_execution::goal::SubgoalGoal;
use gamma_tasks::{pack::Pack, plan};
use gamma_text::yaml::TextFile;
use gamma_world::window::Tick;

pub const PICK: &str = "pick up the can";

pub fn config(path: &str) -> TextFile {
    let text = fs::read_to_string(format!("{}/../../config/{path}", env!("CARGO_MANIFEST_DIR")));
    TextFile { name: path.into(), text: text.unwrap() }
}

pub fn pack() -> Arc<Pack> {
    let read = |name: &str| Ok(config(&format!("packs/kitchen/{name}")));
    Arc::new(Pack::parse(&config("packs/kitchen/pack.yaml"), read).unwrap())
}

pub fn episode() -> Episode {
    Episode { id: "one".into(), instruction: PICK.into(), ..Episode::default() }
}

pub fn tick() -> Tick {
    Tick { episode: episode().id, ..Tick::default() }
}

pub fn subgoal() -> Subgoal {
    let pack = pack();
    let steps = plan::outline(&pack, &pack.task(PICK).unwrap()).unwrap();
    pack.subgoal(0, steps.first().cloned()).unwrap()
}

pub fn directive() -> Directive {
    Directive { tick: tick(), subgoal: Some(subgoal()), ..Directive::default() }
}

pub fn goal() -> SubgoalGoal {
    SubgoalGoal { episode: episode().id, instruction: PICK.into(), subgoal: subgoal(), start: None, remaining: vec![] }
}

//! Baton's own thread. A skill is a sequence of calls that wait, and the node answers each as its event comes.

use std::thread;

use gamma_arm::primitive::{Effect, Fault, Primitive};
use gamma_bank::beliefs::Beliefs;
use gamma_baton::{Baton, Report, Rig, WristView};
use gamma_execution::baton::Job;
use gamma_harness::verdict::Verdict;
use gamma_world::window::Window;
use tokio::sync::{
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    oneshot,
};

pub type Reply<T> = oneshot::Sender<Result<T, Fault>>;

pub enum Call {
    Perform(Primitive, Reply<Effect>),
    Scene(Reply<(Window, Beliefs)>),
    Tick(Reply<()>),
    Wrist(Reply<WristView>),
    Publish(Verdict),
    Done(Box<(Job, Result<Report, String>)>),
}

struct Calls(UnboundedSender<Call>);

impl Calls {
    /// The node cuts the skill short by dropping the reply.
    fn ask<T>(&self, call: impl FnOnce(Reply<T>) -> Call) -> Result<T, Fault> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send(call(reply));
        answer.blocking_recv().unwrap_or_else(|_| Err(Fault::Refused("the goal was canceled or replaced".into())))
    }
}

impl Rig for Calls {
    fn perform(&mut self, primitive: Primitive) -> Result<Effect, Fault> {
        self.ask(|reply| Call::Perform(primitive, reply))
    }

    fn scene(&mut self) -> (Window, Beliefs) {
        self.ask(Call::Scene).unwrap_or_default()
    }

    fn await_tick(&mut self) -> Result<(), Fault> {
        self.ask(Call::Tick)
    }

    fn wrist_view(&mut self) -> Result<WristView, Fault> {
        self.ask(Call::Wrist)
    }

    fn publish(&mut self, verdict: Verdict) {
        let _ = self.0.send(Call::Publish(verdict));
    }
}

/// Each job's calls end with [`Call::Done`].
pub fn start(mut baton: Baton) -> (UnboundedSender<Job>, UnboundedReceiver<Call>) {
    let (jobs, mut waiting) = unbounded_channel::<Job>();
    let (caller, calls) = unbounded_channel();
    thread::spawn(move || {
        let mut rig = Calls(caller);
        while let Some(job) = waiting.blocking_recv() {
            let report = baton.execute(&mut rig, &job.source, &job.goal);
            let _ = rig.0.send(Call::Done(Box::new((job, report))));
        }
    });
    (jobs, calls)
}

//! The policy's own thread, so that resizing a picture or waiting for a reply never delays a command.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use gamma_arm::{
    embodiment::Embodiment,
    policy::{Chunk, Client, PolicyError},
};
use gamma_execution::observation::{Observation, Prepared};
use gamma_storage::messages::PolicyCall;
use gamma_world::sampling::FrameSpec;
use tokio::{
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    time::{MissedTickBehavior, interval},
};

use crate::ros::{self, Publisher};

const WARM_UP_RETRY: Duration = Duration::from_secs(2);

pub type Reply = Result<Chunk, PolicyError>;

pub struct Policy {
    pub client: Client,
    pub embodiment: Arc<Embodiment>,
    pub frame: FrameSpec,
}

impl Policy {
    /// Each observation gets one reply, and then its record. The thread ends when the replies are no longer read.
    pub fn start(self, records: Publisher<PolicyCall>) -> (UnboundedSender<Observation>, UnboundedReceiver<Reply>) {
        let ((asker, asked), (replier, replies)) = (unbounded_channel(), unbounded_channel());
        thread::spawn(move || {
            ros::block_on(async {
                tokio::select! {
                    () = self.serve(asked, &replier, &records) => Ok(()),
                    () = replier.closed() => Ok(()),
                }
            })
        });
        (asker, replies)
    }

    pub async fn ask(&mut self, observation: &Observation) -> Reply {
        self.client.ask(self.prepare(observation)?.request()).await
    }

    fn prepare(&self, observation: &Observation) -> Result<Prepared, PolicyError> {
        // One broken frame is no reason to give a goal up.
        observation
            .prepare(&self.embodiment, self.frame)
            .map_err(|error| PolicyError::Unavailable(format!("{error:#}")))
    }

    async fn answer(
        &mut self,
        observation: &Observation,
        replier: &UnboundedSender<Reply>,
        records: &Publisher<PolicyCall>,
    ) {
        let prepared = match self.prepare(observation) {
            Ok(prepared) => prepared,
            Err(error) => return drop(replier.send(Err(error))),
        };
        let began = Instant::now();
        let reply = self.client.ask(prepared.request()).await;
        let _ = replier.send(reply.clone());
        if records.has_subscribers() {
            let recorded = prepared.into_record(&reply, began.elapsed()).and_then(|record| records.send(&record));
            recorded.unwrap_or_else(|error| log::warn!("a request is not recorded: {error:#}"));
        }
    }

    async fn serve(
        mut self,
        mut asked: UnboundedReceiver<Observation>,
        replier: &UnboundedSender<Reply>,
        records: &Publisher<PolicyCall>,
    ) {
        let (mut is_cold, mut last_complaint, mut retry) = (true, None, interval(WARM_UP_RETRY));
        retry.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                observation = asked.recv() => {
                    let Some(observation) = observation else { return };
                    is_cold = false;
                    self.answer(&observation, replier, records).await;
                }
                _ = retry.tick(), if is_cold => {
                    let warmed = self.ask(&Observation::blank(&self.embodiment)).await;
                    is_cold = matches!(warmed, Err(PolicyError::Unavailable(_)));
                    match warmed {
                        Ok(_) => log::info!("the policy is warmed up"),
                        Err(error) if last_complaint.as_ref() != Some(&error) => log::warn!("{}", last_complaint.insert(error)),
                        Err(_) => {}
                    }
                }
                _ = self.client.idle() => {}
            }
        }
    }
}

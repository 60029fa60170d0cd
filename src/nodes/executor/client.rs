//! The `ExecutePrimitive` client, for Baton and the operator.

use std::{pin::pin, time::Duration};

use anyhow::{Context, Result, bail};
use futures::StreamExt;
use gamma_arm::primitive::{Effect, Fault, Primitive};
use r2r::{ActionClient, GoalStatus};
use tokio::time::timeout;

use super::{EXECUTE_PRIMITIVE, primitives::ExecutePrimitive, wire};
use crate::ros::Served;

const PATIENCE: Duration = Duration::from_secs(10);
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct PrimitiveClient(ActionClient<ExecutePrimitive::Action>);

impl PrimitiveClient {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        Ok(Self(node.create_action_client(EXECUTE_PRIMITIVE)?))
    }

    /// It waits through the arm's holds, and is canceled once `interrupted` is ready.
    pub async fn perform(
        &self,
        episode: String,
        primitive: &Primitive,
        interrupted: impl Future,
    ) -> Result<Effect, Fault> {
        self.ask(episode, primitive, interrupted).await.map_err(|error| Fault::Refused(format!("{error:#}")))?
    }

    async fn ask(
        &self,
        episode: String,
        primitive: &Primitive,
        interrupted: impl Future,
    ) -> Result<Result<Effect, Fault>> {
        let request = self
            .0
            .send_goal_request(ExecutePrimitive::Goal { episode, primitive: wire::from_primitive(primitive)? })?;
        let (goal, result, mut feedback) =
            timeout(PATIENCE, request).await.context("the executor does not answer")??;
        let (mut result, mut interrupted) = (pin!(result), pin!(interrupted));
        let (status, ExecutePrimitive::Result { reason, is_refused, effect }) = loop {
            tokio::select! {
                biased;
                _ = &mut interrupted => {
                    let _ = timeout(CANCEL_TIMEOUT, goal.cancel()?).await;
                    bail!("the primitive was cut short");
                }
                result = &mut result => break result?,
                // r2r complains of each message that nobody reads.
                Some(_) = feedback.next() => {}
            }
        };
        Ok(match status {
            GoalStatus::Succeeded => Ok(wire::to_effect(&effect)?),
            GoalStatus::Aborted if !is_refused => Err(Fault::Failed(reason)),
            _ => Err(Fault::Refused(reason)),
        })
    }

    pub fn watch_server(&self) -> Result<Served> {
        Ok(Served::watch(r2r::Node::is_available(&self.0)?))
    }

    pub async fn find(&self) -> Result<bool> {
        Ok(timeout(PATIENCE, r2r::Node::is_available(&self.0)?).await.is_ok())
    }
}

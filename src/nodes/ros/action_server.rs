//! An action server on plain services and topics.
//!
//! r2r's leaves a cancelled goal CANCELING, spins at full speed once a result is due to expire, and reads freed memory
//! when asked for an unknown goal's result.

use std::collections::VecDeque;

use anyhow::Result;
use r2r::{
    QosProfile, ServiceRequest, WrappedActionTypeSupport,
    action_msgs::{
        msg::{GoalInfo, GoalStatus, GoalStatusArray},
        srv::CancelGoal,
    },
    unique_identifier_msgs::msg::UUID,
};

use super::{Delivery, Wiring, to_stamp, wall_time};

/// The results of this many ended goals can still be fetched.
const RESULTS_KEPT: usize = 16;

pub type GoalRequest<A> = ServiceRequest<<A as WrappedActionTypeSupport>::SendGoal>;

pub enum ActionRequest<A: WrappedActionTypeSupport> {
    Goal(GoalRequest<A>),
    Cancel(ServiceRequest<CancelGoal::Service>),
    Result(ServiceRequest<A::GetResult>),
}

/// The numbers are those of `action_msgs/GoalStatus`.
#[derive(Clone, Copy)]
pub enum Ending {
    Succeeded = 4,
    Canceled = 5,
    Aborted = 6,
}

const UNKNOWN: i8 = 0;
const EXECUTING: i8 = 2;

struct Goal<A: WrappedActionTypeSupport> {
    info: GoalInfo,
    end: Option<(Ending, A::Result)>,
    waiting: Vec<ServiceRequest<A::GetResult>>,
}

pub struct ActionServer<A: WrappedActionTypeSupport> {
    goals: VecDeque<Goal<A>>,
    status: r2r::Publisher<GoalStatusArray>,
    feedback: r2r::Publisher<A::FeedbackMessage>,
}

impl<A: WrappedActionTypeSupport<Result: Default> + 'static> ActionServer<A> {
    pub fn new<E: Send + 'static>(
        wiring: &mut Wiring<E>,
        name: &str,
        event: fn(ActionRequest<A>) -> E,
    ) -> Result<Self> {
        let part = |part| format!("{name}/_action/{part}");
        wiring.serve(&part("send_goal"), move |request| Some(event(ActionRequest::Goal(request))))?;
        wiring.serve(&part("cancel_goal"), move |request| Some(event(ActionRequest::Cancel(request))))?;
        wiring.serve(&part("get_result"), move |request| Some(event(ActionRequest::Result(request))))?;
        Ok(Self {
            goals: VecDeque::new(),
            status: wiring.node.create_publisher(&part("status"), Delivery::Latched.qos())?,
            feedback: wiring.node.create_publisher(&part("feedback"), QosProfile::default())?,
        })
    }

    pub fn goal_of(request: &GoalRequest<A>) -> (UUID, A::Goal) {
        A::destructure_goal_request_msg(request.message.clone())
    }

    pub fn accept(&mut self, request: GoalRequest<A>) -> Result<UUID> {
        let ((goal_id, _), stamp) = (Self::goal_of(&request), wall_time());
        answered(request.respond(A::make_goal_response_msg(true, stamp.clone())));
        if self.goals.len() > RESULTS_KEPT {
            self.goals.iter().position(|goal| goal.end.is_some()).map(|oldest| self.goals.remove(oldest));
        }
        self.goals.push_back(Goal { info: GoalInfo { goal_id: goal_id.clone(), stamp }, end: None, waiting: vec![] });
        self.publish_status().map(|()| goal_id)
    }

    pub fn feed_back(&self, id: &UUID, feedback: A::Feedback) -> Result<()> {
        Ok(self.feedback.publish(&A::make_feedback_msg(id.clone(), feedback))?)
    }

    pub fn finish(&mut self, id: &UUID, ending: Ending, result: A::Result) -> Result<()> {
        if let Some(goal) = self.goals.iter_mut().rfind(|goal| goal.info.goal_id == *id) {
            goal.waiting
                .drain(..)
                .for_each(|it| answered(it.respond(A::make_result_response_msg(ending as i8, result.clone()))));
            goal.end = Some((ending, result));
        }
        self.publish_status()
    }

    pub fn handle_result_request(&mut self, request: ServiceRequest<A::GetResult>) {
        let id = A::destructure_result_request_msg(request.message.clone());
        let (status, result) = match self.goals.iter_mut().rfind(|goal| goal.info.goal_id == id) {
            Some(Goal { end: Some((ending, result)), .. }) => (*ending as i8, result.clone()),
            Some(running) => return running.waiting.push(request),
            None => (UNKNOWN, A::Result::default()),
        };
        answered(request.respond(A::make_result_response_msg(status, result)));
    }

    /// Grants the request, and gives the goals that the caller must now finish as canceled.
    pub fn handle_cancel(&self, request: ServiceRequest<CancelGoal::Service>) -> Vec<UUID> {
        let GoalInfo { goal_id, stamp } = &request.message.goal_info;
        let (names_none, before) = (goal_id.uuid.iter().all(|byte| *byte == 0), to_stamp(stamp));
        let is_meant = |info: &GoalInfo| {
            info.goal_id == *goal_id || to_stamp(&info.stamp) <= before || names_none && before.0 == 0
        };
        let meant = || self.goals.iter().filter(|goal| is_meant(&goal.info));
        let goals_canceling: Vec<GoalInfo> =
            meant().filter(|goal| goal.end.is_none()).map(|goal| goal.info.clone()).collect();
        // None, unknown goal, and goal terminated.
        let return_code = match (names_none || !goals_canceling.is_empty(), meant().next()) {
            (true, _) => 0,
            (false, None) => 2,
            (false, Some(_)) => 3,
        };
        let ids = goals_canceling.iter().map(|info| info.goal_id.clone()).collect();
        answered(request.respond(CancelGoal::Response { return_code, goals_canceling }));
        ids
    }

    fn publish_status(&self) -> Result<()> {
        let status = |goal: &Goal<A>| GoalStatus {
            goal_info: goal.info.clone(),
            status: goal.end.as_ref().map_or(EXECUTING, |(ending, _)| *ending as i8),
        };
        Ok(self.status.publish(&GoalStatusArray { status_list: self.goals.iter().map(status).collect() })?)
    }
}

/// A client that has gone away must not take the server with it.
fn answered(outcome: r2r::Result<()>) {
    outcome.unwrap_or_else(|error| log::warn!("a client could not be answered: {error}"));
}

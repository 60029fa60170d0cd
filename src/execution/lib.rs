//! From a verified subgoal to the arm's commands: what the conductor, baton and executor nodes decide, with no ROS.
//!
//! Nothing here reads a clock or a socket. Events go in through `handle_*`, work comes out through `poll_*`, and `now`
//! is on any steady clock. The nodes drive these state machines with messages, and `gamma baton` with a simulator.
//!
//! | Node | Its logic |
//! |---|---|
//! | conductor | [`goal_sender::GoalSender`] says when a subgoal is sent, sent again or canceled |
//! | baton | [`baton::Dispatcher`] says when a skill starts, where it comes from, and when it is cut short |
//! | executor | [`executor::Arbiter`] says who has the arm, and gives each cycle's commands |

pub mod baton;
pub mod cameras;
pub mod defaults;
pub mod executor;
pub mod goal;
pub mod goal_sender;
pub mod observation;

//! One helper over r2r. Each file says which of r2r's faults it covers, and `test/test_node_helper.py` tries each.

mod action_server;
mod arguments;
mod deafness;
mod delivery;
mod diagnostics;
mod followed;
mod logging;
mod node;
mod parameter;
mod parameter_file;
mod parameter_services;
mod publisher;
mod served;
mod shared_memory;
mod stop;
mod stopwatch;
mod wiring;

use std::{panic, time::SystemTime};

pub use action_server::{ActionRequest, ActionServer, Ending, GoalRequest};
use anyhow::{Result, anyhow};
pub use arguments::{Arguments, Scope};
pub use delivery::Delivery;
pub use diagnostics::{Level, Reporter};
pub use followed::Offer;
use gamma_storage::cdr::Message;
use gamma_world::stamp::Stamp;
pub use logging::start_logging;
pub use node::{JITTER, JITTER_SEED, Node};
pub use parameter::{Kind, Parameter, Parameters};
pub use publisher::Publisher;
use r2r::{WrappedTypesupport, builtin_interfaces::msg::Time, std_srvs::srv::Trigger};
pub use served::Served;
pub use stop::Stop;
pub use stopwatch::Stopwatch;
pub use wiring::{Start, Wiring};

/// r2r panics on arguments that rcl refuses. rcl has said why by then.
pub fn context() -> Result<r2r::Context> {
    shared_memory::close_dead_ports();
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let context = panic::catch_unwind(r2r::Context::create);
    panic::set_hook(hook);
    Ok(context.map_err(|_| {
        anyhow!("ROS could not start; mend what the message above names in --ros-args or the environment")
    })??)
}

/// Runs one node's future on this thread. It may spawn local tasks.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, future)
}

/// r2r's form of one of our messages, for the actions that hold it.
pub fn to_r2r<T: WrappedTypesupport>(message: &impl Message) -> Result<T> {
    Ok(T::from_serialized_bytes(&message.to_cdr())?)
}

pub fn from_r2r<M: Message>(message: &impl WrappedTypesupport) -> Result<M> {
    M::from_cdr(&message.to_serialized_bytes()?)
}

pub fn trigger_response(outcome: Result<(), String>) -> Trigger::Response {
    Trigger::Response { success: outcome.is_ok(), message: outcome.err().unwrap_or_default() }
}

pub fn to_time(stamp: Stamp) -> Time {
    let (sec, nanosec) = stamp.to_parts();
    Time { sec, nanosec }
}

pub fn to_stamp(time: &Time) -> Stamp {
    Stamp::from_parts(time.sec, time.nanosec)
}

pub fn wall_time() -> Time {
    to_time(Stamp(0) + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

//! The ROS 2 nodes. [`roles`] lists them, each is a module of its name, and [`ros`] is their one helper over r2r.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod agent;
mod asking;
mod bank;
mod baton;
mod board;
mod conductor;
pub mod demo;
mod executor;
mod grounding;
mod harness;
mod models;
mod monitor;
pub mod operator;
mod parameters;
mod player;
mod reasoner;
mod recorder;
mod roles;
mod ros;
mod sensors;
mod subgoal_server;
mod writer;

use std::{
    env,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use gamma_back_ends::BackEnds;
pub use gamma_text::terminal::exit_code;
use gamma_text::terminal::print;
use roles::{ROLES, Role};
use ros::{Arguments, Stop};

/// The exit code that a shell gives for Ctrl-C.
const INTERRUPTED: u8 = 130;

/// The nodes that the command line names. `ros2 run` names one by the program's own name.
fn named_roles(arguments: &Arguments) -> Result<Vec<&'static Role>> {
    let program = Path::new(&arguments.program).file_name().unwrap_or_default();
    let own = ROLES.iter().filter(|role| program == role.name).map(Ok);
    let mut roles = own.chain(arguments.own.iter().map(|name| roles::find(name))).collect::<Result<Vec<_>>>()?;
    roles.sort_by_key(|role| role.name);
    roles.dedup_by_key(|role| role.name);
    Ok(roles)
}

/// Becomes the program that links libtorch, if a named node may need it and that program was built.
pub fn hand_over_to_torch() -> Result<()> {
    let arguments = Arguments::of_process()?;
    let torch = env::current_exe()?.with_file_name("gamma-node-torch");
    if !torch.exists()
        || !named_roles(&arguments).is_ok_and(|roles| roles.iter().any(|role| (role.may_need_torch)(&arguments)))
    {
        return Ok(());
    }
    let error = Command::new(&torch).arg0(&arguments.program).args(env::args_os().skip(1)).exec();
    Err(error).with_context(|| format!("cannot start {}", torch.display()))
}

/// Lets the tick's own stages go first on a busy machine. Threads that start later inherit this.
#[expect(unsafe_code)]
fn give_way() {
    // SAFETY: it takes no pointer.
    unsafe { libc::nice(10) };
}

/// Runs the named nodes, each on a thread of its own, until a signal comes or one of them fails.
pub fn run(back_ends: BackEnds) -> Result<ExitCode> {
    let arguments = Arguments::of_process()?;
    match arguments.own.iter().map(String::as_str).find(|argument| argument.starts_with('-')) {
        Some("-h" | "--help") => print(roles::usage())?,
        Some("--parameters") => print(roles::reference())?,
        Some(flag) => {
            anyhow::bail!("`{flag}` is no flag of `gamma node`; parameters go after --ros-args, as -p NAME:=VALUE")
        }
        None => {
            let roles = named_roles(&arguments)?;
            anyhow::ensure!(!roles.is_empty(), "name a node.\n\n{}", roles::usage());
            roles::check_spelling(&arguments, &roles)?;
            if roles.iter().all(|role| roles::ONLOOKERS.contains(&role.name)) {
                give_way();
            }
            ros::start_logging();
            let context = ros::context()?;
            Stop::supervise(roles.into_iter().map(|role| {
                let (context, arguments) = (context.clone(), &arguments);
                move |stop| role.run(context, arguments, stop, back_ends).with_context(|| role.name)
            }))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

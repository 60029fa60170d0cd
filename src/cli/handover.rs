//! Handing over to the programs that link ROS or libtorch, so that `gamma` itself starts at once and runs without them.
//!
//! - `gamma-torch`: a command that may run a model.
//! - `gamma-teach`, `gamma-demo`: the commands of those names.
//! - `gamma-node`: `gamma node`, and `gamma-node-torch` for a node that runs `sam3` or `qwen`.
//! - `gamma-operator`: the operator's commands, such as `gamma run`.

use std::{
    env,
    ffi::OsString,
    os::unix::process::CommandExt,
    process::{Command, ExitCode, Stdio},
};

use anyhow::{Context, Result, ensure};
use gamma_back_ends::lacks_libtorch;
use gamma_catalog::completion;

pub fn demo() -> Result<ExitCode> {
    exec("gamma-demo", 2, loopback()?)
}

pub fn teach() -> Result<ExitCode> {
    ensure!(has_torch(), lacks_libtorch("teaching"));
    exec("gamma-teach", 2, vec![])
}

pub fn node() -> Result<ExitCode> {
    exec("gamma-node", 2, vec![])
}

pub fn operator() -> Result<ExitCode> {
    exec("gamma-operator", 1, vec![])
}

pub fn operator_command() -> Result<Command> {
    let path = env::current_exe()?.with_file_name("gamma-operator");
    ensure!(path.exists(), "there is no {}; build gamma_ros with colcon or scripts/run", path.display());
    Ok(Command::new(path))
}

pub fn operator_with(arguments: &[&str]) -> Result<ExitCode> {
    Err(operator_command()?.args(arguments).exec()).context("cannot start gamma-operator")
}

pub fn has_torch() -> bool {
    env::current_exe().is_ok_and(|path| path.with_file_name("gamma-torch").exists())
}

pub fn torch() -> Result<ExitCode> {
    exec("gamma-torch", 1, vec![])
}

/// If the shell asks how to complete a command that another program reads, becomes that program.
pub fn completion() {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let [_dashes, _gamma, command, _argument, ..] = &words[..] else { return };
    let program = match command.to_str() {
        Some("demo") => "gamma-demo",
        Some("teach") => "gamma-teach",
        Some("run" | "play" | "home" | "release" | "stop" | "resume" | "doctor") => "gamma-operator",
        _ => return,
    };
    if env::var_os(completion::VARIABLE).is_some()
        && let Ok(own) = env::current_exe()
    {
        // A program that this build lacks has nothing to complete.
        let _ = Command::new(own.with_file_name(program)).args(&words).stderr(Stdio::null()).exec();
    }
}

/// The environment that keeps DDS off the network, unless the user has a profile of their own.
fn loopback() -> Result<Vec<(&'static str, OsString)>> {
    let is_fast_dds = env::var("RMW_IMPLEMENTATION").map_or(true, |name| name.is_empty() || name.contains("fastrtps"));
    if !is_fast_dds {
        return Ok(vec![("ROS_LOCALHOST_ONLY", "1".into())]);
    }
    let profile = env::var_os("FASTRTPS_DEFAULT_PROFILES_FILE")
        .unwrap_or(gamma_catalog::share()?.join("config/dds_loopback.xml").into());
    // Any other range would bind every interface, whatever the profile says.
    Ok(vec![("FASTRTPS_DEFAULT_PROFILES_FILE", profile), ("ROS_AUTOMATIC_DISCOVERY_RANGE", "SYSTEM_DEFAULT".into())])
}

/// Passes the arguments on as they came, since `--ros-args` gives `--` a meaning of its own.
fn exec(program: &str, first_argument: usize, environment: Vec<(&str, OsString)>) -> Result<ExitCode> {
    let path = env::current_exe()?.with_file_name(program);
    let error = Command::new(&path).args(env::args_os().skip(first_argument)).envs(environment).exec();
    Err(error).with_context(|| format!("cannot start {}; build gamma_ros with colcon or scripts/run", path.display()))
}

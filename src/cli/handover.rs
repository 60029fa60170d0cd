//! Handing over to the programs that link ROS, so that `gamma` itself runs without it.

use std::{
    env,
    os::unix::process::CommandExt,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};

pub fn demo() -> Result<ExitCode> {
    exec("gamma-demo")
}

pub fn node() -> Result<ExitCode> {
    exec("gamma-node")
}

/// Passes the arguments on as they came, since `--ros-args` gives `--` a meaning of its own.
fn exec(program: &str) -> Result<ExitCode> {
    let path = env::current_exe()?.with_file_name(program);
    let error = Command::new(&path).args(env::args_os().skip(2)).exec();
    Err(error).with_context(|| format!("cannot start {}; build gamma_ros with colcon or scripts/run", path.display()))
}

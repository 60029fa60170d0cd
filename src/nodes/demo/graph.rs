//! The demo's node processes. `ros2 launch` does this job where ROS is installed, and the wheels have none.

use std::{env, io, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow};
use futures::future::{join_all, select_all};
use gamma_storage::files;
use serde_json::json;
use tokio::process::{Child, Command};

use crate::roles::ROLES;

const STOP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Graph(Vec<Child>);

impl Graph {
    pub fn start(namespace: &str, pack: &str, out: &Path) -> Result<Self> {
        let parameters = json!({ "/**": { "ros__parameters": {
            "pack": pack,
            "bank_file": out.join("bank.sqlite"),
            "bag_folder": out,
            // Nothing moves, so a busy machine and the recording's end need not hold the arm.
            "state_timeout": 5,
            "frame_timeout": 3,
            "stale_after": 10,
        }}});
        let file = out.join("params.yaml");
        files::create_file(&file, serde_yaml::to_string(&parameters)?.as_bytes())?;
        let program = env::current_exe()?.with_file_name("gamma-node");
        let start = |name| {
            let mut command = Command::new(&program);
            command.args([name, "--ros-args", "-r", &format!("__ns:={namespace}"), "--params-file"]).arg(&file);
            command
                .env("RUST_LOG", env::var_os("RUST_LOG").unwrap_or("error".into()))
                .process_group(0)
                .kill_on_drop(true);
            end_with_this_thread(&mut command);
            command.spawn().with_context(|| format!("cannot start {}", program.display()))
        };
        Ok(Self(ROLES.iter().map(|role| start(role.name)).collect::<Result<_>>()?))
    }

    pub async fn first_exit(&mut self) -> anyhow::Error {
        let (status, at, _) = select_all(self.0.iter_mut().map(|child| Box::pin(child.wait()))).await;
        anyhow!(
            "the {} node ended early ({})",
            ROLES[at].name,
            status.map_or_else(|error| error.to_string(), |status| status.to_string())
        )
    }

    /// Asks each node to stop, so that the recorder finishes its bag.
    #[expect(unsafe_code)]
    pub async fn stop(mut self) {
        for id in self.0.iter().filter_map(Child::id) {
            // SAFETY: it takes no pointer, and a child that has not been waited for keeps its id.
            unsafe { libc::kill(id as i32, libc::SIGTERM) };
        }
        let _ = tokio::time::timeout(STOP_TIMEOUT, join_all(self.0.iter_mut().map(Child::wait))).await;
    }
}

/// Leaves no node behind even if the demo is killed.
#[expect(unsafe_code)]
fn end_with_this_thread(command: &mut Command) {
    let ask = || {
        // SAFETY: `prctl` takes no pointer here.
        let status = unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: one system call is safe between fork and exec.
    unsafe { command.pre_exec(ask) };
}

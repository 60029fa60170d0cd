//! The demo's node processes. `ros2 launch` does this job where ROS is installed, and the wheels have none.

use std::{env, io, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow};
use futures::future::{join_all, select_all};
use gamma_storage::files;
use serde_json::json;
use tokio::process::{Child, Command};

use crate::roles::memory_nodes;

const STOP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Graph {
    /// The nodes of each process.
    nodes: Vec<Vec<&'static str>>,
    processes: Vec<Child>,
}

impl Graph {
    pub fn start(namespace: &str, pack: &str, out: &Path, params_file: Option<&Path>) -> Result<Self> {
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
        let start = |nodes: &Vec<&str>| {
            let mut command = Command::new(&program);
            command.args(nodes).args(["--ros-args", "-r", &format!("__ns:={namespace}")]);
            // The demo's own settings come last, and so win.
            for file in params_file.into_iter().chain([&*file]) {
                command.arg("--params-file").arg(file);
            }
            command
                .env("RUST_LOG", env::var_os("RUST_LOG").unwrap_or("error,gamma_learned=info,gamma_models=info".into()))
                .process_group(0)
                .kill_on_drop(true);
            end_with_this_thread(&mut command);
            command.spawn().with_context(|| format!("cannot start {}", program.display()))
        };
        // The file may name a model, which the two agents share only within a process.
        let (agents, others): (Vec<_>, Vec<_>) =
            memory_nodes().partition(|name| params_file.is_some() && ["writer", "reasoner"].contains(name));
        let nodes: Vec<_> =
            others.into_iter().map(|name| vec![name]).chain([agents]).filter(|it| !it.is_empty()).collect();
        Ok(Self { processes: nodes.iter().map(start).collect::<Result<_>>()?, nodes })
    }

    pub async fn first_exit(&mut self) -> anyhow::Error {
        let (status, at, _) = select_all(self.processes.iter_mut().map(|child| Box::pin(child.wait()))).await;
        anyhow!(
            "the {} node ended early ({})",
            self.nodes[at].join(" and "),
            status.map_or_else(|error| error.to_string(), |status| status.to_string())
        )
    }

    /// Asks each node to stop, so that the recorder finishes its bag.
    #[expect(unsafe_code)]
    pub async fn stop(mut self) {
        for id in self.processes.iter().filter_map(Child::id) {
            // SAFETY: it takes no pointer, and a child that has not been waited for keeps its id.
            unsafe { libc::kill(id as i32, libc::SIGTERM) };
        }
        let _ = tokio::time::timeout(STOP_TIMEOUT, join_all(self.processes.iter_mut().map(Child::wait))).await;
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

//! The check on weights and on the GPU: a node starts, where no graph can hear it, and says what is wrong if anything is.

use std::{env, process::Stdio};

use gamma_text::terminal::say;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::{operator::private_namespace, ros::Arguments};

pub async fn try_start(node: &str, arguments: &Arguments, namespace: &str) -> Result<String, String> {
    let unstarted = |error: std::io::Error| format!("cannot start gamma-node: {error}");
    let mut command = Command::new(env::current_exe().map_err(unstarted)?.with_file_name("gamma-node"));
    command.args([node, "--ros-args", "-r", &format!("__ns:={}", private_namespace())]);
    // As the real node would have them, in the graph's own namespace.
    let full_name = format!("{}/{node}", namespace.trim_end_matches('/'));
    let role = crate::roles::find(node).map_err(|error| error.to_string())?;
    for setting in arguments.settings.iter().filter(|it| it.scope.reaches(&full_name) && role.has_parameter(&it.name)) {
        command.args(["-p", &format!("{}:={}", setting.name, serde_json::json!(setting.value))]);
    }
    let mut child =
        command.env("RUST_LOG", "gamma=info").stderr(Stdio::piped()).kill_on_drop(true).spawn().map_err(unstarted)?;
    let (mut lines, mut said) =
        (child.stderr.take().map(|stream| BufReader::new(stream).lines()).ok_or("it has no output")?, vec![]);
    while let Ok(Some(line)) = lines.next_line().await {
        match line.split_once("]: ").map_or(&*line, |(_, message)| message) {
            "ready" => return Ok(["it starts".into()].into_iter().chain(said).collect::<Vec<_>>().join("\n")),
            progress if progress.starts_with("downloading") => say(format_args!("      {progress}")),
            message => said.push(message.to_owned()),
        }
    }
    Err(said.join("\n"))
}

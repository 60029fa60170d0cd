//! The page on which a user draws the boxes. Its requests are answered on one thread, and the models run on another.

mod origin;
mod routes;
mod session;

use std::{
    net::{Ipv4Addr, TcpListener},
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread,
};

use anyhow::{Context, Result, anyhow};
use gamma_text::terminal::say;
use session::{Job, Session};

use crate::{lesson::Lesson, stages::Teacher};

/// With no port, on a free one.
pub fn listen(port: Option<u16>) -> Result<TcpListener> {
    let port = port.unwrap_or(0);
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"))
}

/// Until the user finishes on the page.
pub fn serve(listener: TcpListener, lesson: Lesson, teacher: &Teacher, opens_browser: bool) -> Result<()> {
    let address = format!("http://{}/", listener.local_addr()?);
    let (sender, jobs) = mpsc::channel();
    let session = Arc::new(Session::new(lesson, teacher.follower.method.clone(), sender)?);
    let server = thread::spawn({
        let session = Arc::clone(&session);
        move || routes::serve(listener, session)
    });
    say(format_args!("The page is at {address}"));
    if opens_browser {
        open_browser(address);
    }
    for job in jobs.iter().take_while(|job| *job != Job::Finish) {
        session.work(job, teacher);
    }
    if !session.is_trained() {
        say("The marks are saved, but this run has not trained the pack on them. Run the command again to do that.");
    }
    server.join().map_err(|_| anyhow!("the page's server has panicked"))?
}

fn open_browser(address: String) {
    // With some desktops, xdg-open lasts as long as the browser does.
    thread::spawn(move || {
        let mut command = Command::new("xdg-open");
        command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if !command.status().is_ok_and(|status| status.success()) {
            log::info!("no browser could be started, so open that address yourself");
        }
    });
}

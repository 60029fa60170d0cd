//! The simulator's policy. The simulator stands still while it is asked, and each chunk then comes after a fixed time.

use std::time::Duration;

use anyhow::{Context, Result};
use gamma_arm::policy::{Chunk, Client, Patience, Request};
use gamma_execution::defaults::WARM_UP_TIMEOUT;
use tokio::runtime::{self, Runtime};

/// On the simulator's clock.
const LATENCY: Duration = Duration::from_millis(100);

pub struct Policy {
    client: Client,
    runtime: Runtime,
    /// The last chunk, and when it is due.
    reply: Option<(Chunk, Duration)>,
}

impl Policy {
    pub fn new(url: &str) -> Result<Self> {
        // This wait is on the wall clock, and only finds a hung server. A slow machine must not change an outcome.
        let patience = Patience { first: WARM_UP_TIMEOUT.value, later: WARM_UP_TIMEOUT.value };
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { client: Client::new(url, patience)?, runtime, reply: None })
    }

    /// A server that fails is a broken simulator, from which no skill may be judged.
    pub fn ask(&mut self, request: Request, now: Duration) -> Result<()> {
        let chunk = self.runtime.block_on(self.client.ask(request)).context("the policy could not be asked")?;
        self.reply = Some((chunk, now + LATENCY));
        Ok(())
    }

    pub fn poll_reply(&mut self, now: Duration) -> Option<Chunk> {
        self.reply.take_if(|(_, due)| *due <= now).map(|(chunk, _)| chunk)
    }
}

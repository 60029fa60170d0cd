//! Ending cleanly. r2r handles no signal, and leaving while a node spins can corrupt the heap.

use std::thread;

use anyhow::{Result, anyhow};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};

#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

/// A node that ends, even by a panic, takes the process's other nodes with it.
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

impl Stop {
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Runs each job on a thread, and returns once all have ended. SIGINT, SIGTERM and SIGHUP ask them to.
    pub fn supervise<T: Send>(jobs: impl IntoIterator<Item = impl FnOnce(Self) -> Result<T> + Send>) -> Result<Vec<T>> {
        let (stop, runtime) = (Self::default(), tokio::runtime::Builder::new_current_thread().enable_all().build()?);
        let listen = |kind| runtime.block_on(async { signal(kind) });
        let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
        let (mut hangup, mut requested) = (listen(SignalKind::hangup())?, stop.0.subscribe());
        thread::scope(|scope| {
            let guarded = jobs.into_iter().map(|job| (job, StopOnDrop(stop.clone())));
            let threads: Vec<_> = guarded.map(|(job, guard)| scope.spawn(move || job(guard.0.clone()))).collect();
            runtime.block_on(async {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                    _ = hangup.recv() => {}
                    _ = requested.wait_for(|requested| *requested) => {}
                }
            });
            stop.request();
            let outcomes: Vec<_> =
                threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a node panicked"))?).collect();
            outcomes.into_iter().collect()
        })
    }
}

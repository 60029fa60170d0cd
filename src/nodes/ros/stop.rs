//! Ending cleanly. r2r handles no signal, and leaving while a node spins can corrupt the heap.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use gamma_text::terminal::remark;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};

/// How long a stop waits for a load, which may be about to end with a refusal of its own.
const LOAD_GRACE: Duration = Duration::from_secs(2);
/// How long it waits for anything else. Fast DDS 2.14 can deadlock as many peers leave at once.
const STOP_GRACE: Duration = Duration::from_secs(20);

#[derive(Clone, Default)]
pub struct Stop {
    requested: watch::Sender<bool>,
    /// How many jobs are in [`Self::unawaited`].
    loading: Arc<AtomicUsize>,
}

/// A node that ends, even by a panic, takes the process's other nodes with it.
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

impl Stop {
    pub fn request(&self) {
        self.requested.send_replace(true);
    }

    pub fn is_requested(&self) -> bool {
        *self.requested.borrow()
    }

    pub fn requested(&self) -> impl Future<Output = ()> + use<> {
        let mut requested = self.requested.subscribe();
        async move { drop(requested.wait_for(|requested| *requested).await) }
    }

    /// Work that cannot be interrupted and leaves nothing to finish, so the process may end in the middle of it.
    pub fn unawaited<T>(&self, work: impl FnOnce() -> T) -> T {
        self.loading.fetch_add(1, Ordering::SeqCst);
        let result = work();
        self.loading.fetch_sub(1, Ordering::SeqCst);
        result
    }

    /// Runs each job on a thread, and returns once all have ended. SIGINT, SIGTERM and SIGHUP ask them to.
    pub fn supervise<T: Send>(jobs: impl IntoIterator<Item = impl FnOnce(Self) -> Result<T> + Send>) -> Result<Vec<T>> {
        let (stop, runtime) = (Self::default(), tokio::runtime::Builder::new_current_thread().enable_all().build()?);
        let listen = |kind| runtime.block_on(async { signal(kind) });
        let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
        let (mut hangup, requested) = (listen(SignalKind::hangup())?, stop.requested());
        thread::scope(|scope| {
            let guarded = jobs.into_iter().map(|job| (job, StopOnDrop(stop.clone())));
            let threads: Vec<_> = guarded.map(|(job, guard)| scope.spawn(move || job(guard.0.clone()))).collect();
            runtime.block_on(async {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                    _ = hangup.recv() => {}
                    () = requested => {}
                }
            });
            stop.request();
            let (asked, running) = (Instant::now(), || threads.iter().filter(|thread| !thread.is_finished()).count());
            let mut is_abandoning = false;
            while running() > 0 && !is_abandoning {
                thread::sleep(Duration::from_millis(10));
                is_abandoning =
                    asked.elapsed() > LOAD_GRACE && (1..=stop.loading.load(Ordering::SeqCst)).contains(&running());
                if asked.elapsed() > STOP_GRACE {
                    remark(format_args!("warning: it has not stopped in {STOP_GRACE:?}, and ends without finishing"));
                    is_abandoning = true;
                }
            }
            let ended = threads.into_iter().filter(|thread| thread.is_finished());
            let outcomes: Vec<_> = ended.map(|thread| thread.join().map_err(|_| anyhow!("a node panicked"))?).collect();
            let outcome: Result<Vec<T>> = outcomes.into_iter().collect();
            if is_abandoning {
                abandon(outcome.as_ref().err());
            }
            outcome
        })
    }
}

fn abandon(error: Option<&anyhow::Error>) -> ! {
    error.iter().for_each(|error| remark(format_args!("error: {error:#}")));
    exit_at_once(if error.is_some() { 2 } else { 0 })
}

/// Skips the exit handlers, which would take libtorch apart under a thread that is using it.
#[expect(unsafe_code)]
pub(super) fn exit_at_once(code: i32) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { libc::_exit(code) }
}

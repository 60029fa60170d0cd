//! A second stream, on which a small kernel hides behind a large one.

use anyhow::Result;
use cudarc::driver::{
    result::{event, stream},
    sys,
};

use super::{Argument, Gpu, Launch};

pub struct SideStream {
    stream: sys::CUstream,
    event: sys::CUevent,
}

impl SideStream {
    pub fn new() -> Result<Self> {
        Ok(Self {
            stream: stream::create(stream::StreamKind::NonBlocking)?,
            event: event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?,
        })
    }

    /// What is launched on `later` from now on waits for what has been launched on `earlier`.
    fn order(&self, earlier: sys::CUstream, later: sys::CUstream) {
        // SAFETY: the event and both streams are alive.
        let ordered = unsafe {
            event::record(self.event, earlier)
                .and_then(|()| stream::wait_event(later, self.event, sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT))
        };
        ordered.unwrap_or_else(|error| panic!("cannot order two streams: {error}"));
    }
}

impl Drop for SideStream {
    fn drop(&mut self) {
        // SAFETY: neither is used again, and the driver lets pending work finish.
        let _ = unsafe { (event::destroy(self.event), stream::destroy(self.stream)) };
    }
}

impl Gpu {
    /// Runs a kernel at the same time as what `work` launches. What is launched later waits for both.
    ///
    /// # Safety
    /// As for [`Gpu::launch`]. The kernel's tensors must outlive this call, and `work` must not write to them.
    pub unsafe fn launch_beside<T>(&self, launch: &Launch, arguments: &[Argument], work: impl FnOnce() -> T) -> T {
        self.side.order(self.stream, self.side.stream);
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.launch_on(self.side.stream, launch, arguments) };
        let result = work();
        self.side.order(self.side.stream, self.stream);
        result
    }
}

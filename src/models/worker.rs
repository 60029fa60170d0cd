//! One thread a model. libtorch keeps its stream and its gradient mode by thread, and tch reports a fault by panicking.

use std::{
    sync::mpsc::{self, Sender},
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow};

type Job<M> = Box<dyn FnOnce(Result<&mut M>) -> Result<(), String> + Send>;

/// A handle to a model. Its callers take turns.
pub struct Worker<M> {
    jobs: Option<Sender<Job<M>>>,
    thread: Option<JoinHandle<()>>,
}

impl<M: 'static> Worker<M> {
    /// Returns once `load` has.
    pub fn start(load: impl FnOnce() -> Result<M> + Send + 'static) -> Result<Self> {
        let ((jobs, queue), (report, loaded)) = (mpsc::channel::<Job<M>>(), mpsc::channel());
        let thread = thread::Builder::new().name("model".into()).spawn(move || {
            let _no_gradients = tch::no_grad_guard();
            let mut model = match caught(load).map_err(|cause| anyhow!(cause)).and_then(|loaded| loaded) {
                Ok(model) => model,
                Err(error) => return drop(report.send(Err(error))),
            };
            let _ = report.send(Ok(()));
            // After a fault, the model's state and the GPU's are unknown.
            let mut death = None;
            for job in queue {
                let model = death.as_ref().map_or(Ok(&mut model), |cause: &String| Err(died(cause)));
                death = job(model).err().or(death);
            }
        })?;
        let worker = Self { jobs: Some(jobs), thread: Some(thread) };
        loaded.recv()?.map(|()| worker)
    }

    pub fn call<T: Send + 'static>(&self, work: impl FnOnce(&mut M) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, replied) = mpsc::channel();
        let job: Job<M> = Box::new(move |model| {
            let (outcome, health) = match caught(|| work(model?)) {
                Ok(outcome) => (outcome, Ok(())),
                Err(cause) => (Err(died(&cause)), Err(cause)),
            };
            let _ = reply.send(outcome);
            health
        });
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| drop(jobs.send(job)));
        replied.recv()?
    }
}

/// The model must be gone before the process unloads CUDA.
impl<M> Drop for Worker<M> {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn died(cause: &str) -> anyhow::Error {
    anyhow!("the model has died, and its node must be started again: {cause}")
}

fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        // libtorch's C++ stack follows its message, with the line breaks escaped.
        text.unwrap_or_default().split("\\n").next().unwrap_or_default().to_owned()
    })
}

#[cfg(test)]
mod tests {
    use tch::Tensor;

    use super::*;

    #[test]
    fn a_fault_in_libtorch_is_an_error_for_this_call_and_every_later_one() -> Result<()> {
        let worker = Worker::start(|| Ok(Tensor::from_slice(&[1.0_f32, 2.0])))?;
        assert!(worker.call(|_| Err::<(), _>(anyhow!("a refusal"))).is_err());
        assert_eq!(worker.call(|tensor| Ok(tensor.size()))?, [2]);

        let fault = worker.call(|tensor| Ok(tensor.view([3]).size()));
        for outcome in [fault, worker.call(|tensor| Ok(tensor.size()))] {
            let message = format!("{outcome:?}");
            assert!(message.contains("has died") && message.contains("invalid for input of size 2"), "{message}");
        }
        Ok(())
    }

    #[test]
    fn no_caller_can_leave_gradients_on() -> Result<()> {
        let worker = Worker::start(|| Ok(Tensor::from_slice(&[1.0_f32]).set_requires_grad(true)))?;
        assert!(!worker.call(|weight| Ok((&*weight * 2.0).requires_grad()))?);
        Ok(())
    }
}

//! Whether an action's server has been found, for a client that must not wait for it.

use std::{cell::Cell, rc::Rc};

use tokio::task::spawn_local;

pub struct Served(Rc<Cell<bool>>);

impl Served {
    /// `available` is what [`r2r::Node::is_available`] gives.
    pub fn watch(available: impl Future<Output = r2r::Result<()>> + 'static) -> Self {
        let is_found = Rc::new(Cell::new(false));
        let flag = Rc::clone(&is_found);
        spawn_local(async move { flag.set(available.await.is_ok()) });
        Self(is_found)
    }

    pub fn is_found(&self) -> bool {
        self.0.get()
    }
}

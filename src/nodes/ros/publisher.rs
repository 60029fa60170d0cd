//! A publisher of one of our message types.

use std::marker::PhantomData;

use anyhow::Result;
use gamma_storage::cdr::Message;

pub struct Publisher<M>(r2r::PublisherUntyped, PhantomData<fn(M)>);

impl<M: Message> Publisher<M> {
    pub(super) fn new(publisher: r2r::PublisherUntyped) -> Self {
        Self(publisher, PhantomData)
    }

    pub(super) fn duplicate(&self) -> Self {
        Self::new(self.0.clone())
    }

    pub fn has_subscribers(&self) -> bool {
        self.0.get_inter_process_subscription_count().is_ok_and(|count| count > 0)
    }

    /// For what no node waits on. All else goes through `Node::publish`.
    pub fn send(&self, message: &M) -> Result<()> {
        Ok(self.0.publish_raw(&message.to_cdr())?)
    }
}

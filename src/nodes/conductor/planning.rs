//! Understanding an instruction: by the grammar at once, or else by the reasoner's model, which takes its time.

use std::{collections::VecDeque, rc::Rc, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use gamma_tasks::pack::Pack;
use r2r::{Client, QosProfile, gamma_ros::srv::Say};
use tokio::{sync::mpsc, task::spawn_local, time::timeout};

use crate::reasoner;

/// For the reasoner's service to be discovered, and for its answer.
const FIND_TIMEOUT: Duration = Duration::from_secs(2);
pub const PLAN_TIMEOUT: Duration = Duration::from_secs(60);
const PLANS_KEPT: usize = 16;

/// A model's plan, or `None` for words that the grammar reads as they are. The error says why they are refused.
pub type Understood = Result<Option<String>, String>;

/// `W` is whoever waits for an instruction to be understood.
pub struct Planning<W> {
    pack: Arc<Pack>,
    reasoner: Rc<Client<Say::Service>>,
    /// The latest requests, each with its plan. A goal runs the very plan that was read back.
    plans: VecDeque<(String, String)>,
    finished: mpsc::UnboundedSender<(W, String, Understood)>,
    unpolled: mpsc::UnboundedReceiver<(W, String, Understood)>,
}

impl<W: 'static> Planning<W> {
    pub fn new(node: &mut r2r::Node, pack: Arc<Pack>) -> Result<Self> {
        let reasoner = Rc::new(node.create_client(reasoner::PLAN, QosProfile::services_default())?);
        let (finished, unpolled) = mpsc::unbounded_channel();
        Ok(Self { pack, reasoner, plans: VecDeque::new(), finished, unpolled })
    }

    /// [`Self::poll`] gives the outcome. A model must not be asked during an episode, whose ticks would wait for it.
    pub fn understand(&self, words: String, waiting: W, may_ask: bool) {
        let known = self.plans.iter().find(|(request, _)| *request == words);
        let understood = match (self.pack.task(&words), known) {
            (Ok(_), _) => Ok(None),
            (Err(_), Some((_, plan))) => Ok(Some(plan.clone())),
            (Err(refusal), None) if may_ask && refusal.is_beyond_the_grammar() => {
                let (reasoner, finished) = (Rc::clone(&self.reasoner), self.finished.clone());
                spawn_local(async move {
                    let understood =
                        ask(&reasoner, &words).await.unwrap_or_else(|why| Err(format!("{refusal}\n{why}")));
                    finished.send((waiting, words, understood)).ok()
                });
                return;
            }
            (Err(refusal), None) => Err(refusal.to_string()),
        };
        let _ = self.finished.send((waiting, words, understood));
    }

    pub fn poll(&mut self) -> Option<(W, Understood)> {
        let (waiting, words, understood) = self.unpolled.try_recv().ok()?;
        if let Ok(Some(plan)) = &understood {
            self.plans.retain(|(request, _)| *request != words);
            self.plans.push_front((words, plan.clone()));
            self.plans.truncate(PLANS_KEPT);
        }
        Some((waiting, understood))
    }
}

/// The error says why the reasoner has not answered.
async fn ask(reasoner: &Client<Say::Service>, words: &str) -> Result<Understood> {
    let found = timeout(FIND_TIMEOUT, r2r::Node::is_available(reasoner)?).await;
    found.map_err(|_| anyhow!("No model was asked for a plan, as the reasoner is not running"))??;
    let answer = timeout(PLAN_TIMEOUT, reasoner.request(&Say::Request { text: words.into() })?).await;
    let response = answer.map_err(|_| anyhow!("The reasoner has given no plan in {PLAN_TIMEOUT:?}"))??;
    Ok(if response.success { Ok(Some(response.message)) } else { Err(response.message) })
}

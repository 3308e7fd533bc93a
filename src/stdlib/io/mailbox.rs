//! Where futures leave work for the world, which does it after the runtime's turn.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use tokio::sync::Notify;

use crate::engine::Scope;

type Delivery = Box<dyn FnOnce(&Scope)>;

#[derive(Default)]
pub struct Mailbox {
    deliveries: RefCell<VecDeque<Delivery>>,
    arrival: Notify,
    /// How many requests the world's own servers are answering.
    answering: Cell<usize>,
}

/// Lasts for as long as a server is answering a request.
pub struct Answering(Rc<Mailbox>);

impl Drop for Answering {
    fn drop(&mut self) {
        self.0.answering.update(|count| count - 1);
        // The scheduler may be waiting for nothing else.
        self.0.post(|_| {});
    }
}

impl Mailbox {
    pub fn is_answering(&self) -> bool {
        self.answering.get() > 0
    }

    pub async fn until_mail(&self) {
        while self.deliveries.borrow().is_empty() {
            self.arrival.notified().await;
        }
    }

    pub fn run_jobs(&self, scope: &Scope) {
        self.deliveries.take().into_iter().for_each(|delivery| delivery(scope));
    }

    pub fn start_answering(self: &Rc<Self>) -> Answering {
        self.answering.update(|count| count + 1);
        Answering(self.clone())
    }

    pub fn post(&self, delivery: impl FnOnce(&Scope) + 'static) {
        self.deliveries.borrow_mut().push_back(Box::new(delivery));
        self.arrival.notify_one();
    }
}

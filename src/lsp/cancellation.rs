//! Lets work in the background notice that nobody waits for it any more.

use std::sync::{Arc, Weak};

/// The worker's side. It reads as cancelled once its [`CancelOnDrop`] is gone.
pub struct Cancellation(Weak<()>);

/// The waiting side, which a cancelled request drops.
pub struct CancelOnDrop {
    _alive: Arc<()>,
}

impl Cancellation {
    pub fn new() -> (Self, CancelOnDrop) {
        let alive = Arc::new(());
        (Self(Arc::downgrade(&alive)), CancelOnDrop { _alive: alive })
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }
}

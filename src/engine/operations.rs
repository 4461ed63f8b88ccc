//! The record of recent operations, and the order in which a session's run.

use std::collections::VecDeque;

use parking_lot::{Condvar, Mutex};
use uuid::Uuid;

use crate::model::error::{ErrorCode, Result};
use crate::protocol::{Operation, OperationKind, OperationStatus};

const KEPT: usize = 100;

#[derive(Default)]
pub(super) struct Operations {
    /// Oldest first, each with its session.
    records: Mutex<VecDeque<(String, Operation)>>,
    updated: Condvar,
}

fn is_open(operation: &Operation) -> bool {
    matches!(operation.status, OperationStatus::Queued | OperationStatus::Running)
}

impl Operations {
    pub fn queue(&self, session: &str) -> Result<Operation> {
        let mut records = self.records.lock();
        if records.len() == KEPT {
            let oldest_finished = records.iter().position(|(_, it)| !is_open(it)).ok_or_else(|| {
                ErrorCode::LimitExceeded.because(format!("{KEPT} operations are still queued; wait for them"))
            })?;
            records.remove(oldest_finished);
        }
        let operation = Operation {
            operation_id: Uuid::new_v4().to_string(),
            operation: OperationKind::SetExtensionState,
            status: OperationStatus::Queued,
            result: None,
            warnings: None,
            error: None,
        };
        records.push_back((session.to_owned(), operation.clone()));
        Ok(operation)
    }

    pub fn record(&self, operation: &Operation) {
        let mut records = self.records.lock();
        if let Some((_, stored)) =
            records.iter_mut().find(|(_, it)| it.operation_id == operation.operation_id)
        {
            stored.clone_from(operation);
        }
        self.updated.notify_all();
    }

    /// The operation, with its session.
    pub fn get(&self, id: &str) -> Result<(String, Operation)> {
        self.records.lock().iter().find(|(_, it)| it.operation_id == id).cloned().ok_or_else(|| {
            let message =
                format!("only this process's last {KEPT} operations are kept; read the state instead");
            ErrorCode::UnknownOperation.because(message)
        })
    }

    /// Waits for the session's operations that came before `own`, or for all of them.
    pub fn wait_for(&self, session: &str, own: Option<&str>) {
        self.updated.wait_while(&mut self.records.lock(), |records| {
            let mut earlier = records.iter().take_while(|(_, it)| Some(it.operation_id.as_str()) != own);
            earlier.any(|(owner, operation)| owner == session && is_open(operation))
        });
    }

    pub fn wait_for_all(&self) {
        self.updated
            .wait_while(&mut self.records.lock(), |records| records.iter().any(|(_, it)| is_open(it)));
    }
}

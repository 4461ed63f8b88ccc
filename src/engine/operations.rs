//! The record of recent operations. The server's session queues decide when each runs.

use std::collections::VecDeque;

use parking_lot::Mutex;
use uuid::Uuid;

use crate::model::error::{ErrorCode, Result};
use crate::protocol::{Operation, OperationKind, OperationStatus};

const KEPT: usize = 100;

/// The last operations of this process, which `operation/get` reads.
#[derive(Default)]
pub(super) struct Operations {
    /// Each stands with the id of its session, and the oldest comes first.
    records: Mutex<VecDeque<(String, Operation)>>,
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
    }

    /// The operation, with its session.
    pub fn get(&self, id: &str) -> Result<(String, Operation)> {
        self.records.lock().iter().find(|(_, it)| it.operation_id == id).cloned().ok_or_else(|| {
            let message =
                format!("only this process's last {KEPT} operations are kept; read the state instead");
            ErrorCode::UnknownOperation.because(message)
        })
    }
}

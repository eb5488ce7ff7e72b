//! Makes frozen entities live for the calls that change them, and takes back what a failed call has done.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_shm::wire::EntityId;

use super::World;
use crate::state::{Globals, Halt, QueryError, WorldConfig, WorldError};

/// The parts of a world that are copied whole, to undo changes.
pub(in crate::world) struct UndoPoint(Arc<WorldConfig>, Globals);

impl World {
    /// Calls `change` with some entities live, wherever they were.
    pub(in crate::world) fn with_live<T>(
        &mut self,
        ids: impl IntoIterator<Item = EntityId>,
        change: impl FnOnce(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        let frozen = BTreeSet::from_iter(ids.into_iter().filter(|&id| self.entities.get(id).is_none()));
        if frozen.is_empty() {
            return change(self);
        }
        self.undone_on_error(|world| {
            world.activator().thaw_entities(&frozen).map_err(|halt| world.halted(halt))?;
            change(world)
        })
    }

    /// Calls `read` with an entity live. Between ticks it is then as frozen as it was.
    pub(in crate::world) fn while_live<T>(
        &mut self,
        id: EntityId,
        read: impl FnOnce(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        let point = self.entities.get(id).is_none().then(|| self.begin_undo()).flatten();
        let result = self.with_live([id], read);
        self.end_undo(point, false);
        result
    }

    /// Calls `change`, and takes back what it has done if it fails. A refused command is not journalled, so it must
    /// leave no trace.
    pub(in crate::world) fn undone_on_error<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        let point = self.begin_undo();
        let result = change(self);
        self.end_undo(point, result.is_ok());
        result
    }

    /// Starts to remember changes, unless a caller already does or nothing needs it.
    pub(in crate::world) fn begin_undo(&mut self) -> Option<UndoPoint> {
        (!std::mem::replace(&mut self.may_keep_thawed, true)).then(|| {
            self.entities.begin_undo();
            self.frozen.begin_undo();
            self.contacts.begin_undo();
            UndoPoint(self.config.clone(), self.globals.clone())
        })
    }

    /// Keeps the changes since [`begin_undo`](Self::begin_undo), or takes them all back.
    pub(in crate::world) fn end_undo(&mut self, point: Option<UndoPoint>, keep: bool) {
        let Some(UndoPoint(config, globals)) = point else { return };
        self.entities.end_undo(keep);
        self.frozen.end_undo(keep);
        self.contacts.end_undo(keep);
        self.may_keep_thawed = false;
        if !keep {
            (self.config, self.globals) = (config, globals);
        }
    }

    /// Notes that a stored cell can't be read. A game that is told so has been told what a replay wouldn't tell it.
    pub(in crate::world) fn halted(&self, halt: Halt) -> WorldError {
        WorldError::Invalid(self.halt.get_or_init(|| halt).to_string())
    }

    /// The answer of a search, or nothing if it needed a stored cell that can't be read.
    pub(in crate::world) fn or_halt<T: Default>(&self, result: Result<T, Halt>) -> T {
        result.map_err(|halt| self.halted(halt)).unwrap_or_default()
    }

    pub(in crate::world) fn refusal(&self, error: QueryError) -> WorldError {
        match error {
            QueryError::Refused(error) => error,
            QueryError::Halted(halt) => self.halted(halt),
        }
    }

    /// Ends a client's request, which fails if it needed a stored cell that can't be read. That halts nothing.
    pub(crate) fn end_request(&mut self) -> Result<(), WorldError> {
        self.frozen.forget_found();
        self.halt.take().map_or(Ok(()), |halt| Err(WorldError::Invalid(halt.to_string())))
    }
}

//! What an evaluation has cost so far.

use super::fault::Fault;

/// The most that one evaluation may hold.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// How many steps pass before the caller is asked again whether to go on.
const STEPS_BETWEEN_CHECKS: usize = 4096;
/// About how many bytes can be compared or copied in the time of one step.
const BYTES_PER_STEP: usize = 32;

pub(super) struct Meter<'a> {
    bytes: usize,
    steps: usize,
    may_go_on: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(may_go_on: &'a dyn Fn() -> bool) -> Self {
        Self { bytes: 0, steps: 0, may_go_on }
    }

    /// Pays for `bytes` that are about to be allocated.
    pub fn allocate(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_BYTES {
            return Err(Fault::Memory);
        }
        self.scan(bytes)
    }

    /// Pays for going through `bytes` of text.
    pub fn scan(&mut self, bytes: usize) -> Result<(), Fault> {
        self.work(1 + bytes / BYTES_PER_STEP)
    }

    /// Pays for `steps` small pieces of work. Time is checked only here, so a loop must call this as it goes.
    pub fn work(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps < STEPS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.steps = 0;
        if (self.may_go_on)() { Ok(()) } else { Err(Fault::Stopped) }
    }

    /// What has been allocated so far, for [`Meter::release_to`].
    pub fn held(&self) -> usize {
        self.bytes
    }

    /// Notes that all which was allocated since [`Meter::held`] gave `bytes` has been dropped.
    pub fn release_to(&mut self, bytes: usize) {
        self.bytes = bytes;
    }
}

//! Keeping track of one place while the lists around it gain and lose items.

use super::{Format, Segment, Selector};

/// Where the place is now, in exact steps and steps into files. Nothing once it has been removed, or if none is followed.
#[derive(Clone, Default)]
pub struct Followed(pub Option<Vec<Selector>>);

impl Followed {
    /// What comes after `start` on the way to the place, if that leads through it.
    fn below(&mut self, start: &[Segment]) -> Option<&mut [Selector]> {
        let (own, rest) = self.0.as_mut()?.split_at_mut_checked(start.len())?;
        own.iter().zip(start).all(|(own, other)| matches!(own, Selector::Exact(own) if own == other)).then_some(rest)
    }

    pub(super) fn items_inserted(&mut self, list: &[Segment], index: usize, count: usize) {
        if let Some([Selector::Exact(Segment::Index(own)), ..]) = self.below(list)
            && *own >= index
        {
            *own += count;
        }
    }

    pub(super) fn item_removed(&mut self, list: &[Segment], index: usize) {
        match self.below(list) {
            Some([Selector::Exact(Segment::Index(own)), ..]) if *own > index => *own -= 1,
            Some([Selector::Exact(Segment::Index(own)), ..]) if *own == index => self.0 = None,
            _ => {}
        }
    }

    /// The place as the editor of the file at `file` sees it, if it lies in there.
    pub(super) fn inside(&mut self, file: &[Segment], format: Format) -> Option<Self> {
        let (step, rest) = self.below(file)?.split_first()?;
        (*step == Selector::File(format)).then(|| Self(Some([&[Selector::Exact(format.step().into())], rest].concat())))
    }

    /// Takes over what that editor has made of it.
    pub(super) fn moved_inside(&mut self, file: &[Segment], inner: &Self) {
        self.0 = self.0.as_ref().zip(inner.0.as_ref()).map(|(own, inner)| [&own[..=file.len()], &inner[1..]].concat());
    }
}

//! Searching a text, one byte at a time.
//!
//! A search can take as long as the text's length times the pattern's, and one by the `regex` crate cannot be stopped.
//! So this drives that crate's lazy automata itself, and pays the meter on the way.

use std::ops::Range;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Dot, Hir, Repetition};

use crate::expression::fault::Fault;
use crate::expression::meter::Meter;

/// The largest compiled pattern, in each direction.
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// How much an automaton may learn before it starts afresh.
const LEARNT_BYTES: usize = 1 << 20;
/// About how many of a pattern's states can be gone through in one step. A byte may take all of them.
const STATES_PER_STEP: usize = 64;

pub(super) struct Matcher {
    /// Finds where the first match ends.
    forward: Automaton,
    /// Finds from there where it starts.
    backward: Automaton,
}

impl Matcher {
    pub fn new(pattern: Hir) -> Result<Self, String> {
        let backward = Automaton::new(&pattern, true)?;
        // The crate's own way to skip ahead goes by bytes, and would let `\B` match within a character.
        let skip = Repetition { min: 0, max: None, greedy: false, sub: Box::new(Hir::dot(Dot::AnyChar)) };
        let forward = Automaton::new(&Hir::concat(vec![Hir::repetition(skip), pattern]), false)?;
        Ok(Self { forward, backward })
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.forward.bytes() + self.backward.bytes()
    }

    pub fn is_match(&mut self, meter: &mut Meter<'_>, text: &str) -> Result<bool, Fault> {
        Ok(self.forward.run(meter, None, text.bytes(), None, Until::FirstMatch)?.is_some())
    }

    /// The first match that starts at the byte `from` or later.
    pub fn find(&mut self, meter: &mut Meter<'_>, text: &str, from: usize) -> Result<Option<Range<usize>>, Fault> {
        let (before, rest) = text.as_bytes().split_at(from);
        let before = before.last().copied();
        let Some(end) = self.forward.run(meter, before, rest.iter().copied(), None, Until::LastMatch)? else {
            return Ok(None);
        };
        let backwards = rest[..end].iter().rev().copied();
        let length = self.backward.run(meter, rest.get(end).copied(), backwards, before, Until::LastMatch)?;
        Ok(length.map(|length| from + end - length..from + end))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    FirstMatch,
    LastMatch,
}

struct Automaton {
    dfa: DFA,
    learnt: Cache,
}

impl Automaton {
    fn new(pattern: &Hir, is_backward: bool) -> Result<Self, String> {
        let too_large = || format!("takes more than {} MiB once compiled: repeat less", MAX_COMPILED_BYTES >> 20);
        let config = Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let nfa = Compiler::new().configure(config.reverse(is_backward)).build_from_hir(pattern);
        let kind = if is_backward { MatchKind::All } else { MatchKind::LeftmostFirst };
        let config = DFA::config().match_kind(kind).cache_capacity(LEARNT_BYTES).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.map_err(|_| too_large())?);
        let dfa = dfa.map_err(|_| too_large())?;
        Ok(Self { learnt: dfa.create_cache(), dfa })
    }

    fn bytes(&self) -> usize {
        self.dfa.get_nfa().memory_usage() + self.learnt.memory_usage()
    }

    /// How many of `bytes` a match takes. `before` and `after` are their neighbours, which `^` and `\b` look at.
    fn run(
        &mut self,
        meter: &mut Meter<'_>,
        before: Option<u8>,
        bytes: impl Iterator<Item = u8>,
        after: Option<u8>,
        until: Until,
    ) -> Result<Option<usize>, Fault> {
        let steps_per_byte = 1 + self.dfa.get_nfa().states().len() / STATES_PER_STEP;
        let start = start::Config::new().anchored(Anchored::Yes).look_behind(before);
        let mut state = self.dfa.start_state(&mut self.learnt, &start).map_err(Fault::invalid)?;
        let mut length = None;
        // An automaton tells of a match one byte after its end.
        for (taken, byte) in bytes.map(Some).chain([after]).enumerate() {
            meter.work(steps_per_byte)?;
            state = self.next(state, byte)?;
            if state.is_match() {
                length = Some(taken);
            }
            if state.is_dead() || (state.is_match() && until == Until::FirstMatch) {
                break;
            }
        }
        Ok(length)
    }

    fn next(&mut self, state: LazyStateID, byte: Option<u8>) -> Result<LazyStateID, Fault> {
        match byte {
            Some(byte) => self.dfa.next_state(&mut self.learnt, state, byte).map_err(Fault::invalid),
            None => self.dfa.next_eoi_state(&mut self.learnt, state).map_err(Fault::invalid),
        }
    }
}

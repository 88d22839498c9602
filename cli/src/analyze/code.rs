//! The analyses of instructions and values that `--show` names, all from one read of the function.

use std::collections::HashMap;
use std::hash::Hash;

use meetpoint::code::{Analyses, Code};
use meetpoint::poison::Semantics;
use meetpoint::uniformity::Divergence;

use super::facts::{CodeFacts, Liveness, Poison, Value};
use super::{constants, induction, memory, ranges, statements, uniformity};
use crate::arguments::{Analyze, Format, Model, Show};
use crate::explain::Lookup;
use crate::failure::Failure;
use crate::input::{Body, FunctionText, Listing, NO_SEMANTICS, Outline, Source};
use crate::limits::Budget;

pub fn gather(
    options: &Analyze,
    shown: &[Show],
    source: &Source,
    function: FunctionText<'_>,
    outline: &Outline<'_>,
) -> Result<CodeFacts, Failure> {
    let has = |show| shown.contains(&show);
    let needs_semantics =
        [Show::Poison, Show::Constants, Show::Memory, Show::Ranges, Show::Induction]
            .into_iter()
            .any(has);
    let needs_texts = has(Show::Statements)
        && options.format == Format::Text
        && !matches!(function, FunctionText::Json(_));
    if !(needs_semantics || needs_texts || has(Show::Liveness) || has(Show::Uniformity)) {
        return Ok(CodeFacts::default());
    }
    let body = function.body()?;
    let job = Job { options, shown, source, outline, needs_texts, is_for_gpu: body.is_for_gpu() };
    match &body {
        Body::Llvm(listing) => job.with_semantics(listing, &Analyses::new(&listing.code())),
        &Body::Clif(listing) => job.with_semantics(listing, &Analyses::new(&listing.code())),
        Body::Mir(listing) => job.with_semantics(listing, &Analyses::new(&listing.code())),
        Body::Sparse(_) if needs_semantics => Err(Failure::new(NO_SEMANTICS)),
        Body::Sparse(listing) => {
            let read = Analyses::new(&listing);
            let texts = needs_texts.then(|| statements::plain_texts(listing, &read, source));
            Ok(CodeFacts { texts: texts.unwrap_or_default(), ..job.plain(listing, &read)? })
        }
    }
}

/// Each of its methods adds to the one before what a further trait of the IR allows.
struct Job<'a> {
    options: &'a Analyze,
    shown: &'a [Show],
    source: &'a Source,
    outline: &'a Outline<'a>,
    needs_texts: bool,
    is_for_gpu: bool,
}

impl<'a> Job<'a> {
    fn has(&self, show: Show) -> bool {
        self.shown.contains(&show)
    }

    fn plain<L>(
        &self,
        listing: &'a L,
        read: &Analyses<'_, L::View<'a>>,
    ) -> Result<CodeFacts, Failure>
    where
        L: Listing<Block: Hash, Value: Hash, View<'a>: Divergence>,
    {
        let uniformity = self.has(Show::Uniformity).then(|| {
            let lookup = Lookup::new(listing, self.outline, self.source);
            uniformity::gather(&lookup, read, &self.options.divergent, self.is_for_gpu)
        });
        Ok(CodeFacts {
            uniformity: uniformity.transpose()?,
            liveness: self.has(Show::Liveness).then(|| liveness(listing, read)).transpose()?,
            ..CodeFacts::default()
        })
    }

    fn with_semantics<L>(
        &self,
        listing: &'a L,
        read: &Analyses<'_, L::View<'a>>,
    ) -> Result<CodeFacts, Failure>
    where
        L: Listing<Block: Hash, Value: Hash, View<'a>: Divergence + Semantics>,
    {
        let mut facts = self.plain(listing, read)?;
        facts.memory = self.has(Show::Memory).then(|| memory::gather(listing, read, self.source));
        facts.poison =
            self.has(Show::Poison).then(|| poison(listing, read, self.options.poison_model));
        facts.constants =
            self.has(Show::Constants).then(|| constants::gather(listing, read)).transpose()?;
        if self.has(Show::Ranges) || self.has(Show::Induction) {
            require_ssa_form(read, "ranges and counts")?;
            let found = read.ranges();
            facts.ranges = self.has(Show::Ranges).then(|| ranges::gather(listing, read, &found));
            facts.induction =
                self.has(Show::Induction).then(|| induction::gather(listing, &found.induction()));
        }
        if self.needs_texts {
            facts.texts = statements::texts_with_tests(listing, read, self.source);
        }
        Ok(facts)
    }
}

/// Refuses code in which `what` would mean nothing.
pub fn require_ssa_form<C: Code>(read: &Analyses<'_, C>, what: &str) -> Result<(), Failure> {
    if read.verify().is_empty() {
        return Ok(());
    }
    Err(Failure::new(format!("{what} can be found only in valid SSA form"))
        .help("`meetpoint verify` lists the faults"))
}

fn liveness<L: Listing<Value: Hash>>(
    listing: &L,
    read: &Analyses<'_, L::View<'_>>,
) -> Result<Liveness, Failure> {
    let (liveness, mut budget) = (read.liveness(), Budget::new("the live sets"));
    let mut names = HashMap::<L::Value, Value>::new();
    let mut name =
        |value| names.entry(value).or_insert_with(|| listing.name_of_value(value).into()).clone();
    let mut sets = Liveness { live_in: Vec::new(), live_out: Vec::new() };
    for block in listing.block_list() {
        sets.live_in.push(budget.collect(liveness.live_in(block).map(&mut name))?);
        sets.live_out.push(budget.collect(liveness.live_out(block).map(&mut name))?);
    }
    Ok(sets)
}

fn poison<'a, L>(listing: &'a L, read: &Analyses<'_, L::View<'a>>, model: Model) -> Poison
where
    L: Listing<View<'a>: Semantics>,
{
    let (info, name) = (read.poison_info(model.into()), |value| listing.name_of_value(value));
    let freezes = info.redundant_freezes().filter_map(|freeze| read.results(freeze).next());
    Poison {
        well_defined: info.well_defined_results().map(name).collect(),
        speculatable: info.speculatable_results().map(name).collect(),
        redundant_freezes: freezes.map(name).collect(),
    }
}

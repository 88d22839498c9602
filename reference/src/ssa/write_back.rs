//! How the tiny IR takes back a working copy. What is kept keeps its id, and what is new is numbered
//! in the order in which it was made.

use std::collections::{HashMap, HashSet};

use meetpoint::Edge;
use meetpoint::edit::{self, EdgeRule, Refusal, Source, Value, WriteBack, WrittenOf};
use meetpoint::meaning::{Flags, Op, Type};

use super::describe::{VOCABULARY, WORD};
use super::{Atom, Block, EditableProgram, Inst, Joins, Opcode, Target};

fn can_make(op: Op, flags: Flags, ty: Type) -> bool {
    ty == WORD
        && Flags::NEVER_FAILS.when(matches!(op, Op::Load | Op::Store)).contains(flags)
        && VOCABULARY.iter().any(|it| it.1 == op)
}

impl WriteBack for EditableProgram {
    fn target(&self) -> edit::Target {
        let mut target = edit::Target::making(can_make);
        (target.has_poison, target.has_registers, target.entries_take_edges) = (true, true, true);
        (target.access_flags, target.selector_width) = (Flags::NEVER_FAILS, 64);
        target
    }

    fn edge_rule(&self, edge: Edge<usize>) -> EdgeRule {
        if self.program.target(edge).is_fixed { EdgeRule::Fixed } else { EdgeRule::Free }
    }

    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        let writer = Writer::new(self, function);
        let count = self.ids.len() + writer.new_blocks.len();
        let (mut blocks, mut ids) = (vec![Block::default(); count], vec![Vec::new(); count]);
        let mut places = self.places.clone();
        for block in function.layout() {
            let (id, (parameters, insts, targets)) = (writer.block(block), writer.write(block)?);
            blocks[id] = Block { parameters, insts: Vec::new(), targets };
            for (index, (old, inst)) in insts.into_iter().enumerate() {
                ids[id].push(old.unwrap_or(places.len()));
                match old {
                    Some(old) => places[old] = (id, index),
                    None => places.push((id, index)),
                }
                blocks[id].insts.push(inst);
            }
        }
        self.value_count += writer.new_values.len() as u32;
        (self.program.blocks, self.ids, self.places, self.unchanged) = (blocks, ids, places, None);
        Ok(())
    }
}

type Outcome<T> = Result<T, Refusal<usize, usize>>;

/// Instructions, each with its id unless it is new.
type Listing = Vec<(Option<usize>, Inst)>;

struct Writer<'a> {
    old: &'a EditableProgram,
    function: &'a WrittenOf<'a, EditableProgram>,
    /// These two are sorted.
    new_blocks: Vec<edit::Block>,
    new_values: Vec<Value>,
    /// The id of each old phi, by its result.
    old_phis: HashMap<u32, usize>,
    /// The joins that are to be parameters.
    parameters: HashSet<Value>,
}

impl<'a> Writer<'a> {
    fn new(old: &'a EditableProgram, function: &'a WrittenOf<'a, EditableProgram>) -> Self {
        let mut new_blocks: Vec<_> =
            function.layout().filter(|&block| function.old_block(block).is_none()).collect();
        new_blocks.sort_unstable();
        let results = function.all_instructions().into_iter().flat_map(|it| function.results(it));
        let values = function.layout().flat_map(|block| function.joins(block)).chain(results);
        let mut new_values: Vec<_> =
            values.copied().filter(|&value| function.old_value(value).is_none()).collect();
        new_values.sort_unstable();
        new_values.dedup();
        let phis =
            old.ids.iter().flatten().filter(|&&id| old.instruction(id).opcode == Opcode::Phi);
        let old_phis = phis.filter_map(|&id| Some((old.instruction(id).result?, id))).collect();
        let parameters = HashSet::new();
        let mut this = Self { old, function, new_blocks, new_values, old_phis, parameters };
        for block in function.layout() {
            for (index, &join) in function.joins(block).iter().enumerate() {
                if this.is_parameter(block, index) {
                    this.parameters.insert(join);
                }
            }
        }
        this
    }

    /// A join keeps its form, or takes the one asked for, unless only the other can hold its inputs.
    fn is_parameter(&self, block: edit::Block, index: usize) -> bool {
        let (function, join) = (self.function, self.function.joins(block)[index]);
        if function.is_entry(block) {
            return function.is_argument(join);
        }
        let prefers_parameter = match function.old_value(join) {
            Some(value) => !self.old_phis.contains_key(&value),
            None => self.old.joins == Joins::Parameters,
        };
        if prefers_parameter {
            self.can_be_parameter(block, index)
        } else {
            !self.can_be_phi(block, index)
        }
    }

    /// A branch reads its arguments before it writes its result.
    fn can_be_parameter(&self, block: edit::Block, index: usize) -> bool {
        let function = self.function;
        function.incoming_edges(block).all(|edge| {
            function.definition(function.input(edge, index)) != Some(function.terminator(edge.from))
        })
    }

    fn can_be_phi(&self, block: edit::Block, index: usize) -> bool {
        let (function, mut by_source) = (self.function, HashMap::new());
        function.incoming_edges(block).all(|edge| {
            let input = function.input(edge, index);
            let is_alone = function.out_degree(edge.from) == 1;
            !function.is_made(input)
                && (is_alone || *by_source.entry(edge.from).or_insert(input) == input)
        })
    }

    fn block(&self, block: edit::Block) -> usize {
        let new = || self.old.ids.len() + self.new_blocks.partition_point(|&it| it < block);
        self.function.old_block(block).unwrap_or_else(new)
    }

    fn value(&self, value: Value) -> u32 {
        let value = self.function.resolve(value);
        let new = || self.new_values.partition_point(|&it| it < value) as u32;
        self.function.old_value(value).unwrap_or_else(|| self.old.value_count + new())
    }

    fn atom(&self, value: Value) -> Outcome<Atom> {
        let Some(&constant) = self.function.constant(value) else {
            return Ok(Atom::Value(self.value(value)));
        };
        Atom::from_constant(constant).ok_or(Refusal::whole("the tiny IR has no such constant"))
    }

    fn write(&self, block: edit::Block) -> Outcome<(Vec<u32>, Listing, Vec<Target>)> {
        let (function, mut parameters, mut insts) = (self.function, Vec::new(), Vec::new());
        for (index, &join) in function.joins(block).iter().enumerate() {
            if !self.parameters.contains(&join) {
                insts.push(self.phi(block, index)?);
            } else if self.can_be_parameter(block, index) {
                parameters.push(self.value(join));
            } else {
                return Err(Refusal::whole("a branch cannot pass its own result"));
            }
        }
        // New phis go first.
        insts.sort_by_key(|(old, _)| old.is_some());
        for inst in function.lines(block) {
            insts.push(self.inst(inst)?);
        }
        let target = |edge| {
            let to = function.target(edge);
            let inputs = function.inputs(edge).zip(function.joins(to));
            let passed = inputs.filter(|(_, join)| self.parameters.contains(join));
            let arguments = passed.map(|(input, _)| self.atom(input)).collect::<Outcome<_>>()?;
            Ok(Target {
                block: self.block(to),
                arguments,
                is_fixed: !function.can_insert_block(edge),
            })
        };
        Ok((parameters, insts, function.edges_from(block).map(target).collect::<Outcome<_>>()?))
    }

    fn phi(&self, block: edit::Block, index: usize) -> Outcome<(Option<usize>, Inst)> {
        if !self.can_be_phi(block, index) {
            return Err(Refusal::whole("no phi can hold the inputs of a join"));
        }
        let (function, result) = (self.function, self.value(self.function.joins(block)[index]));
        let input =
            |edge: Edge<_>| Ok((self.block(edge.from), self.atom(function.input(edge, index))?));
        let mut inputs = function.incoming_edges(block).map(input).collect::<Outcome<Vec<_>>>()?;
        let old = self.old_phis.get(&result).copied();
        if let Some(old) = old {
            // The inputs that it had keep their order, and come first.
            let mut ranks = HashMap::<_, Vec<_>>::new();
            for (rank, &from) in self.old.instruction(old).sources.iter().enumerate().rev() {
                ranks.entry(from).or_default().push(rank);
            }
            inputs.sort_by_cached_key(|(from, _)| {
                ranks.get_mut(from).and_then(Vec::pop).unwrap_or(usize::MAX)
            });
        }
        Ok((old, Inst::phi(result, inputs)))
    }

    fn inst(&self, inst: edit::Inst) -> Outcome<(Option<usize>, Inst)> {
        let (function, source) = (self.function, self.function.source(inst));
        let mut inputs =
            function.operands_of(inst).map(|it| self.atom(it)).collect::<Outcome<Vec<_>>>()?;
        if function.op(inst) == Op::Store {
            inputs.reverse();
        }
        let opcode = match source {
            Source::Kept(old) | Source::Copy(old) => {
                let old = self.old.instruction(old);
                match (&old.inputs[..], inputs.first()) {
                    ([Atom::Low(_)], Some(&whole @ (Atom::Value(_) | Atom::Undefined))) => {
                        inputs = vec![whole.low()];
                        Opcode::Copy
                    }
                    ([Atom::Low(_)], _) => Opcode::And,
                    // `unset` is described with a further operand.
                    _ => {
                        inputs.truncate(old.inputs.len());
                        old.opcode
                    }
                }
            }
            Source::Inlined(..) => return Err(Refusal::whole("the tiny IR has no modules")),
            Source::New(_) => {
                let known = VOCABULARY.iter().find(|it| it.1 == function.op(inst));
                known.ok_or(Refusal::whole("the tiny IR has no such operation"))?.0
            }
        };
        let result = function.result(inst).map(|result| self.value(result));
        let id = if let Source::Kept(old) = source { Some(old) } else { None };
        Ok((id, Inst::new(result, opcode, inputs)))
    }
}

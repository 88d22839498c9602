//! Running a function of one block, with every choice that undef leaves open.
//!
//! A value is the set of all that a use of it may see, and each use picks anew. The reference's interpreter
//! says what an operation does; sets are interned so that it is asked only once.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Constant, Extent, Flags, Object, Op, Pointer, Type};
use meetpoint_reference::vocabulary::{Operation, Outcome, samples};
use rustc_hash::FxBuildHasher;

use super::choices::Choices;
use super::operations::fields;

type HashMap<K, V> = hashbrown::HashMap<K, V, FxBuildHasher>;

/// An interned set. Each member is a scalar, or the fields of a tuple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Set(u32);

const EMPTY: Set = Set(0);

/// All that an instruction, or a function, may do on one input.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Outcomes {
    pub(super) results: Set,
    traps: bool,
    is_undefined: bool,
    is_unknown: bool,
}

/// A function as it was at one time, and its values in the latest run.
pub(super) struct Listing {
    values: Vec<Set>,
    arguments: Vec<Value>,
    /// Each with the number of its operation, its operands, and its result.
    steps: Vec<(usize, Vec<Value>, Value)>,
    pub(super) returned: (Value, Type),
}

#[derive(Default)]
pub(super) struct Machine {
    sets: Vec<Vec<Vec<Constant>>>,
    set_ids: HashMap<Vec<Vec<Constant>>, Set>,
    operations: Vec<(Operation, HashMap<[Set; 4], Outcomes>)>,
    operation_ids: HashMap<(Op, Flags, Type), usize>,
    domains: HashMap<(Type, bool), Vec<Set>>,
}

impl Machine {
    pub(super) fn new() -> Self {
        let mut this = Self::default();
        this.intern(Vec::new());
        this
    }

    pub(super) fn list(&mut self, editor: &Editor) -> Listing {
        let (block, mut steps) = (editor.entry_blocks()[0], Vec::new());
        let mut values = vec![EMPTY; editor.value_count()];
        for inst in editor.instructions_of(block) {
            for operand in editor.operands_of(inst) {
                if let Some(&constant) = editor.constant(operand) {
                    values[operand.index()] = self.constant(constant);
                }
            }
            let Some(result) = editor.result(inst) else { continue };
            let key @ (op, flags, ty) = (editor.op(inst), editor.flags(inst), editor.ty(result));
            let id = *self.operation_ids.entry(key).or_insert_with(|| {
                self.operations.push((Operation::new(op, flags, fields(ty)), Default::default()));
                self.operations.len() - 1
            });
            steps.push((id, editor.operands_of(inst).collect(), result));
        }
        let returned = editor.operand(editor.terminator(block), 0);
        let arguments = editor.joins(block).to_vec();
        Listing { values, arguments, steps, returned: (returned, editor.ty(returned)) }
    }

    /// Every input of a function, or a sample if there are more than `most`.
    pub(super) fn inputs(
        &mut self,
        editor: &Editor,
        most: usize,
        dice: &mut Choices,
    ) -> Vec<Vec<Set>> {
        let (block, has_poison) = (editor.entry_blocks()[0], editor.target_ir().has_poison);
        let arguments = editor.joins(block).iter();
        let domains = Vec::from_iter(arguments.map(|&it| self.domain(editor.ty(it), has_poison)));
        let input = |choices: &mut Choices| domains.iter().map(|it| choices.pick(it)).collect();
        match domains.iter().map(Vec::len).fold(1, usize::saturating_mul) <= most {
            true => Choices::all(input).collect(),
            false => (0..most).filter_map(|_| input(dice)).collect(),
        }
    }

    pub(super) fn run(&mut self, listing: &mut Listing, input: &[Set]) -> Outcomes {
        let (values, mut all) = (&mut listing.values, Outcomes::default());
        listing.arguments.iter().zip(input).for_each(|(it, &set)| values[it.index()] = set);
        for (id, operands, result) in &listing.steps {
            let mut key = [EMPTY; 4];
            operands.iter().enumerate().for_each(|(at, it)| key[at] = values[it.index()]);
            let known = self.operations[*id].1.get(&key).copied();
            let step = known.unwrap_or_else(|| self.step(*id, key, operands.len()));
            all.traps |= step.traps;
            all.is_undefined |= step.is_undefined;
            all.is_unknown |= step.is_unknown;
            if step.results == EMPTY {
                return all;
            }
            values[result.index()] = step.results;
        }
        Outcomes { results: values[listing.returned.0.index()], ..all }
    }

    /// What `value` may be in the latest run of `listing`.
    pub(super) fn seen(&self, listing: &Listing, value: Value) -> Vec<Constant> {
        self.members(listing.values[value.index()]).concat()
    }

    /// Whether all that `new` may do, `old` allows. None if the interpreter cannot tell.
    pub(super) fn refines(&self, new: Outcomes, old: Outcomes) -> Option<bool> {
        let is_allowed = |new: &Vec<Constant>| {
            self.members(old.results).iter().any(|old| {
                old.iter()
                    .zip(new)
                    .all(|(old, new)| old == new || *old == Constant::Poison(new.ty()))
            })
        };
        let stops_alike = !new.is_undefined && (old.traps || !new.traps);
        (!old.is_unknown && !new.is_unknown).then(|| {
            let mut results = self.members(new.results).iter();
            old.is_undefined || new == old || stops_alike && results.all(is_allowed)
        })
    }

    pub(super) fn show(&self, set: Set) -> String {
        let members = self
            .members(set)
            .iter()
            .map(|fields| Vec::from_iter(fields.iter().map(Constant::to_string)).join(" & "));
        format!("{{{}}}", Vec::from_iter(members).join(", "))
    }

    pub(super) fn describe(&self, outcomes: Outcomes) -> String {
        let traps = if outcomes.traps { " or a trap" } else { "" };
        let undefined = if outcomes.is_undefined { " or undefined behaviour" } else { "" };
        format!("{}{traps}{undefined}", self.show(outcomes.results))
    }

    fn step(&mut self, id: usize, key: [Set; 4], count: usize) -> Outcomes {
        let operands = Choices::all(|choices| {
            let sets = key[..count].iter().map(|&set| self.members(set));
            Some(Vec::from_iter(sets.flat_map(|it| it[choices.below(it.len())].clone())))
        });
        let (mut all, mut results) = (Outcomes::default(), Vec::new());
        for outcome in operands.flat_map(|it| self.operations[id].0.outcomes(&it)) {
            match outcome {
                Outcome::Gives(fields) if results.contains(&fields) => {}
                Outcome::Gives(fields) => results.push(fields),
                Outcome::Traps => all.traps = true,
                Outcome::Undefined => all.is_undefined = true,
                _ => all.is_unknown = true,
            }
        }
        all.results = self.intern(results);
        self.operations[id].1.insert(key, all);
        all
    }

    /// What an argument may be. It is undef only where the samples are all that there is.
    fn domain(&mut self, ty: Type, has_poison: bool) -> Vec<Set> {
        if let Some(domain) = self.domains.get(&(ty, has_poison)) {
            return domain.clone();
        }
        let scalars = |ty| {
            let at = |offset| {
                let mut pointer = Pointer::new(ty, Object::Variable(0), Some(Extent::new(8, 1)));
                pointer.offset = offset;
                Constant::Pointer(pointer)
            };
            let pointers = [0, 1, 7, 8, 9].into_iter().filter(|_| matches!(ty, Type::Pointer(_)));
            let poison = has_poison.then_some(Constant::Poison(ty));
            Vec::from_iter(samples(ty).into_iter().chain(pointers.map(at)).chain(poison))
        };
        let fields = Vec::from_iter(fields(ty).into_iter().map(scalars));
        let members = Choices::all(|choices| fields.iter().map(|it| choices.pick(it)).collect());
        let mut domain = Vec::from_iter(members.map(|it| self.intern(vec![it])));
        if has_poison && matches!(ty, Type::Int(..=8)) {
            domain.push(self.constant(Constant::Undef(ty)));
        }
        self.domains.insert((ty, has_poison), domain.clone());
        domain
    }

    fn constant(&mut self, constant: Constant) -> Set {
        self.intern(match constant {
            Constant::Undef(ty @ Type::Int(_)) => samples(ty).iter().map(|&it| vec![it]).collect(),
            Constant::Poison(ty) => vec![fields(ty).into_iter().map(Constant::Poison).collect()],
            _ => vec![vec![constant]],
        })
    }

    fn members(&self, set: Set) -> &[Vec<Constant>] {
        &self.sets[set.0 as usize]
    }

    fn intern(&mut self, members: Vec<Vec<Constant>>) -> Set {
        *self.set_ids.entry(members).or_insert_with_key(|members| {
            self.sets.push(members.clone());
            Set(self.sets.len() as u32 - 1)
        })
    }
}

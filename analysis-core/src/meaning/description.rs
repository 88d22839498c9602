//! What an IR says of one instruction.

use alloc::vec::Vec;

use super::{AliasTags, Behavior, Constant, Flags, Object, Op, OperandRole, Pointer, Term, Type};
use crate::Sink;
use crate::calls::Inlining;

/// The description of one instruction, which [`Semantics::describe`](super::Semantics::describe)
/// fills in. It starts as that of an opaque instruction that may do anything.
///
/// ```
/// use meetpoint::meaning::{Constant, Description, Flags, Op, Term};
///
/// let mut add = Description::<usize>::default();
/// add.set(Op::Add, [Term::Value(7), Term::Constant(Constant::int(32, 1))]).flag(Flags::NO_SIGNED_WRAP);
/// assert_eq!((add.op(), add.operands().len()), (Op::Add, 2));
/// ```
#[derive(Clone, Debug)]
pub struct Description<V> {
    pub(crate) head: Head,
    pub(crate) detail: Detail,
    pub(crate) operands: Vec<Term<V>>,
    pub(crate) passed: Vec<Constant>,
    pub(crate) locations: Vec<Location>,
    pub(crate) tags: Option<AliasTags>,
    pub(crate) fields: Vec<Field>,
    pub(crate) roles: Sink<(V, OperandRole)>,
    pub(crate) has_detail: bool,
    pub(crate) is_brief: bool,
}

/// What every instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Head {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    /// All that an opaque instruction may do, or what another may beyond its operation.
    pub(crate) behavior: Behavior,
    pub(crate) annotations: u32,
}

/// What only accesses and opaque instructions have.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Detail {
    pub(crate) access: Access,
    pub(crate) key: Option<u64>,
    pub(crate) folding: Option<Folding>,
    /// By operand.
    pub(crate) uncaptured: u64,
    pub(crate) unwinding: Unwinding,
    pub(crate) inlining: Inlining,
    pub(crate) is_irregular: bool,
    pub(crate) grows_stack: bool,
    pub(crate) bounds: Option<(u64, u64)>,
}

/// What an instruction that may not return has to do with exceptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unwinding {
    /// It may unwind. A call that ends its block then takes edge 1, to a block that an instruction with
    /// one result [leads](Behavior::LEADS_BLOCK), and otherwise edge 0.
    #[default]
    Maybe,
    /// It does not unwind.
    Never,
    /// It leaves the function, and goes on unwinding with its one operand, the result of such a pad.
    Resumes,
}

/// The function that starts at `constant`.
pub(crate) fn callee_named_by(constant: &Constant) -> Option<u32> {
    match *constant {
        Constant::Pointer(Pointer { object: Object::Function(it), offset: 0, .. }) => Some(it),
        _ => None,
    }
}

/// Works out an opaque instruction from its key, the type of a result and its constant operands. If
/// it has several results, the index of the one that is meant follows those, as an integer.
/// It answers only if the instruction then does nothing but give its results.
pub type Folding = fn(u64, Type, &[Constant]) -> Option<Constant>;

/// The bytes of a load, a store or a slot. For a copy or a fill, only the alignment and the region count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// How many there are, or 0 if that is not known.
    pub size: u32,
    /// What their address is promised to be a multiple of.
    pub align: u32,
    /// What the instruction adds to its address.
    pub offset: i32,
    /// Accesses in different regions never overlap. One in no region may overlap any.
    pub region: Option<u32>,
    /// For a slot that is declared with a type: that.
    pub holds: Option<Type>,
}

impl Access {
    /// `size` bytes at a multiple of `align`.
    pub fn new(size: u32, align: u32) -> Self {
        Self { size, align, ..Self::default() }
    }
}

/// Where a field of a tuple lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field {
    /// How many bytes from the tuple's start.
    pub offset: u32,
    /// How many bytes it has.
    pub size: u32,
    /// Its type.
    pub ty: Type,
}

/// Memory that an opaque instruction may read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The index of the operand that points to it. With none, it is any memory but the slots that never
    /// escape.
    pub operand: Option<usize>,
    /// How far from that address it starts.
    pub offset: i64,
    /// How long it is. With none, it is any part of the object.
    pub size: Option<u64>,
    /// As for an [`Access`].
    pub region: Option<u32>,
    /// Whether it may be written or freed, and not only read.
    pub is_written: bool,
}

impl Location {
    /// Memory that is only read.
    pub fn read(operand: Option<usize>, size: Option<u64>) -> Self {
        Self { operand, offset: 0, size, region: None, is_written: false }
    }

    /// Memory that may be written, and read too.
    pub fn written(operand: Option<usize>, size: Option<u64>) -> Self {
        Self { is_written: true, ..Self::read(operand, size) }
    }

    /// The same, in `region`.
    #[must_use]
    pub fn in_region(self, region: Option<u32>) -> Self {
        Self { region, ..self }
    }
}

impl Head {
    const UNKNOWN: Self = Self::new(Op::Opaque, Flags::NONE);

    pub(crate) const fn new(op: Op, flags: Flags) -> Self {
        let behavior = Behavior::UNKNOWN.when(matches!(op, Op::Opaque | Op::Call));
        Self { op, flags, behavior, annotations: 0 }
    }
}

impl<V> Default for Description<V> {
    fn default() -> Self {
        let (detail, operands, passed, locations, tags, fields, roles) = Default::default();
        let head = Head::UNKNOWN;
        Self {
            head,
            detail,
            operands,
            passed,
            locations,
            tags,
            fields,
            roles,
            has_detail: false,
            is_brief: false,
        }
    }
}

impl<V> Description<V> {
    /// Makes it as it started.
    #[inline]
    pub fn clear(&mut self) {
        self.head = Head::UNKNOWN;
        if core::mem::take(&mut self.has_detail) {
            (self.detail, self.tags) = Default::default();
            self.fields.clear();
            self.locations.clear();
        }
        self.operands.clear();
        self.passed.clear();
        self.roles.items.clear();
    }

    /// Whether it is asked for only to work out behaviour. Then keys, locations, tags, fields, bounds and
    /// annotations are not read, and may be left out if they take time.
    #[inline]
    pub fn is_brief(&self) -> bool {
        self.is_brief
    }

    /// It is `op`, of these operands. Call this first.
    ///
    /// List every value that it reads, other than what it passes to joins; for one that holds a constant
    /// you may list the constant. If an opaque instruction lists none, its operands are those of
    /// [`Code::operands`](crate::code::Code::operands).
    #[inline]
    pub fn set(&mut self, op: Op, operands: impl IntoIterator<Item: Into<Term<V>>>) -> &mut Self {
        self.head = Head::new(op, Flags::NONE);
        operands.into_iter().for_each(|operand| self.operands.push(operand.into()));
        self
    }

    /// Adds an operand.
    #[inline]
    pub fn push(&mut self, operand: Term<V>) -> &mut Self {
        self.operands.push(operand);
        self
    }

    /// It makes `constant`.
    pub fn constant(&mut self, constant: Constant) -> &mut Self {
        self.set(Op::Copy, [Term::Constant(constant)])
    }

    /// For an opaque instruction or a call, all that it may do. For any other, what it may do beyond
    /// its operation, such as what metadata promises.
    #[inline]
    pub fn behaves(&mut self, behavior: Behavior) -> &mut Self {
        self.head.behavior = behavior;
        self
    }

    /// Adds `flags`.
    #[inline]
    pub fn flag(&mut self, flags: Flags) -> &mut Self {
        self.head.flags |= flags;
        self
    }

    /// It has annotations that can change its result, such as a range, and that it can do without. Give
    /// equal ones equal numbers. Where it stands for one with others, it loses them and its promises.
    pub fn annotations(&mut self, number: u32) -> &mut Self {
        self.head.annotations = number;
        self.flag(Flags::ANNOTATED)
    }

    /// Its one result, an integer of up to 64 bits, is poison unless it lies from `low` up to `high`, both
    /// included. The run wraps round if `low` is the greater. A pointer that is not null lies from 1 to `u64::MAX`.
    /// Say [`annotations`](Self::annotations) too.
    pub fn bounded(&mut self, low: u64, high: u64) -> &mut Self {
        self.detail().bounds = Some((low, high));
        self
    }

    /// The next input of a phi, or argument of a branch, that holds no value. Give one for each.
    #[inline]
    pub fn passes(&mut self, constant: Constant) -> &mut Self {
        self.passed.push(constant);
        self
    }

    /// The bytes that it accesses.
    #[inline]
    pub fn accesses(&mut self, access: Access) -> &mut Self {
        self.detail().access = access;
        self
    }

    /// What a load, a store, a copy or a fill promises about the accesses that it may overlap.
    #[inline]
    pub fn tagged(&mut self, tags: AliasTags) -> &mut Self {
        (self.tags, self.has_detail) = (Some(tags), true);
        self
    }

    /// The next field of the tuple that it loads or stores has `size` bytes at `offset`. List all or none.
    /// A store leaves the bytes between them undefined.
    pub fn field(&mut self, offset: u32, size: u32, ty: Type) -> &mut Self {
        self.has_detail = true;
        self.fields.push(Field { offset, size, ty });
        self
    }

    /// Where to write the roles of operands, beyond those that follow from the operation.
    #[inline]
    pub fn roles(&mut self) -> &mut Sink<(V, OperandRole)> {
        &mut self.roles
    }

    /// Opaque instructions with equal keys, operands and types give equal results, given the same
    /// memory. Effects need no care: the core finds those in the behaviour.
    pub fn keyed(&mut self, key: u64) -> &mut Self {
        self.detail().key = Some(key);
        self
    }

    /// How an opaque instruction that has a key is worked out from constants.
    pub fn folds_by(&mut self, folding: Folding) -> &mut Self {
        self.detail().folding = Some(folding);
        self
    }

    /// Adds to the memory that an opaque instruction touches. List all or none. With none it may touch
    /// what its operands point into, and any memory but the slots that never escape.
    pub fn touches(&mut self, location: Location) -> &mut Self {
        self.has_detail = true;
        self.locations.push(location);
        self
    }

    /// An opaque instruction keeps no copy of the pointer that is its operand at `index`.
    pub fn does_not_capture(&mut self, index: usize) -> &mut Self {
        self.detail().uncaptured |= if index < 64 { 1 << index } else { 0 };
        self
    }

    /// What it has to do with exceptions.
    pub fn unwinds(&mut self, unwinding: Unwinding) -> &mut Self {
        self.detail().unwinding = unwinding;
        self
    }

    /// What a call asks of an inliner.
    pub fn inlines(&mut self, inlining: Inlining) -> &mut Self {
        self.detail().inlining = inlining;
        self
    }

    /// A call does more than to run its callee on its operands, or calls it with another type. It is
    /// neither inlined nor summarised.
    pub fn is_irregular(&mut self) -> &mut Self {
        self.detail().is_irregular = true;
        self
    }

    /// An opaque instruction takes stack that is freed only when the function returns.
    pub fn grows_stack(&mut self) -> &mut Self {
        self.detail().grows_stack = true;
        self
    }

    /// The function that it calls directly.
    pub fn callee(&self) -> Option<u32> {
        match self.operands.first() {
            Some(Term::Constant(callee)) if self.head.op == Op::Call => callee_named_by(callee),
            _ => None,
        }
    }

    /// What it may do because of the constants that it passes to joins.
    #[inline]
    pub(crate) fn flaws_passed(&self) -> Behavior {
        self.passed.iter().map(Constant::behavior).fold(Behavior::PURE, Behavior::union)
    }

    #[inline]
    fn detail(&mut self) -> &mut Detail {
        self.has_detail = true;
        &mut self.detail
    }

    /// What it is.
    #[inline]
    pub fn op(&self) -> Op {
        self.head.op
    }

    /// Its flags.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.head.flags
    }

    /// The operands that were listed.
    #[inline]
    pub fn operands(&self) -> &[Term<V>] {
        &self.operands
    }

    /// The constants that it [passes](Self::passes).
    pub fn passed(&self) -> &[Constant] {
        &self.passed
    }

    /// The bytes that it accesses.
    pub fn access(&self) -> Access {
        self.detail.access
    }

    /// The [bounds](Self::bounded) of its result.
    pub fn bounds(&self) -> Option<(u64, u64)> {
        self.detail.bounds
    }

    /// Its [tags](Self::tagged).
    pub fn tags(&self) -> Option<&AliasTags> {
        self.tags.as_ref()
    }

    /// The [fields](Self::field) that were listed.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Its [key](Self::keyed), and how it is folded.
    pub fn key(&self) -> Option<(u64, Option<Folding>)> {
        Some((self.detail.key?, self.detail.folding))
    }

    /// The memory that it was said to [touch](Self::touches).
    pub fn locations(&self) -> &[Location] {
        &self.locations
    }
}

//! A function's region, described and writable.

mod llvm;
mod write;

use std::{cell::RefCell, fmt};

use meetpoint::code::{Code, Operand};
use meetpoint::meaning::{Behavior, Description, Flags, Op, Semantics, Type};
use meetpoint::{Cfg, Hashed, Sink};
use pliron::builtin::{attributes::ATTR_KEY_GIVEN_NAMES, types::IntegerType};
use pliron::context::{Context, Ptr};
use pliron::op::{OpId, op_cast};
use pliron::r#type::{TypeHandle, Typed};
use pliron::{attribute::AttributeDict, basic_block::BasicBlock, derive::op_interface};
use pliron::{operation::Operation, region::Region, utils::table::ISet, value::Value};
use pliron_llvm::types::PointerType;

use crate::RegionView;

/// The region of a function, which passes can run on. It must read no value from outside.
///
/// Writing back replaces its blocks. An operation that stays keeps its identity.
pub struct Body<'c> {
    context: &'c mut Context,
    region: Ptr<Region>,
    types: RefCell<ISet<TypeHandle>>,
    keys: RefCell<ISet<(OpId, AttributeDict)>>,
}

/// Says what an operation of your own dialect means. One without this may do anything, and is never copied.
#[op_interface]
pub trait Describe {
    /// As [`Semantics::describe`]. The values that it lists must be the operation's own, in their order.
    fn describe(&self, body: &Body<'_>, out: &mut Description<Value>);

    /// Every operation may have this interface.
    fn verify(_: &dyn pliron::op::Op, _: &Context) -> pliron::result::Result<()>
    where
        Self: Sized,
    {
        Ok(())
    }
}

impl<'c> Body<'c> {
    /// The function whose blocks are in `region`.
    pub fn new(context: &'c mut Context, region: Ptr<Region>) -> Self {
        Self { context, region, types: RefCell::default(), keys: RefCell::default() }
    }

    /// The context that it is in.
    pub fn context(&self) -> &Context {
        self.context
    }

    /// A [key](Description::keyed) that `op` shares with those of the same kind and attributes.
    pub fn key(&self, op: Ptr<Operation>) -> u64 {
        let mut attributes = op.deref(self.context).attributes.clone();
        attributes.0.remove(&ATTR_KEY_GIVEN_NAMES);
        self.keys.borrow_mut().insert_full((Operation::get_opid(op, self.context), attributes)).0
            as u64
    }

    fn view(&self) -> RegionView<'_> {
        RegionView { context: self.context, region: self.region, enclosing: Default::default() }
    }
}

/// Implements methods of a trait by those of the view.
macro_rules! as_view {
    ($($method:ident($($id:ident: $kind:ty,)? -> $item:ty);)*) => {$(
        fn $method(&self, $($id: $kind,)? out: &mut Sink<$item>) {
            self.view().$method($($id,)? out);
        }
    )*};
}

impl Cfg for Body<'_> {
    type Block = Ptr<BasicBlock>;
    type Numbering = crate::BlockNumbering;
    as_view! {
        entries(-> Self::Block);
        successors(block: Self::Block, -> Self::Block);
        blocks(-> Self::Block);
    }
}

impl Code for Body<'_> {
    type Inst = Ptr<Operation>;
    type InstNumbering = Hashed<Self::Inst>;
    type Value = Value;
    type ValueNumbering = Hashed<Value>;
    as_view! {
        parameters(block: Self::Block, -> Value);
        instructions(block: Self::Block, -> Self::Inst);
        operands(inst: Self::Inst, -> Operand<Self::Block, Value>);
    }
}

impl Semantics for Body<'_> {
    fn describe(&self, inst: Ptr<Operation>, out: &mut Description<Value>) {
        let op = Operation::get_op_dyn(inst, self.context);
        let own = op_cast::<dyn Describe>(op.as_ref());
        if let Some(own) = own.filter(|_| inst.deref(self.context).num_regions() == 0) {
            own.describe(self, out);
        } else if llvm::describe(self, inst, out).is_none() {
            // A call may be convergent, for all that we know.
            out.clear();
            out.set(Op::Opaque, self.values_read(inst))
                .behaves(Behavior::UNKNOWN)
                .flag(Flags::NO_COPY);
        }
    }

    fn value_type(&self, value: Value) -> Type {
        self.type_of(value.get_type(self.context))
    }
}

impl Body<'_> {
    fn type_of(&self, handle: TypeHandle) -> Type {
        let number = self.types.borrow_mut().insert_full(handle).0 as u32;
        let ty = handle.deref(self.context);
        match ty.downcast_ref::<IntegerType>().filter(|it| it.is_signless()).map(|it| it.width()) {
            Some(width @ 1..=128) => Type::Int(width as u16),
            _ if ty.is::<PointerType>() => Type::Pointer(number),
            _ => Type::Other(number),
        }
    }

    fn values_read(&self, op: Ptr<Operation>) -> impl Iterator<Item = Value> + use<> {
        self.view().reads(op, &self.view().forwarded(op)).into_iter().map(|read| read.1)
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

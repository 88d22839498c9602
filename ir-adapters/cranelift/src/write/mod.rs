//! The view that takes back what passes have made of a function.

mod body;
mod cold;
mod constants;
mod imports;
mod labels;
mod operations;
mod survey;
pub(crate) mod writer;

use std::fmt;

use cranelift_codegen::ir::{self, Block, Function, Inst, Value};
use meetpoint::code::{Code, Operand};
use meetpoint::edit::{BlockRule, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Behavior, Description, OperandRole, Semantics, Type, described_behavior};
use meetpoint::{Cfg, Sink};

pub use self::body::Body;
use self::survey::Survey;
use crate::Clif;
use crate::module::Scope;

/// A Cranelift function that passes can edit.
///
/// - The function must pass Cranelift's verifier, and does so again after each edit. What is kept of it
///   keeps its ids. An edit that would give a block more than 65,535 parameters is refused.
/// - A function that changes gets one instruction for each constant and each `stack_addr` that it
///   reads, as late as can be outside every loop. An undefined value is zero.
/// - A new or merged block is cold if it can run only before or only after cold ones. An empty cold block
///   stays if it alone marks its path as cold.
/// - A value that stands for another gets its value labels too.
/// - A stack slot is promoted if it is only ever read and written from its start, with one type and byte
///   order, by plain `load`s and `store`s of its `stack_addr`. One that nothing names any more stays
///   declared, with a size of zero.
/// - Leaving SSA form turns block parameters into stack slots. Those that receive what a `try_call`
///   returns or throws remain, since nothing else can.
///
/// ```
/// use cranelift_codegen::cursor::{Cursor, FuncCursor};
/// use cranelift_codegen::ir::{Function, InstBuilder, types};
/// use meetpoint::{Edge, edit::Editable};
/// use meetpoint_cranelift::ClifMut;
///
/// let mut function = Function::new();
/// let [entry, spin] = [(); 2].map(|()| function.dfg.make_block());
/// let mut cursor = FuncCursor::new(&mut function);
/// for block in [entry, spin] {
///     cursor.insert_block(block);
///     cursor.ins().jump(spin, &[]);
/// }
/// ClifMut::new(&mut function, types::I64).edit(|editor| {
///     let last = editor.layout().last().unwrap();
///     editor.split_edge(Edge { from: last, slot: 0 })
/// })?;
/// assert!(function.block_successors(spin).eq(function.layout.last_block()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ClifMut<'f> {
    function: &'f mut Function,
    pointer_type: ir::Type,
    survey: Survey,
}

impl<'f> ClifMut<'f> {
    /// Prepares `function` for editing, in linear time. New stack slots get addresses of
    /// `pointer_type`.
    pub fn new(function: &'f mut Function, pointer_type: ir::Type) -> Self {
        Self { survey: Survey::new(Clif(function)), function, pointer_type }
    }

    /// The function as it is now.
    #[inline]
    pub fn as_clif(&self) -> Clif<'_> {
        Clif(self.function)
    }
}

impl WriteBack for ClifMut<'_> {
    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<Block, Inst>> {
        let written = writer::write(self.as_clif(), Scope::default(), function, self.pointer_type);
        *self.function = written.map_err(|refusal| function.old_refusal(refusal))?;
        self.survey = Survey::new(self.as_clif());
        Ok(())
    }

    fn target(&self) -> Target {
        operations::target(self.pointer_type)
    }

    fn block_rule(&self, block: Block) -> BlockRule {
        self.survey.block_rule(self.as_clif(), block)
    }
}

impl Semantics for ClifMut<'_> {
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        self.survey.describe(self.as_clif(), Scope::default(), inst, out);
    }

    fn behavior(&self, inst: Inst, roles: &mut Sink<(Value, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        self.as_clif().value_type(value)
    }

    fn is_well_defined_argument(&self, _: Value) -> bool {
        true
    }
}

macro_rules! read_as_clif {
    ($view:ty: $($trait:path {
        $(type $type:ident;)* $(fn $method:ident($($name:ident: $ty:ty),*) $(-> $out:ty)?;)*
    })*) => {$(
        impl $trait for $view {
            $(type $type = <Clif<'static> as $trait>::$type;)*
            $(
                #[inline]
                fn $method(&self, $($name: $ty),*) $(-> $out)? {
                    <Clif as $trait>::$method(&self.as_clif(), $($name),*)
                }
            )*
        }
    )*};
}

// Every method that `Clif` defines must be listed, or the view would take the trait's default.
macro_rules! view_of_clif {
    ($view:ty) => {
        read_as_clif! { $view:
            Cfg {
                type Block;
                type Numbering;
                fn entries(out: &mut Sink<Block>);
                fn successors(block: Block, out: &mut Sink<Block>);
                fn blocks(out: &mut Sink<Block>);
                fn block_count_hint() -> usize;
            }
            Code {
                type Inst;
                type InstNumbering;
                type Value;
                type ValueNumbering;
                fn parameters(block: Block, out: &mut Sink<Value>);
                fn instructions(block: Block, out: &mut Sink<Inst>);
                fn operands(inst: Inst, out: &mut Sink<Operand<Block, Value>>);
            }
        }
    };
}

view_of_clif!(ClifMut<'_>);
view_of_clif!(Body<'_>);

impl fmt::Debug for ClifMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ClifMut").field(&self.function).finish()
    }
}

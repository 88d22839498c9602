//! A function that owns its context, so that the kit can copy it; and a dialect of our own.

use meetpoint::code::{Code, Operand};
use meetpoint::edit::{EdgeRule, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Description, Op, Semantics, Type};
use meetpoint::{Cfg, Edge, Hashed, Sink};
use meetpoint_pliron::{Body, Describe};
use pliron::basic_block::BasicBlock;
use pliron::builtin::op_interfaces::IsTerminatorInterface;
use pliron::context::{Context, Ptr};
use pliron::derive::{op_interface_impl, pliron_op};
use pliron::irfmt::parsers::spaced;
use pliron::linked_list::ContainsLinkedList;
use pliron::operation::{Operation, verify_operation};
use pliron::{
    op::Op as _, parsable::parse_from_str, printable::Printable, region::Region, value::Value,
};

#[pliron_op(name = "test.plus", format = "$0 `, ` $1 ` : ` type($0)", verifier = "succ")]
pub struct PlusOp;

#[op_interface_impl]
impl Describe for PlusOp {
    fn describe(&self, body: &Body<'_>, out: &mut Description<Value>) {
        out.set(Op::Add, self.get_operation().deref(body.context()).operands());
    }
}

#[pliron_op(name = "test.nest", format = "region($0)", verifier = "succ")]
pub struct NestOp;

#[pliron_op(name = "test.yield", format = "$0", interfaces = [IsTerminatorInterface], verifier = "succ")]
pub struct YieldOp;

pub struct Function {
    pub body: Body<'static>,
    module: Ptr<Operation>,
    region: Ptr<Region>,
}

impl Function {
    /// A function of two `i64`s, in which `%N` stands for the type of `N` bits, and `print` may be called.
    pub fn new(blocks: &str) -> Self {
        let text = format!(
            "builtin.module @m {{ ^top():
              llvm.func @print: llvm.func <llvm.void(%64) variadic = false> [];
              llvm.func @f: llvm.func <%64(%64, %64) variadic = false> [] {{ {blocks} }}
            }}"
        );
        let text = text.replace("%print", "llvm.func <llvm.void(%64) variadic = false>");
        Self::parse(
            &text.replace('%', "builtin.integer i").replace("<wraps>", "<{nsw=false,nuw=false}>"),
        )
    }

    fn parse(text: &str) -> Self {
        let context = Box::leak(Box::new(Context::new()));
        let module = parse_from_str(spaced(Operation::top_level_parser()), context, text);
        let module = module.unwrap_or_else(|error| panic!("{error}\n{text}"));
        let top = module.deref(context).get_region(0).deref(context).get_entry_block().unwrap();
        let region = top.deref(context).get_tail().unwrap().deref(context).get_region(0);
        let function = Self { body: Body::new(context, region), module, region };
        function.verify();
        function
    }

    /// Asks pliron's own verifier.
    pub fn verify(&self) {
        let verdict = verify_operation(self.module, self.body.context());
        verdict.unwrap_or_else(|error| panic!("{error}\n{}", self.text()));
    }

    pub fn text(&self) -> String {
        self.module.disp(self.body.context()).to_string()
    }

    pub fn run(&self, arguments: &[u64]) -> Option<Vec<u64>> {
        crate::interpreter::run(self.body.context(), self.region, arguments)
    }
}

impl Clone for Function {
    fn clone(&self) -> Self {
        Self::parse(&self.text())
    }
}

macro_rules! as_body {
    ($($method:ident($($name:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $method(&self, $($name: $kind),*) $(-> $result)? {
            self.body.$method($($name),*)
        }
    )*};
}

impl Cfg for Function {
    type Block = Ptr<BasicBlock>;
    type Numbering = Hashed<Self::Block>;
    as_body! {
        entries(out: &mut Sink<Self::Block>);
        successors(block: Self::Block, out: &mut Sink<Self::Block>);
        blocks(out: &mut Sink<Self::Block>);
    }
}

impl Code for Function {
    type Inst = Ptr<Operation>;
    type InstNumbering = Hashed<Self::Inst>;
    type Value = Value;
    type ValueNumbering = Hashed<Value>;
    as_body! {
        parameters(block: Self::Block, out: &mut Sink<Value>);
        instructions(block: Self::Block, out: &mut Sink<Self::Inst>);
        operands(inst: Self::Inst, out: &mut Sink<Operand<Self::Block, Value>>);
    }
}

impl Semantics for Function {
    as_body! {
        describe(inst: Self::Inst, out: &mut Description<Value>);
        value_type(value: Value) -> Type;
    }
}

impl WriteBack for Function {
    as_body! {
        target() -> Target;
        edge_rule(edge: Edge<Self::Block>) -> EdgeRule;
    }

    fn write_back(
        &mut self,
        new: &WrittenOf<Self>,
    ) -> Result<(), Refusal<Self::Block, Self::Inst>> {
        self.body.write_back(new)
    }
}

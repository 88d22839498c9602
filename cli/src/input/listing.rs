//! A function's code, with the names and places that its text gives it.

use cranelift_codegen::ir::immediates::Imm64;
use meetpoint::code::Code;
use meetpoint::meaning::Int;
use meetpoint::{Cfg, Sink};
use meetpoint_cranelift::Clif;
use meetpoint_text::Span;

use super::clif;
use crate::names::Name;

pub trait Listing {
    type Block: Copy + Eq;
    type Inst: Copy + Eq;
    type Value: Copy + Eq;
    type View<'a>: Code<Block = Self::Block, Inst = Self::Inst, Value = Self::Value>
    where
        Self: 'a;

    fn code(&self) -> Self::View<'_>;
    /// As it is shown.
    fn name_of_block(&self, block: Self::Block) -> String;
    /// As the IR's own printer spells it.
    fn name_of_value(&self, value: Self::Value) -> String;
    fn span_of_block(&self, block: Self::Block) -> Span;
    fn span_of_inst(&self, inst: Self::Inst) -> Span;

    /// An integer constant as the IR spells it, without its type.
    fn spell(&self, number: Int) -> String {
        if number.width() == 1 { number.is_negative().to_string() } else { number.to_string() }
    }

    /// The blocks in file order, so that a position here is a block of the function's `Outline`.
    fn block_list(&self) -> Vec<Self::Block> {
        Sink::new().collect(|out| self.code().blocks(out)).collect()
    }
}

macro_rules! listing_of_readers {
    ($($reader:ident: $quoted:expr),*) => {$(
        impl Listing for $reader::Function<'_> {
            type Block = $reader::Block;
            type Inst = $reader::Inst;
            type Value = $reader::Value;
            type View<'a> = &'a Self where Self: 'a;

            fn code(&self) -> &Self {
                self
            }
            fn name_of_block(&self, block: Self::Block) -> String {
                let quoted: Option<String> = $quoted(self, block);
                Name { plain: &self.block_name(block), quoted: quoted.as_deref() }.to_string()
            }
            fn name_of_value(&self, value: Self::Value) -> String {
                self.value_name(value).into()
            }
            fn span_of_block(&self, block: Self::Block) -> Span {
                self.block_span(block)
            }
            fn span_of_inst(&self, inst: Self::Inst) -> Span {
                self.instruction(inst).span()
            }
        }
    )*};
}
listing_of_readers!(
    meetpoint_llvm: Self::quoted_block_name,
    meetpoint_mir: |_, _| None,
    meetpoint_sparse: |_, _| None
);

impl Listing for clif::Function {
    type Block = cranelift_codegen::ir::Block;
    type Inst = cranelift_codegen::ir::Inst;
    type Value = cranelift_codegen::ir::Value;
    type View<'a> = Clif<'a>;

    fn code(&self) -> Clif<'_> {
        Clif(&self.function)
    }
    fn name_of_block(&self, block: Self::Block) -> String {
        block.to_string()
    }
    fn name_of_value(&self, value: Self::Value) -> String {
        value.to_string()
    }
    fn spell(&self, number: Int) -> String {
        let wide = || format!("{:#x}", number.low_bits());
        number.to_i64().map_or_else(wide, |small| Imm64::new(small).to_string())
    }
    fn span_of_block(&self, block: Self::Block) -> Span {
        self.line_of(block)
    }
    fn span_of_inst(&self, inst: Self::Inst) -> Span {
        self.line_of(inst)
    }
}

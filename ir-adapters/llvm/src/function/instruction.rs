//! A view of one instruction.

use std::fmt;

use meetpoint_text::Span;

use super::InstData;
use crate::syntax::{OperandSyntax, Parser, Role, is_name_byte};
use crate::{Attributes, Block, Flags, Function, Inst, Opcode, Operand, Type, Value};

/// An instruction of a [`Function`].
#[derive(Clone, Copy)]
pub struct Instruction<'f> {
    function: &'f Function<'f>,
    pub(crate) data: &'f InstData,
    id: Inst,
}

impl<'f> Instruction<'f> {
    #[inline]
    pub(super) fn new(function: &'f Function<'f>, id: Inst) -> Self {
        Self { function, data: &function.insts[id.index()], id }
    }

    /// Its id.
    #[inline]
    pub fn id(self) -> Inst {
        self.id
    }

    /// The block that holds it.
    #[inline]
    pub fn block(self) -> Block {
        self.data.block
    }

    /// Its text, from the result's name to the last metadata attachment.
    #[inline]
    pub fn span(self) -> Span {
        self.data.span
    }

    /// How it is written.
    pub fn text(self) -> &'f str {
        self.function.module().slice(self.span())
    }

    /// What it does.
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.data.syntax.opcode
    }

    /// The flags written on it.
    #[inline]
    pub fn flags(self) -> Flags {
        self.data.syntax.flags
    }

    /// The value that it defines.
    #[inline]
    pub fn result(self) -> Option<Value> {
        self.data.result
    }

    /// The type that belongs to no operand: what `alloca` allocates or `getelementptr` steps over,
    /// or the result of a cast, a call, `load`, `phi`, `va_arg` or `landingpad`.
    pub fn ty(self) -> Option<Type<'f>> {
        Type::new(self.function.module(), self.data.syntax.ty)
    }

    /// The condition of a comparison, or the operation of an `atomicrmw`.
    pub fn predicate(self) -> Option<&'f str> {
        matches!(self.opcode(), Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw)
            .then(|| self.return_attributes().iter().last().map(|keyword| keyword.name))?
    }

    #[inline]
    fn operand_syntax(self) -> &'f [OperandSyntax] {
        let range = &self.data.syntax.operands;
        &self.function.operands.list[range.start as usize..range.end as usize]
    }

    /// Its operands in the order written, blocks included: a call's callee comes first, and the
    /// indices of `extractvalue` and `insertvalue` last. Successors are in LLVM's order.
    #[inline]
    pub fn operands(
        self,
    ) -> impl ExactSizeIterator<Item = Operand<'f>> + DoubleEndedIterator + Clone {
        let module = self.function.module();
        self.operand_syntax().iter().map(move |&syntax| Operand::new(module, syntax))
    }

    /// The one of its [`operands`](Self::operands) at `index`.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Operand<'f>> {
        Some(Operand::new(self.function.module(), *self.operand_syntax().get(index)?))
    }

    /// The inputs of a phi, each with the block that it comes from.
    #[inline]
    pub fn incoming(self) -> impl Iterator<Item = (Block, Operand<'f>)> + Clone {
        let operands = if self.opcode() == Opcode::Phi { self.operand_syntax() } else { &[] };
        let view = move |syntax| Operand::new(self.function.module(), syntax);
        let (pairs, _) = operands.as_chunks();
        pairs.iter().filter_map(move |&[input, from]| Some((view(from).block()?, view(input))))
    }

    /// What a call calls.
    pub fn callee(self) -> Option<Operand<'f>> {
        self.operand(0).filter(|operand| operand.syntax.role == Role::Callee)
    }

    /// What follows `llvm.` in the name of the intrinsic that it calls.
    pub(crate) fn intrinsic(self) -> Option<&'f str> {
        let name =
            self.callee()?.text().strip_prefix('@').filter(|it| it.starts_with(['l', '"']))?;
        name.trim_matches('"').strip_prefix("llvm.")
    }

    /// The arguments of a call, without the members of its operand bundles.
    pub fn arguments(self) -> impl Iterator<Item = Operand<'f>> + Clone {
        self.operands().filter(|operand| operand.syntax.role == Role::Argument)
    }

    /// Whether it is a call with operand bundles, even empty ones.
    pub(crate) fn has_bundles(self) -> bool {
        self.data.syntax.has_bundles
    }

    /// The words between the opcode and the first type: on a call, its flags, calling convention
    /// and return attributes. The callee's own are not included.
    pub(crate) fn return_attributes(self) -> Attributes<'f> {
        Attributes::new(self.function.module(), self.data.syntax.keywords)
    }

    /// The words after the operands: a call's function attributes, without the callee's own; or
    /// `align`, `addrspace`, `syncscope` and atomic orderings.
    pub(crate) fn attributes(self) -> Attributes<'f> {
        Attributes::new(self.function.module(), self.data.syntax.attributes)
    }

    /// The attached metadata, as pairs such as `("range", "!7")`. [`Module::metadata`] looks up a
    /// numbered node.
    ///
    /// [`Module::metadata`]: crate::Module::metadata
    #[inline]
    pub(crate) fn attachments(self) -> impl Iterator<Item = (&'f str, &'f str)> {
        let mut rest = self.function.module().slice(self.data.syntax.attachments);
        std::iter::from_fn(move || {
            let (kind, node, after) = split_attachment(rest)?;
            rest = after;
            Some((kind, node))
        })
    }

    /// The node attached under `kind`, such as `"noundef"`.
    pub(crate) fn attachment(self, kind: &str) -> Option<&'f str> {
        self.attachments().find_map(|(found, node)| (found == kind).then_some(node))
    }
}

/// The kind and the node of the first attachment in `text`, and what follows it.
#[inline]
fn split_attachment(text: &str) -> Option<(&str, &str, &str)> {
    // Nearly all are written like `, !kind !7`, and starting a lexer is not free.
    let usual = text.strip_prefix(", !").and_then(|rest| {
        let (kind, rest) = rest.split_at(rest.bytes().position(|byte| !is_name_byte(byte))?);
        let digits = rest.strip_prefix(" !")?.bytes().take_while(u8::is_ascii_digit).count();
        let (node, rest) = rest[1..].split_at(1 + digits);
        (rest.is_empty() || rest.starts_with(',')).then_some((kind, node, rest))
    });
    if usual.is_some() || text.is_empty() {
        return usual;
    }
    let mut parser = Parser::new(text, Span::new(0, text.len()));
    let kind = parser.eat(b',').then(|| parser.bump())?;
    let node = parser.metadata_node().ok()?;
    Some((&text[kind.range()][1..], &text[node.range()], &text[node.end()..]))
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

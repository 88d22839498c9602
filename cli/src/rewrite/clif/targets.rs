//! Verifying a function under its file's `set` and `target` lines.
//!
//! Of a target, Cranelift's verifier asks only the shared flags and the width of an address. So the
//! one back end that is built stands for every target of its width, and the rest go without.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{
    Function, InstBuilder, InstructionData, Opcode, TrapCode, Type, types,
};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Flags};
use cranelift_codegen::verify_function;
use cranelift_reader::{Location, ParseOptionError};
use meetpoint_text::Span;
use target_lexicon::Triple;

use crate::failure::Failure;
use crate::input::clif::{Fault, guarded};

/// There is at least one, and no two are alike to the verifier.
pub struct Targets(Vec<Target>);

struct Target {
    flags: Flags,
    pointer_type: Type,
    isa: Option<OwnedTargetIsa>,
}

impl Targets {
    pub fn new(text: &str, commands: &[Span]) -> Result<Self, Failure> {
        let (mut flags, mut targets) = (settings::builder(), Vec::<Target>::new());
        for &line in commands {
            let code = text[line.range()].split(';').next().unwrap_or_default();
            let mut words = code.split_whitespace();
            match words.next() {
                Some("set") => words.try_for_each(|option| set(option, &mut flags)),
                Some("target") => {
                    Target::new(words.next().unwrap_or_default(), &flags).map(|new| {
                        if targets.iter().all(|old| old.key() != new.key()) {
                            targets.push(new);
                        }
                    })
                }
                _ => Ok(()),
            }
            .map_err(|failure| failure.at(line))?;
        }
        if targets.is_empty() {
            targets.push(Target { flags: Flags::new(flags), pointer_type: types::I64, isa: None });
        }
        Ok(Self(targets))
    }

    /// The type of an address on the first target.
    pub fn pointer_type(&self) -> Type {
        self.0[0].pointer_type
    }

    pub fn differ_in_width(&self) -> bool {
        self.0.iter().any(|target| target.pointer_type != self.pointer_type())
    }

    pub fn verify(&self, function: &Function) -> Result<(), Fault> {
        self.0.iter().try_for_each(|target| {
            let verified = guarded("verifier", || {
                let mut copy = function.clone();
                set_parameters_apart(&mut copy);
                let Some(isa) = &target.isa else {
                    replace_registers(&mut copy, &target.flags);
                    return verify_function(&copy, &target.flags);
                };
                verify_function(&copy, &**isa)
            })?;
            match verified.err().and_then(|errors| errors.0.into_iter().next()) {
                Some(error) => Err(Fault { entity: error.location, ..Fault::new(error.message) }),
                None => Ok(()),
            }
        })
    }
}

/// A flag that this release lacks cannot matter to its verifier.
fn set(option: &str, flags: &mut settings::Builder) -> Result<(), Failure> {
    match cranelift_reader::parse_option(option, flags, Location::default()) {
        Err(ParseOptionError::Generic(error)) => Err(Failure::new(error.message)),
        _ => Ok(()),
    }
}

impl Target {
    fn new(name: &str, flags: &settings::Builder) -> Result<Self, Failure> {
        let width = name.parse::<Triple>().ok().and_then(|triple| triple.pointer_width().ok());
        let pointer_type = width
            .and_then(|width| Type::int(width.bits().into()))
            .ok_or_else(|| Failure::new(format!("unknown target `{name}`")))?;
        let flags = Flags::new(flags.clone());
        let built = isa::lookup_by_name("aarch64").expect("Cargo.toml asks for this back end");
        let isa = built.finish(flags.clone()).map_err(Failure::new)?;
        Ok(Self { flags, pointer_type, isa: (isa.pointer_type() == pointer_type).then_some(isa) })
    }

    fn key(&self) -> (Type, bool, bool) {
        (self.pointer_type, self.flags.enable_pinned_reg(), self.flags.preserve_frame_pointers())
    }
}

/// The verifier checks all of a block's parameters at each of its instructions. So a block with many
/// keeps only a jump, unless it ends in a `try_call`, which other instructions may name by its block.
fn set_parameters_apart(function: &mut Function) {
    const FEW: usize = 32;
    for block in function.layout.blocks().collect::<Vec<_>>() {
        let (layout, dfg) = (&mut function.stencil.layout, &mut function.stencil.dfg);
        if let Some((first, last)) = layout.first_inst(block).zip(layout.last_inst(block))
            && dfg.num_block_params(block) > FEW
            && dfg.insts[last].exception_table().is_none()
        {
            let rest = dfg.make_block();
            layout.split_block(rest, first);
            FuncCursor::new(function).at_bottom(block).ins().jump(rest, &[]);
        }
    }
}

/// Without a target the verifier refuses all access to the special registers. So each access that
/// `flags` allow becomes an instruction of the same types that needs none.
fn replace_registers(function: &mut Function, flags: &Flags) {
    let (layout, dfg) = (&function.stencil.layout, &mut function.stencil.dfg);
    for inst in layout.blocks().flat_map(|block| layout.block_insts(block)) {
        let read = InstructionData::NullAry { opcode: Opcode::GetStackPointer };
        dfg.insts[inst] = match dfg.insts[inst].opcode() {
            Opcode::GetFramePointer | Opcode::GetReturnAddress
                if flags.preserve_frame_pointers() =>
            {
                read
            }
            Opcode::GetPinnedReg if flags.enable_pinned_reg() => read,
            Opcode::SetPinnedReg if flags.enable_pinned_reg() => InstructionData::CondTrap {
                opcode: Opcode::Trapz,
                arg: dfg.inst_args(inst)[0],
                code: TrapCode::STACK_OVERFLOW,
            },
            _ => continue,
        };
    }
}

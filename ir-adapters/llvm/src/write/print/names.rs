//! How values, blocks and constants are written.
//!
//! What was read keeps its name, and numbers close up. All that is new gets a name.

use std::fmt::Write;

use meetpoint::edit::{Block, Value};
use meetpoint::meaning::{Constant, Object, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Code;
use crate::name::Name;
use crate::{Function, Module};

/// Leaves room for an ending: LLVM refuses a local name of more than 1024 bytes.
const MOST_STEM_BYTES: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Spelling<'f> {
    #[default]
    None,
    Number(u32),
    /// As it was read, less its sigil.
    Old(&'f str),
    /// By its place among the new names.
    New(u32),
}

pub(super) struct Names<'f> {
    function: &'f Function<'f>,
    pub(super) values: Vec<Spelling<'f>>,
    pub(super) blocks: Vec<Spelling<'f>>,
    new: Vec<String>,
    /// The old names that a new one could equal, once one is needed, and the new ones.
    taken: Option<FxHashSet<Name<'f>>>,
    /// The next number to try after each stem and ending.
    suffixes: FxHashMap<(&'f str, &'static str), u32>,
}

#[inline]
pub(crate) fn push_number(number: u64, out: &mut String) {
    // Nearly all are short, and `write!` is slow.
    let Ok(short @ ..10_000) = u16::try_from(number) else {
        _ = write!(out, "{number}");
        return;
    };
    for power in [1000, 100, 10, 1] {
        if short >= power || power == 1 {
            out.push(char::from(b'0' + (short / power % 10) as u8));
        }
    }
}

impl<'f> Names<'f> {
    pub(super) fn new(function: &'f Function<'f>, code: &Code<'_>) -> Self {
        let (values, blocks) =
            (vec![Spelling::None; code.value_count()], vec![Spelling::None; code.block_count()]);
        let mut this = Self {
            function,
            values,
            blocks,
            new: Vec::new(),
            taken: None,
            suffixes: FxHashMap::default(),
        };
        let mut next = 0;
        let mut number = || {
            next += 1;
            Spelling::Number(next - 1)
        };
        for block in code.layout() {
            let (arguments, joins) = code.joins(block).split_at(if code.is_entry(block) {
                code.joins(block).len()
            } else {
                0
            });
            arguments.iter().for_each(|&value| this.name_value(code, value, &mut number));
            this.blocks[block.index()] =
                match code.old_block(block).map(|old| &function.graph.blocks[old.index()]) {
                    Some(old) if old.number.is_some() => number(),
                    Some(old) => {
                        Spelling::Old(function.module().slice(old.label).trim_end_matches(':'))
                    }
                    None if code.instructions_of(block).count() == 1 || code.only_jumps(block) => {
                        this.fresh("", ".edge")
                    }
                    None => this.fresh("", ".block"),
                };
            let results = code.lines(block).flat_map(|line| code.results(line));
            joins
                .iter()
                .chain(results)
                .for_each(|&value| this.name_value(code, value, &mut number));
        }
        this
    }

    #[inline]
    fn name_value(
        &mut self,
        code: &Code<'_>,
        value: Value,
        number: &mut impl FnMut() -> Spelling<'f>,
    ) {
        let function = self.function;
        let name = |old: crate::Value| {
            let data = &function.values[old.index()];
            data.number.is_none().then(|| &function.module().slice(data.name)[1..])
        };
        self.values[value.index()] = match code.old_value(value) {
            Some(old) => name(old).map_or_else(number, Spelling::Old),
            None => {
                let is_slot = code.definition(value).is_some_and(|inst| code.op(inst) == Op::Slot);
                self.fresh(
                    code.namesake(value).and_then(name).unwrap_or(""),
                    if is_slot { ".slot" } else { "." },
                )
            }
        };
    }

    /// A name that nothing has, such as `%x.slot` or `%x.slot1` after `%x` with the ending `.slot`. With
    /// the ending `.`, they are `%x.0`, `%x.1` and so on.
    pub(super) fn fresh(&mut self, written: &'f str, ending: &'static str) -> Spelling<'f> {
        let function = self.function;
        let taken = self.taken.get_or_insert_with(|| {
            let labels = function
                .graph
                .blocks
                .iter()
                .filter(|it| it.number.is_none())
                .map(|it| function.module().slice(it.label).trim_end_matches(':'));
            let values = function
                .values
                .iter()
                .filter(|it| it.number.is_none())
                .map(|it| &function.module().slice(it.name)[1..]);
            labels.chain(values).filter(|name| name.contains(['.', '\\'])).map(Name::bare).collect()
        });
        let mut bytes = if let Name::Text(bytes) = Name::bare(written) {
            bytes.into_owned()
        } else {
            Vec::new()
        };
        bytes.truncate(MOST_STEM_BYTES);
        bytes.extend(ending.bytes());
        let (suffix, stem) = (self.suffixes.entry((written, ending)).or_default(), bytes.len());
        loop {
            bytes.truncate(stem);
            if *suffix > 0 || ending == "." {
                bytes.extend(suffix.to_string().bytes());
            }
            *suffix += 1;
            let name = Name::Text(bytes.clone().into());
            let spelling = name.to_string();
            if taken.insert(name) {
                self.new.push(spelling);
                return Spelling::New(self.new.len() as u32 - 1);
            }
        }
    }

    /// Appends a name, less its sigil.
    #[inline]
    pub(super) fn push_bare(&self, spelling: Spelling<'_>, out: &mut String) {
        match spelling {
            Spelling::Number(number) => push_number(number.into(), out),
            Spelling::Old(name) => out.push_str(name),
            Spelling::New(index) => out.push_str(&self.new[index as usize]),
            Spelling::None => {
                unreachable!("the working copy has checked that what is read is defined")
            }
        }
    }

    #[inline]
    pub(super) fn push_block(&self, block: Block, out: &mut String) {
        out.push('%');
        self.push_bare(self.blocks[block.index()], out);
    }

    /// Appends `value`, and tells whether LLVM IR can say it.
    #[inline]
    pub(super) fn push_value(&self, code: &Code<'_>, value: Value, out: &mut String) -> bool {
        let Some(constant) = code.constant(value) else {
            out.push('%');
            self.push_bare(self.values[value.index()], out);
            return true;
        };
        if super::lines::sticks(out.bytes().next_back()) {
            out.push(' ');
        }
        push_constant(self.function.module(), constant, out).is_some()
    }
}

fn push_constant(module: &Module<'_>, constant: &Constant, out: &mut String) -> Option<()> {
    match *constant {
        Constant::Int(number) if number.width() == 1 => {
            out.push_str(if number.is_zero() { "false" } else { "true" })
        }
        Constant::Int(number) => match number.to_i64().and_then(|it| it.try_into().ok()) {
            Some(small) => push_number(small, out),
            None => write!(out, "{number}").ok()?,
        },
        Constant::Float(ty, bits) => {
            let number = if ty == Type::F32 {
                f32::from_bits(bits as u32).into()
            } else {
                f64::from_bits(bits)
            };
            let decimal = format!("{number:.6e}");
            match decimal.split_once('e').filter(|_| decimal.parse() == Ok(number)) {
                Some((digits, power)) => {
                    write!(out, "{digits}e{:+03}", power.parse::<i32>().ok()?).ok()?
                }
                // Extending a `float` that is a NaN could change its payload.
                None if ty == Type::F32 && number.is_nan() => {
                    write!(
                        out,
                        "0x{:016X}",
                        (bits >> 31 << 63) | (0x7ff << 52) | ((bits & 0x7f_ffff) << 29)
                    )
                    .ok()?;
                }
                None => write!(out, "0x{:016X}", number.to_bits()).ok()?,
            }
        }
        Constant::Null(_) => out.push_str("null"),
        Constant::Undef(_) => out.push_str("undef"),
        Constant::Poison(_) => out.push_str("poison"),
        Constant::Other(_, number, _) => out.push_str(&module.cache().texts.text(number)?),
        Constant::Pointer(pointer) if pointer.spelling != 0 => {
            out.push_str(&module.cache().texts.text(pointer.spelling)?)
        }
        Constant::Pointer(pointer) => {
            let index = match pointer.object {
                Object::Variable(index) | Object::Constant(index) | Object::Alias(index) => index,
                Object::Function(number) => *module.function_entities().get(number as usize)?,
                _ => return None,
            };
            (pointer.offset == 0).then(|| out.push_str(module.entity_name(index as usize)))?;
        }
        _ => return None,
    }
    Some(())
}

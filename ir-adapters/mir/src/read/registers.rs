//! Gives each virtual register its id, and reads the `registers:` list.

use std::borrow::Cow;

use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, is_name_byte, lines};
use crate::function::ValueData;
use crate::{Error, Value};

#[derive(Default)]
pub(super) struct Registers<'a> {
    pub(super) values: Vec<ValueData<'a>>,
    /// The registers whose id differs from their number. `llc` lists them all in order, so its
    /// output needs no hashing.
    renumbered: FxHashMap<u32, Value>,
    /// The registers numbered below this have their number as their id.
    in_order: u32,
    named: FxHashMap<&'a str, Value>,
}

impl<'a> Registers<'a> {
    /// Reads the `id` and `class` of each entry of the list, in flow or block style.
    pub(super) fn declare(&mut self, text: &'a str, list: Span) -> Result<(), Error> {
        let (mut value, mut class) = (None::<Value>, None);
        for mut line in lines(text, list) {
            while line.peek().is_some_and(|byte| byte != b'#') {
                let word = line.take_while(is_name_byte);
                let gap = line.take_while(|byte| !is_name_byte(byte) && byte != b'#');
                match word {
                    "-" => (value, class) = (None, None),
                    "id" if gap.contains(':') => {
                        let number = line.number()?;
                        value = Some(self.numbered(number, || format!("%{number}").into()));
                    }
                    "class" if gap.contains(':') => class = Some(line.take_while(is_name_byte)),
                    _ => {}
                }
                if let (Some(declared), Some(name)) = (value, class) {
                    self.set_class(declared, name);
                    (value, class) = (None, None);
                }
            }
        }
        Ok(())
    }

    /// Reads `%7` or `%name`.
    pub(super) fn read(&mut self, line: &mut Cursor<'a>) -> Result<Value, Error> {
        let start = line.at;
        line.eat("%");
        if line.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let number = line.number()?;
            return Ok(self.numbered(number, || line.text[start..line.at].into()));
        }
        if line.take_while(is_name_byte).is_empty() {
            return Err(line.expected("the name of a register"));
        }
        let name = &line.text[start..line.at];
        Ok(*self.named.entry(name).or_insert_with(|| add(&mut self.values, name.into())))
    }

    pub(super) fn set_class(&mut self, value: Value, class: &'a str) {
        self.values[value.index()].class = Some(class).filter(|&class| class != "_");
    }

    fn numbered(&mut self, number: u32, name: impl FnOnce() -> Cow<'a, str>) -> Value {
        if number < self.in_order {
            Value::new(number as usize)
        } else if number == self.in_order && self.values.len() == number as usize {
            self.in_order += 1;
            add(&mut self.values, name())
        } else {
            *self.renumbered.entry(number).or_insert_with(|| add(&mut self.values, name()))
        }
    }
}

fn add<'a>(values: &mut Vec<ValueData<'a>>, name: Cow<'a, str>) -> Value {
    values.push(ValueData { name, class: None, ty: None });
    Value::new(values.len() - 1)
}
